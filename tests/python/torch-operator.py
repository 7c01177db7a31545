# SPDX-License-Identifier: LGPL-2.1-or-later
"""convert under PyTorch's transforms. Each gives the right result, or says why it cannot."""

import io
import subprocess
import sys
import warnings

import common
from cudagrayscale import convert
from reference import NTSC
from support import DEVICE, raises

PLANES = {"channel_axis": -3, "keepdims": True}
SHAPED = PLANES | {"size": (5, 6), "crop_top": 2, "video_direction": "90r", "order": "bgr",
                   "dtype": "bfloat16", "custom_weights": (1, 0.5, 0), "gain": 2}


def batch(count=4, **keywords):
    """Returns PyTorch and a batch with channels first."""
    torch = common.need_module("torch")
    return torch, torch.rand(count, 3, 12, 16, device=DEVICE, **keywords)


def formula(rgb):
    return sum(weight * rgb.narrow(-3, i, 1) for i, weight in enumerate(NTSC))


def as_model(torch, keywords):
    class Model(torch.nn.Module):
        def forward(self, rgb):
            return convert(rgb * 0.5, **keywords) + 1

    return Model()


def test_the_first_call_may_be_compiled():
    torch, rgb = batch()
    for keywords in PLANES, SHAPED:
        model = as_model(torch, keywords)
        compiled = torch.compile(model, fullgraph=True, dynamic=True)
        for each in rgb, batch(7)[1], rgb.contiguous(memory_format=torch.channels_last):
            assert compiled(each).equal(model(each))


def test_compiled_with_out_and_with_a_gradient():
    torch, rgb = batch(requires_grad=True)
    stack = torch.zeros(4, 2, 12, 16, device=DEVICE)
    with torch.no_grad():
        torch.compile(lambda: convert(rgb, stack[:, 1], channel_axis=1), fullgraph=True)()
        assert stack[:, 1].equal(convert(rgb, channel_axis=1)) and not stack[:, 0].any()
    torch.compile(lambda: convert(rgb, **PLANES).square().sum(), fullgraph=True)().backward()
    torch.testing.assert_close(rgb.grad, torch.autograd.grad(formula(rgb).square().sum(), rgb)[0])


def test_exported_saved_and_loaded():
    torch, rgb = batch()
    model, other = as_model(torch, SHAPED), batch(9)[1]
    for strict in False, True:
        program = torch.export.export(model, (rgb,), strict=strict,
                                      dynamic_shapes=[{0: torch.export.Dim("count")}])
        assert program.module()(other).equal(model(other))
    torch.export.save(program, "model.pt2")
    torch.save((other, model(other)), "data.pt")
    subprocess.run([sys.executable, "-c", "import torch, cudagrayscale.pytorch\n"
                    "rgb, gray = torch.load('data.pt')\n"
                    "assert torch.export.load('model.pt2').module()(rgb).equal(gray)"], check=True)


def test_traced():
    torch, rgb = batch()
    other = batch(6)[1]
    for keywords in PLANES, SHAPED:
        model, file = as_model(torch, keywords), io.BytesIO()
        torch.jit.save(torch.jit.trace(model, rgb), file)
        assert torch.jit.load(io.BytesIO(file.getvalue()))(other).equal(model(other))
        graph = torch.fx.experimental.proxy_tensor.make_fx(model)(rgb)
        assert graph(other).equal(model(other))
    traced = torch.jit.trace(lambda a: convert(a, torch.empty_like(a[:, :1]), **PLANES), rgb)
    assert traced(other).equal(convert(other, **PLANES))
    with raises(ValueError, "must both be tensors"):
        torch.jit.trace(lambda a: convert(rgb.cpu().numpy(), a, **PLANES), rgb[:, :1].cpu())
    with raises(TypeError, "size cannot come from a tensor"):
        torch.jit.trace(lambda a: convert(a, size=(a.shape[2] // 2, 4), **PLANES), rgb)


def test_onnx_is_refused():
    torch, rgb = batch()
    with raises(RuntimeError, "cudagrayscale::convert"):
        torch.onnx.export(as_model(torch, PLANES), (rgb,), io.BytesIO(), dynamo=False)


def test_opcheck():
    torch, rgb = batch()
    common.need_module("cudagrayscale.pytorch")
    operator = torch.ops.cudagrayscale.convert
    torch.library.opcheck(operator, (rgb,), SHAPED)
    torch.library.opcheck(operator, ((rgb * 255).byte().permute(0, 2, 3, 1),))
    torch.library.opcheck(operator, (rgb.requires_grad_(),), PLANES | {"gain": 2, "order": "bgr"})


def test_gradcheck():
    """The gray is linear in the channels, so large steps make up for single precision."""
    torch, _ = batch()
    for shape, keywords in [((2, 3, 2, 4), PLANES), ((2, 4, 3), {"order": "bgr", "crop_top": 0}),
                            ((3, 2, 2, 4), {"channel_axis": 0, "custom_weights": (-1, 2, 0.5),
                                            "gain": -3, "offset": 1})]:
        rgb = torch.rand(shape, device=DEVICE, requires_grad=True)
        for check in torch.autograd.gradcheck, torch.autograd.gradgradcheck:
            assert check(lambda a: convert(a, **keywords), rgb, eps=0.25, check_batched_grad=True)


def test_a_gradient_has_the_dtype_of_the_input():
    torch, rgb = batch()
    rgb = rgb.bfloat16().requires_grad_()
    convert(rgb, dtype=torch.float32, **PLANES).sum().backward()
    assert rgb.grad[0, :, 0, 0].equal(torch.tensor(NTSC, device=DEVICE).bfloat16())


def test_a_gradient_that_would_be_lost_is_refused():
    torch, rgb = batch(requires_grad=True)
    for cause, keywords in [("size", {"size": (3, 3)}), ("crop_left", {"crop_left": 1}),
                            ("video_direction", {"video_direction": 180}),
                            ("transfer", {"transfer": "linear"}), ("uint8", {"dtype": "uint8"}),
                            ("auto_contrast", {"auto_contrast": True}),
                            ("three channels", {"channel_axis": 0}),
                            ("three channels", {"channel_axis": None})]:
        with raises(ValueError, f"gradient.*{cause}"):
            convert(rgb, **PLANES | keywords)
        with torch.no_grad():
            assert not convert(rgb, **PLANES | keywords).requires_grad
    with raises(TypeError, "gain cannot come from a tensor"):
        convert(rgb.detach(), gain=torch.ones((), requires_grad=True), **PLANES)
    with raises(TypeError, "custom_weights cannot come from a tensor"):
        convert(rgb.detach(), custom_weights=list(torch.ones(3, requires_grad=True)), **PLANES)
    gray = torch.zeros(4, 1, 12, 16).numpy()
    with raises(ValueError, "gradient"):
        convert(rgb.cpu(), gray, **PLANES)
    on_host = rgb.detach().cpu().requires_grad_()
    with torch.no_grad():
        torch.testing.assert_close(torch.tensor(convert(on_host, gray, **PLANES)), formula(on_host))


def test_writing_out_is_a_change_in_place():
    torch, rgb = batch()
    weight, out = torch.ones(1, device=DEVICE, requires_grad=True), rgb[:, :1].clone()
    loss = (convert(rgb, out, **PLANES) * weight).sum()
    convert(4 * rgb, out, **PLANES)
    with raises(RuntimeError, "modified by an inplace operation"):
        loss.backward()
    with raises(RuntimeError, "leaf Variable"):
        convert(rgb, out.clone().requires_grad_(), **PLANES)
    convert(rgb.requires_grad_(), out, **PLANES).sum().backward()
    torch.testing.assert_close(rgb.grad[0, :, 0, 0].cpu(), torch.tensor(NTSC))
    with torch.inference_mode():
        torch.testing.assert_close(convert(rgb, torch.empty_like(out), **PLANES), formula(rgb))


def test_function_transforms():
    torch, rgb = batch()
    func = torch.func
    for axis in 0, -3:
        mapped = func.vmap(lambda a: convert(a, **SHAPED | {"channel_axis": axis}), in_dims=2)
        assert mapped(rgb.movedim(0, 2)).equal(convert(rgb, **SHAPED))
    assert func.functionalize(lambda a: convert(a, **SHAPED))(rgb).equal(convert(rgb, **SHAPED))
    for transform in (func.grad, func.jacrev, lambda f: func.vmap(func.grad(f)),
                      lambda f: func.grad(lambda a: func.vmap(f)(a).sum())):
        torch.testing.assert_close(transform(lambda a: convert(a, **PLANES).square().sum())(rgb),
                                   transform(lambda a: formula(a).square().sum())(rgb))
    one = torch.ones((), device=DEVICE)
    nested = func.grad(lambda a: func.grad(lambda w: (convert(a * 1, **PLANES) * w).sum())(one))
    torch.testing.assert_close(nested(rgb), func.grad(lambda a: formula(a).sum())(rgb))
    by_weight = func.jacfwd(lambda w: (convert(rgb, **PLANES) * w).sum())(one)
    torch.testing.assert_close(by_weight, formula(rgb).sum())
    with raises(ValueError, "gradient.*size"):
        func.grad(lambda a: convert(a, size=(2, 2), **PLANES).sum())(rgb)


def test_forward_mode_is_refused():
    torch, rgb = batch()
    model, forward = as_model(torch, PLANES), torch.autograd.forward_ad
    for each in model, torch.export.export(model, (rgb,)).module():
        with raises(NotImplementedError, "forward mode"):
            torch.func.jvp(each, (rgb,), (rgb,))
        with raises(NotImplementedError, "forward mode"), forward.dual_level():
            each(forward.make_dual(rgb, rgb))
    with raises(NotImplementedError, "forward mode"):
        torch.func.hessian(lambda a: model(a).square().sum())(rgb[0, :, :2, :2])
    with raises(NotImplementedError, "forward mode"), forward.dual_level():
        model(forward.make_dual(rgb.clone().requires_grad_(), rgb))
    with raises(Exception, "forward mode"):
        torch.compile(lambda a: torch.func.jvp(model, (a,), (a,)), fullgraph=True)(rgb)


def test_tensors_with_no_memory():
    torch, rgb = batch()
    assert convert(rgb.to("meta"), **SHAPED).shape == (4, 1, 5, 6)
    assert convert(torch._neg_view(rgb), **PLANES).equal(convert(-rgb, **PLANES))
    with raises(ValueError, "rgb has no memory"):
        convert(torch._efficientzerotensor(rgb.shape), **PLANES)
    with torch._subclasses.FakeTensorMode() as mode:
        fake = mode.from_tensor(rgb)
    assert convert(fake, **SHAPED).dtype == torch.bfloat16


def inside_a_graph_capture():
    torch, rgb = batch()
    keywords, graph = SHAPED | {"transfer": "srgb"}, torch.cuda.CUDAGraph()
    convert(rgb, **keywords)
    with torch.cuda.graph(graph):
        gray = convert(rgb, **keywords)
    for _ in range(3):
        rgb.uniform_()
        graph.replay()
        assert gray.cpu().equal(convert(rgb.cpu(), **keywords))


warnings.simplefilter("ignore")
common.main(common.tests_in(globals())
            | ({"inside a graph capture": inside_a_graph_capture} if DEVICE == "cuda" else {}))
