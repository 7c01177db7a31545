# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays of any library to gray. No such library is imported here."""

import contextlib
import functools
import sys
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from . import _native

Array = TypeVar("Array")
Shape = tuple[int, ...]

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


def _on_its_device(array: Any) -> Any:
    """CuPy allocates on the current device, and names that one's stream."""
    is_cupy = getattr(_library(array), "__name__", None) == "cupy"
    return array.device if is_cupy else contextlib.nullcontext()


def _empty(like: Any, shape: Sequence[int]) -> Any:
    if hasattr(like, "new_empty"):
        return like.new_empty(shape)
    if hasattr(like, "__array_namespace__"):
        return like.__array_namespace__().empty(shape, dtype=like.dtype, device=like.device)
    if hasattr(_library(like), "empty"):
        with _on_its_device(like):
            return _library(like).empty(shape, dtype=like.dtype)
    raise TypeError(f"No new {type(like).__name__} can be made. Give compact arrays, and out")


def _current_stream(array: Any) -> int | None:
    library = _library(array)
    if getattr(library, "__name__", None) == "torch":
        return int(library.cuda.current_stream(array.device).cuda_stream) or _LEGACY_STREAM
    with _on_its_device(array):
        return getattr(array, "__cuda_array_interface__", {}).get("stream")


def _lend(array: Any, stream: int) -> object:
    """Work on `stream` then comes after the array's own."""
    on_gpu = array.__dlpack_device__()[0] in _ON_GPU
    if not on_gpu:
        # numpy's DLPack refuses read-only arrays, such as those from Pillow.
        try:
            return memoryview(array)
        except TypeError:
            pass
    try:
        return array.__dlpack__(stream=stream if on_gpu else None, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=stream if on_gpu else None)


def _launch(rgb: Any, out: Any, options: dict[str, object]) -> tuple[Shape, ...] | None:
    exchange = getattr(type(rgb), "__dlpack_c_exchange_api__", None)
    if exchange and exchange is getattr(type(out), "__dlpack_c_exchange_api__", None):
        return _native.convert(rgb, out, 0, False, options)
    shares_stream = rgb.__dlpack_device__()[0] in _ON_GPU and _library(rgb) is _library(out)
    stream = _current_stream(rgb) if shares_stream else None
    # Without one stream for both, nothing would keep their libraries from going on too soon.
    after = _NO_ORDERING if stream else _LEGACY_STREAM
    return _native.convert(_lend(rgb, after), _lend(out, after), stream or _LEGACY_STREAM,
                           not stream, options)


def _check_array(name: str, array: Any) -> None:
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"{name} must be an array with DLPack, not a {type(array).__name__}")
    if getattr(array, "requires_grad", False):
        raise ValueError(f"{name} requires a gradient, which would be lost. Detach it")


def _check_writable(out: Any) -> None:
    """JAX lends its arrays as if they could be written."""
    try:
        if getattr(out, "ndim", 0) > 0:
            out[:0] = 0
    except (TypeError, ValueError) as error:
        raise ValueError(f"out cannot be written: {error}") from None


def _check_shapes(shape: Shape, out: Shape, strides: Shape) -> None:
    if len(shape) < 3 or shape[-1] not in (3, 4):
        raise ValueError(f"The shape of rgb must be (..., H, W, 3 or 4), not {shape}")
    if out != shape[:-1]:
        raise ValueError(f"The shape of out must be that of rgb without its channels, not {out}")
    for axis, stride in enumerate(strides):
        if stride == 0 and shape[axis] > 1:
            raise ValueError(f"out is broadcast along axis {axis}")


def convert(rgb: Array, out: Array | None = None, **options: object) -> Array:
    """Turns RGB or RGBA of shape (..., H, W, 3 or 4) into gray of shape (..., H, W).

    It works where the array lies, and on a GPU only queues a kernel on the current stream.
    Each dtype is uint8, uint16, float16 or float32, where white is the largest integer, or 1.
    The result is `out`, or else a new array like `rgb`. The keywords are the element's properties
    weights, custom_weights, gain, offset, background, input_bits and n_threads.
    """
    source, gray = cast(Any, rgb), cast(Any, out)
    _check_array("rgb", source)
    if gray is None:
        gray = _empty(source, source.shape[:-1])
    else:
        _check_array("out", gray)
        if not hasattr(gray, "new_empty") and hasattr(gray, "__setitem__"):
            _check_writable(gray)
    if shapes := _launch(source, gray, options):
        _check_shapes(*shapes)
        compact, result = _empty(source, shapes[0]), _empty(gray, shapes[1])
        compact[...] = source
        _launch(compact, result, options)
        gray[...] = result
    return cast(Array, gray)
