# SPDX-License-Identifier: LGPL-2.1-or-later
"""The shape and the dtype of the gray, and what is wrong with a request for it."""

import operator
from collections.abc import Sequence
from typing import Any

Shape = tuple[int, ...]
# The channel axis, keepdims, the order, the size or ANY_SIZE, and the options. Making a class of
# them would add a tenth to the time of a call.
Request = tuple[int | None, bool, str | None, tuple[int, int], dict[str, Any]]

ANY_SIZE = (0, 0)
DTYPES = ("uint8", "uint16", "float16", "bfloat16", "float32")
CROPS = ("crop_top", "crop_bottom", "crop_left", "crop_right")
_ORDERS = ("rgb", "bgr", "rgba", "bgra", "argb", "abgr", "rgbx", "bgrx", "xrgb", "xbgr")
_TRANSPOSING = ("90r", "90l", "ul-lr", "ur-ll")
_MOST_PIXELS_A_SIDE = 32768


def bare_name(dtype: object) -> str:
    """Takes a name, or the dtype of any library. Of torch.uint8 it makes "uint8"."""
    return str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]


def dtype_name(dtype: object) -> str:
    if (name := bare_name(dtype)) not in DTYPES:
        raise ValueError(f"dtype must be one of {', '.join(DTYPES)}, not {dtype!r}")
    return name


def check_size(size: Sequence[int]) -> tuple[int, int]:
    try:
        height, width = (operator.index(side) for side in size)
    except (TypeError, ValueError):
        height = width = 0
    if not (0 < height <= _MOST_PIXELS_A_SIDE and 0 < width <= _MOST_PIXELS_A_SIDE):
        raise ValueError(f"size must be (height, width), from 1 to {_MOST_PIXELS_A_SIDE}, "
                         f"not {size!r}")
    return height, width


def check_order(order: str) -> str:
    if order not in _ORDERS:
        raise ValueError(f"order must be one of {', '.join(_ORDERS)}, not {order!r}")
    return order


def check_axis(axis: Any) -> int:
    if isinstance(axis, bool) or not hasattr(axis, "__index__"):
        raise TypeError(f"channel_axis must be an integer or None, not {axis!r}")
    return operator.index(axis)


def _remove_channels(shape: list[int], axis: int | None, order: str | None) -> None:
    whole, least_axes = tuple(shape), 2 if axis is None else 3
    if len(shape) < least_axes or not -len(shape) <= (axis or 0) < len(shape):
        raise ValueError(f"With channel_axis={axis}, the shape of rgb must have a height, a width "
                         f"and any axis that this names, not {whole}. For gray it is None")
    channels = 1 if axis is None else shape.pop(axis)
    if channels not in (1, 3, 4):
        raise ValueError(f"With channel_axis={axis}, the shape of rgb must have 1, 3 or 4 channels "
                         f"there, not {whole}. For (N, C, H, W) it is -3, and for gray None")
    if order and len(order) != channels:
        raise ValueError(f"order={order!r} names {len(order)} channels, but with "
                         f"channel_axis={axis} the shape {whole} has {channels}")


def _cropped_size(height: int, width: int, options: dict[str, Any], is_resized: bool) -> list[int]:
    if options.get("video_direction") in _TRANSPOSING:
        height, width = width, height
    top, bottom, left, right = (operator.index(options.get(name, 0)) for name in CROPS)
    size = [height - top - bottom, width - left - right]
    if is_resized and not (height and width):
        raise ValueError(f"An empty picture of {(height, width)} cannot be given a size")
    if (top or bottom or left or right) and (size[0] < 1 or size[1] < 1):
        raise ValueError(f"With crop_top={top}, crop_bottom={bottom}, crop_left={left} and "
                         f"crop_right={right}, nothing is left of the size {(height, width)}")
    return size


def gray_shape(rgb: Sequence[int], request: Request) -> Shape:
    """The options must have been checked. Sizes may be PyTorch's symbols."""
    axis, keepdims, order, size, options = request
    shape = list(rgb)
    _remove_channels(shape, axis, order)
    if options or size != ANY_SIZE:
        cropped = _cropped_size(shape[-2], shape[-1], options, size != ANY_SIZE)
        shape[-2:] = cropped if size == ANY_SIZE else size
    if keepdims and axis is not None:
        shape.insert(axis % len(rgb), 1)
    return tuple(shape)


def check_out(out: Sequence[int], expected: Sequence[int]) -> None:
    if tuple(out) != tuple(expected):
        raise ValueError(f"The shape of out must be {tuple(expected)}, not {tuple(out)}. That "
                         "depends on channel_axis, keepdims, size, the crop and video_direction")


def check_out_dtype(out: Any, dtype: str | None) -> None:
    if dtype and dtype != bare_name(out.dtype):
        raise ValueError(f"dtype is {dtype}, but out has {out.dtype}")
