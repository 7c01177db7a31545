# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays of any library to gray."""

import sys
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from . import _native
from ._libraries import check_array, check_writable, empty, launch, move_first_last, shape_of
from ._shapes import (ANY_SIZE, Request, Shape, check_axis, check_order, check_out, check_out_dtype,
                      check_size, dtype_name, gray_shape)

Array = TypeVar("Array")


def _check_shapes(request: Request, rgb: Shape, out: Shape, out_strides: Shape) -> None:
    check_out(out, gray_shape(rgb, request))
    for axis, stride in enumerate(out_strides):
        if stride == 0 and out[axis] > 1:
            raise ValueError(f"out is broadcast along axis {axis}")


def _convert_through_copies(rgb: Any, out: Any, request: Request) -> None:
    """For arrays that cannot be used as they lie. It tries a compact output first, and copies `rgb`
    only if that does not help."""
    axis, keepdims, order, size, options = request
    if axis is not None and order and order[0] in "ax" and "float" in str(rgb.dtype):
        # Packed floats are read only with their colours first.
        rgb = move_first_last(rgb, axis)
        request = axis, keepdims, order[1:] + order[0], size, options
        if not launch(rgb, out, request):
            return
    gray = empty(out, shape_of(out))
    if launch(rgb, gray, request):
        compact = empty(rgb, shape_of(rgb))
        compact[...] = rgb
        if not launch(compact, out, request):
            return
        if launch(compact, gray, request):
            raise ValueError(f"rgb has too many pictures: its shape is {shape_of(rgb)}")
    out[...] = gray


def convert_now(rgb: Any, out: Any, dtype: str | None, request: Request) -> Any:
    """Works straight on the memory of the arrays, so no trace or gradient records it."""
    if out is None:
        if request[-1]:
            _native.check_options(request[-1])
        out = empty(rgb, gray_shape(shape_of(rgb), request), dtype)
    if shapes := launch(rgb, out, request):
        _check_shapes(request, *shapes)
        _convert_through_copies(rgb, out, request)
    return out


def _needs_operator(torch: Any, *values: Any) -> bool:
    """Whether PyTorch compiles, traces or transforms the code that is running, or a value is or has
    a tensor that only PyTorch's own operations get right."""
    # torch.compile cannot follow the private calls, so it must stop at the public one.
    if torch.compiler.is_dynamo_compiling():
        return True
    private, tensor = torch._C, torch.Tensor
    for value in values:
        if isinstance(value, tensor):
            if (value.requires_grad and torch.is_grad_enabled() or value.is_meta or value.is_neg()
                    or type(value) is not tensor
                    and type(value).__torch_dispatch__ is not tensor.__torch_dispatch__):
                return True
        elif isinstance(value, (list, tuple)) and _needs_operator(torch, *value):
            return True
    return bool(private._is_tracing() or private._len_torch_dispatch_stack()
                or private._are_functorch_transforms_active()
                or torch.autograd.forward_ad._current_level >= 0)


def convert(rgb: Array, out: Array | None = None, *, channel_axis: int | None = -1,
            order: str | None = None, keepdims: bool = False, dtype: object = None,
            size: Sequence[int] | None = None, **options: object) -> Array:
    """Turns a picture, or any batch of them, into gray. It works where the array lies, and on a
    GPU only queues kernels on the current stream.

    out: the array to write and return. Without it, the result is a new array like `rgb`.
    channel_axis: has 1, 3 or 4 channels, or is None for gray. Height and width are the last two
        other axes.
    order: rgb or bgr, or either with a (alpha) or x (padding) before or after. The default is rgb
        or rgba.
    keepdims: keeps the channel axis, with length 1.
    dtype: uint8, uint16, float16, bfloat16 or float32, where white is the largest integer, or 1.
    size: (height, width). The picture is stretched to it, or with `add_borders` keeps its shape.

    Other keywords are the element's properties weights, custom_weights, auto_contrast, gain,
    offset, background, input_bits, input_range, transfer, video_direction, crop_left, crop_right,
    crop_top, crop_bottom and n_threads.
    """
    if type(channel_axis) is not int and channel_axis is not None:
        channel_axis = check_axis(channel_axis)
    request = (channel_axis, bool(keepdims), order if order is None else check_order(order),
               ANY_SIZE if size is None else check_size(size), options)
    name = dtype if dtype is None else dtype_name(dtype)
    torch = sys.modules.get("torch")
    reads_tensor = torch and isinstance(rgb, torch.Tensor)
    writes_tensor = torch and out is not None and isinstance(out, torch.Tensor)
    if not reads_tensor:
        check_array("rgb", rgb)
    if out is not None and not writes_tensor:
        check_array("out", out)
        check_writable(out)
    if out is not None and name:
        check_out_dtype(out, name)

    if (reads_tensor or writes_tensor) and _needs_operator(torch, rgb, out, *options.values()):
        from . import pytorch
        pytorch.check_constants(options | {"size": size})
        return cast(Array, pytorch.convert_as_operator(rgb, out, name, request))
    gray: Array = convert_now(rgb, out, name, request)
    if torch and writes_tensor:
        torch.autograd.graph.increment_version(out)
    return gray
