# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays of any library to gray. No such library is imported here."""

import contextlib
import functools
import math
import operator
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeVar, cast, get_args

from . import _native

# These are in the order of the element's enums.
Weights = Literal["auto", "ntsc", "bt601", "bt709", "bt2020", "opencv", "average", "custom"]
Background = Literal["white", "black", "none"]
Array = TypeVar("Array")

_NTSC = (0.2989, 0.5870, 0.1140)
_ON_GPU = (2, 13)  # DLPack's device types for CUDA and managed memory
_LEGACY_STREAM, _NO_ORDERING = 1, -1


def _index(name: str, value: str, choices: Any) -> int:
    if value not in get_args(choices):
        raise ValueError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")
    return get_args(choices).index(value)


@functools.lru_cache(typed=True)
def _check_values(weights: str, custom: tuple[float, ...] | None, gain: float, offset: float,
                  background: str, input_bits: int, n_threads: int) -> tuple[object, ...]:
    if custom is not None and (len(custom) != 3 or not all(abs(each) <= 3 for each in custom)):
        raise ValueError(f"custom_weights must be three numbers from -3 to 3, not {custom}")
    if not (abs(gain) <= 1e6 and abs(offset) <= 1e6):
        raise ValueError(f"gain and offset must be from -1e6 to 1e6, not {gain} and {offset}")
    if input_bits not in (0, *range(8, 17)):
        raise ValueError(f"input_bits must be 0 or from 8 to 16, not {input_bits!r}")
    if operator.index(n_threads) < 0:
        raise ValueError(f"n_threads must be 0 or more, not {n_threads}")
    units = tuple(int(each * 10000 + math.copysign(0.5, each)) for each in custom or _NTSC)
    return (_index("weights", weights, Weights), custom is not None, units, gain, offset,
            _index("background", background, Background), input_bits, n_threads)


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


def _launch(rgb: Any, out: Any, values: tuple[object, ...]) -> bool:
    exchange = getattr(type(rgb), "__dlpack_c_exchange_api__", None)
    if exchange and exchange is getattr(type(out), "__dlpack_c_exchange_api__", None):
        return _native.convert(rgb, out, 0, False, values)
    shares_stream = rgb.__dlpack_device__()[0] in _ON_GPU and _library(rgb) is _library(out)
    stream = _current_stream(rgb) if shares_stream else None
    # Without one stream for both, nothing would keep their libraries from going on too soon.
    after = _NO_ORDERING if stream else _LEGACY_STREAM
    return _native.convert(_lend(rgb, after), _lend(out, after), stream or _LEGACY_STREAM,
                           not stream, values)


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


def convert(rgb: Array, out: Array | None = None, *, weights: Weights = "auto",
            custom_weights: Sequence[float] | None = None, gain: float = 1, offset: float = 0,
            background: Background = "white", input_bits: int = 0, n_threads: int = 0) -> Array:
    """Turns RGB or RGBA of shape (..., H, W, 3 or 4) into gray of shape (..., H, W).

    It works where the array lies, and on a GPU only queues a kernel on the current stream.
    Each dtype is uint8, uint16, float16 or float32, where white is the largest integer, or 1.
    The result is `out`, or else a new array like `rgb`. The keywords are the element's properties.
    """
    source, gray = cast(Any, rgb), cast(Any, out)
    values = _check_values(weights, None if custom_weights is None else tuple(custom_weights),
                           float(gain), float(offset), background, input_bits, n_threads)
    _check_array("rgb", source)
    if gray is None:
        gray = _empty(source, source.shape[:-1])
    else:
        _check_array("out", gray)
        if not hasattr(gray, "new_empty") and hasattr(gray, "__setitem__"):
            _check_writable(gray)
    if not _launch(source, gray, values):
        compact, result = _empty(source, source.shape), _empty(gray, gray.shape)
        compact[...] = source
        _launch(compact, result, values)
        gray[...] = result
    return cast(Array, gray)
