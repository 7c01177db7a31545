# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes and lends the arrays of any library. No such library is imported here."""

import contextlib
import functools
import sys
from collections.abc import Sequence
from typing import Any

from . import _native
from ._shapes import Request, Shape

_ON_GPU = (2, 13)  # DLPack's device types for CUDA and managed memory
_LEGACY_STREAM, _NO_ORDERING = 1, -1


@functools.lru_cache
def _package_of(kind: type) -> str:
    base = next((each for each in reversed(kind.__mro__) if "__dlpack__" in vars(each)), kind)
    return base.__module__.partition(".")[0]


def _library(array: Any) -> Any:
    """The package that gave the array its DLPack."""
    kind: type = type(array)
    return sys.modules.get(_package_of(kind))


def _is_of(name: str, array: Any) -> bool:
    return getattr(_library(array), "__name__", None) == name


def _on_its_device(array: Any) -> Any:
    """CuPy allocates on the current device, and both libraries lend only that one's arrays."""
    if _is_of("torch", array) and array.is_cuda:
        return _library(array).cuda.device(array.device)
    return array.device if _is_of("cupy", array) else contextlib.nullcontext()


def check_array(name: str, array: Any) -> None:
    if (jax := sys.modules.get("jax.core")) and isinstance(array, jax.Tracer):
        raise TypeError("convert needs an array's memory, so it cannot run inside jax.jit, vmap, "
                        "grad or their like. Call it outside them")
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"{name} must be an array with DLPack, not a {type(array).__name__}")
    if getattr(array, "requires_grad", False):
        raise ValueError(f"{name} requires a gradient, which would be lost. Detach it")


def check_writable(out: Any) -> None:
    """Tries an empty assignment, since JAX does not mark its arrays as read-only in DLPack."""
    try:
        if hasattr(out, "__setitem__") and getattr(out, "ndim", 0) > 0:
            out[:0] = 0
    except (TypeError, ValueError) as error:
        raise ValueError(f"out cannot be written: {error}") from None


def empty(like: Any, shape: Sequence[int], dtype: str | None = None) -> Any:
    if hasattr(like, "new_empty"):
        return (like.new_empty(shape, dtype=getattr(_library(like), dtype)) if dtype
                else like.new_empty(shape))
    if dtype == "bfloat16" and "ml_dtypes" not in sys.modules:
        raise TypeError(f"A {type(like).__name__} has bfloat16 only once ml_dtypes is imported")
    if hasattr(like, "__array_namespace__"):
        made = like.__array_namespace__().empty(shape, dtype=dtype or like.dtype,
                                                device=like.device)
        check_array("out", made)
        return made
    if hasattr(_library(like), "empty"):
        with _on_its_device(like):
            return _library(like).empty(shape, dtype=dtype or like.dtype)
    raise TypeError(f"No new {type(like).__name__} can be made. Give compact arrays, and out")


def shape_of(array: Any) -> Shape:
    if not hasattr(array, "shape"):
        raise TypeError(f"A {type(array).__name__} has no shape. Give compact arrays, and out")
    return tuple(array.shape)


def move_first_last(array: Any, axis: int) -> Any:
    """Returns a copy with the first element along an axis moved to its end."""
    has_namespace = hasattr(array, "__array_namespace__")
    with _on_its_device(array):
        return (array.__array_namespace__() if has_namespace else _library(array)).roll(
            array, -1, axis)


def _current_stream(array: Any) -> int | None:
    if _is_of("torch", array):
        return int(_library(array).cuda.current_stream(array.device).cuda_stream) or _LEGACY_STREAM
    with _on_its_device(array):
        if _is_of("cupy", array):
            return int(_library(array).cuda.get_current_stream().ptr) or _LEGACY_STREAM
        return getattr(array, "__cuda_array_interface__", {}).get("stream")


def _lend(array: Any, stream: int) -> object:
    """Returns the array as _native.convert takes it. Its library makes `stream` wait for the work
    that is queued on the array."""
    if getattr(array, "requires_grad", False):
        array = array.detach()
    on_gpu = array.__dlpack_device__()[0] in _ON_GPU
    # numpy's DLPack refuses read-only arrays, such as those from Pillow, and bfloat16.
    if _is_of("numpy", array):
        is_bfloat = array.dtype.type.__name__ == "bfloat16"
        return (memoryview(array.view("uint16")),) if is_bfloat else memoryview(array)
    with _on_its_device(array):
        try:
            return array.__dlpack__(stream=stream if on_gpu else None, max_version=(1, 0))
        except TypeError:
            return array.__dlpack__(stream=stream if on_gpu else None)


def launch(rgb: Any, out: Any, request: Request) -> tuple[Shape, ...] | None:
    """Returns None once it has converted, and otherwise the shapes that _native.convert gives."""
    exchange = getattr(type(rgb), "__dlpack_c_exchange_api__", None)
    if exchange and exchange is getattr(type(out), "__dlpack_c_exchange_api__", None):
        return _native.convert(rgb, out, 0, False, request)
    shares_stream = rgb.__dlpack_device__()[0] in _ON_GPU and _library(rgb) is _library(out)
    stream = _current_stream(rgb) if shares_stream else None
    # Unless both arrays have one stream, it must wait, or their libraries could go on too soon.
    after = _NO_ORDERING if stream else _LEGACY_STREAM
    return _native.convert(_lend(rgb, after), _lend(out, after), stream or _LEGACY_STREAM,
                           not stream, request)
