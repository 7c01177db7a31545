# SPDX-License-Identifier: LGPL-2.1-or-later
"""Registers `convert` as the PyTorch operator cudagrayscale::convert.

`convert` imports this when it needs to. So must a program that only loads an exported model.
"""

import array
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _native
from ._convert import convert_now
from ._shapes import (ANY_SIZE, CROPS, DTYPES, Request, bare_name, check_order, check_out,
                      check_size, dtype_name, gray_shape)

__all__: list[str] = []

_OPTION_TYPES = _native.list_options()
_SCHEMA = ("(Tensor rgb, *, int? channel_axis=-1, bool keepdims=False, str? order=None, "
           "int[]? size=None, str? dtype=None, "
           + ", ".join(f"{kind}? {name}=None" for name, kind in _OPTION_TYPES.items())
           + ") -> Tensor")
_TO_TYPE: dict[str, Callable[[Any], object]] = {
    "bool": bool, "int": operator.index, "float": float, "str": str,
    "float[]": lambda numbers: None if numbers is None else [float(each) for each in numbers]}
# The values of keywords with which gray is a weighted sum of the channels.
_LINEAR: dict[str, tuple[object, ...]] = {name: (0,) for name in CROPS} | {
    "transfer": ("auto", "keep"), "video_direction": ("auto", "identity"),
    "auto_contrast": (False,)}


def _parse(channel_axis: int | None = -1, keepdims: bool = False, order: str | None = None,
           size: list[int] | None = None, dtype: str | None = None,
           **options: object) -> tuple[str | None, Request]:
    """Reads the operator's keywords, which a loaded model may have from anywhere."""
    given = {name: value for name, value in options.items() if value is not None}
    _native.check_options(given)
    return dtype and dtype_name(dtype), (channel_axis, keepdims, order and check_order(order),
                                         check_size(size) if size else ANY_SIZE, given)


def _refuse_forward_mode(rgb: Any) -> None:
    """PyTorch would take the derivative of an operator of ours for 0."""
    if (forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled()
            and rgb.is_floating_point()):
        raise NotImplementedError("convert has no derivative in forward mode. Use backward mode, "
                                  "or call convert outside jvp, jacfwd and dual_level")


def _run(rgb: Any, **keywords: Any) -> Any:
    _refuse_forward_mode(rgb)
    return convert_now(rgb, None, *_parse(**keywords))


def _make_empty(rgb: Any, **keywords: Any) -> Any:
    _refuse_forward_mode(rgb)
    dtype, request = _parse(**keywords)
    if bare_name(rgb.dtype) not in DTYPES:
        raise TypeError(f"The dtype of rgb must be one of {', '.join(DTYPES)}")
    return rgb.new_empty(gray_shape(rgb.shape, request), dtype=dtype and getattr(torch, dtype))


def _run_on_batch(info: Any, in_dims: tuple[int], rgb: Any, **keywords: Any) -> tuple[Any, int]:
    """For vmap, whose axis becomes one more of the batch."""
    rgb, axis = rgb.movedim(in_dims[0], 0), keywords.get("channel_axis", -1)
    gray_shape(rgb.shape[1:], _parse(**keywords)[1])
    if axis is not None and axis >= 0:
        keywords["channel_axis"] = axis + 1
    return _operator(rgb, **keywords), 0


def _check_gradient(rgb: Any, keywords: dict[str, Any]) -> None:
    axis, dtype = keywords.get("channel_axis", -1), keywords.get("dtype") or "float"
    causes = [name for name, values in _LINEAR.items() if keywords.get(name) not in (None, *values)]
    if keywords.get("size"):
        causes.append("size")
    if "float" not in dtype:
        causes.append(f"the dtype {dtype}")
    if axis is None or -rgb.ndim <= axis < rgb.ndim and rgb.shape[axis] in (1, 4):
        causes.append("other than three channels")
    if causes:
        raise ValueError(f"rgb requires a gradient, which would be lost with {causes[0]}. Detach "
                         "it, or use torch.no_grad")


def _find_slopes(request: Request) -> list[float]:
    """How much gray each channel adds. The converter says so, from three pure colours."""
    colours, slopes = array.array("f", [1, 0, 0, 0, 1, 0, 0, 0, 1]), array.array("f", [0] * 3)
    _, _, order, _, options = request
    _native.convert(memoryview(colours).cast("B").cast("f", (1, 3, 3)),
                    memoryview(slopes).cast("B").cast("f", (1, 3)), 0, False,
                    (-1, False, order, ANY_SIZE, options | {"offset": 0}))
    return slopes.tolist()


def _remember(ctx: Any, inputs: tuple[Any, ...], keyword_only_inputs: dict[str, Any],
              output: Any) -> None:
    _check_gradient(inputs[0], keyword_only_inputs)
    ctx.request, ctx.dtype = _parse(**keyword_only_inputs)[1], inputs[0].dtype


def _backward(ctx: Any, gradient: Any) -> Any:
    axis, keepdims = ctx.request[:2]
    gradient = (gradient if keepdims else gradient.unsqueeze(axis)).float()
    return torch.cat([(gradient * slope).to(ctx.dtype) for slope in _find_slopes(ctx.request)],
                     axis)


_operator = torch.library.custom_op("cudagrayscale::convert", _run, mutates_args=(), schema=_SCHEMA)
_operator.register_fake(_make_empty)
_operator.register_vmap(_run_on_batch)
_operator.register_autograd(_backward, setup_context=_remember)


class _Differentiable(torch.autograd.Function):  # type: ignore[misc]
    """torch.func.grad cannot use the gradient that is registered with an operator."""

    generate_vmap_rule = True

    @staticmethod
    def forward(rgb: Any, keywords: dict[str, Any]) -> Any:
        return _operator(rgb, **keywords)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _remember(ctx, inputs, inputs[1], output)

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> tuple[Any, None]:
        return _backward(ctx, gradient), None


def _requires_gradient(rgb: Any) -> bool:
    """torch.func wraps a tensor for each transform, and any wrapper may require it."""
    while not rgb.requires_grad and torch._C._functorch.is_functorch_wrapped_tensor(rgb):
        rgb = torch._C._functorch.get_unwrapped(rgb)
    return bool(rgb.requires_grad)


def _call(rgb: Any, keywords: dict[str, Any]) -> Any:
    if torch.compiler.is_compiling():
        return _operator(rgb, **keywords)
    is_constant = (not torch._C._functorch.is_functorch_wrapped_tensor(rgb)
                   and forward_ad.unpack_dual(rgb).tangent is None)
    if not is_constant:
        _refuse_forward_mode(rgb)
    with forward_ad._set_fwd_grad_enabled(False):
        if (torch._C._are_functorch_transforms_active() and torch.is_grad_enabled()
                and _requires_gradient(rgb)):
            return _Differentiable.apply(rgb, keywords)
        return _operator(rgb, **keywords)


def check_constants(keywords: dict[str, Any]) -> None:
    """Under torch.jit.trace, the parts of a shape are tensors too."""
    for name, value in keywords.items():
        for each in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(each, torch.Tensor):
                raise TypeError(f"While PyTorch records a gradient or a graph, {name} cannot come "
                                "from a tensor, since it would be taken for a constant")


def convert_as_operator(rgb: Any, out: Any, dtype: str | None, request: Request) -> Any:
    """Does what `convert` does, in a way that PyTorch can see."""
    if not (isinstance(rgb, torch.Tensor) and (out is None or isinstance(out, torch.Tensor))):
        raise ValueError("With a gradient, a trace or a dispatch mode of PyTorch, rgb and out must "
                         "both be tensors")
    axis, keepdims, order, size, options = request
    for name in options:
        if name not in _OPTION_TYPES:
            raise TypeError(f"convert has no keyword {name!r}")
    keywords = {name: _TO_TYPE[_OPTION_TYPES[name]](value) for name, value in options.items()}
    keywords.update(channel_axis=axis, keepdims=keepdims, order=order,
                    size=None if size == ANY_SIZE else list(size),
                    dtype=dtype if out is None else dtype_name(out.dtype))
    if out is not None and out.device != rgb.device:
        raise ValueError("rgb and out lie on different devices")

    gray = _call(rgb, keywords)
    if out is None:
        return gray
    check_out(out.shape, gray.shape)
    return out.copy_(gray)
