# SPDX-License-Identifier: LGPL-2.1-or-later
"""PyTorch, CuPy and JAX on the GPU."""

import contextlib
import functools
import itertools
import os

import numpy as np

import common
from common import need_module
from cudagrayscale import convert, frames
from support import DTYPES, address, expect_gray, random_rgb, raises

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
COUNT = 10_000
BALL = "videotestsrc pattern=ball num-buffers={} ! video/x-raw,format=RGB,width={},height=32"
# About a twentieth of a second.
CYCLES = 100_000_000


class Torch:
    def __init__(self):
        self.torch = need_module("torch")
        self.take, self.pointer = self.torch.from_dlpack, self.torch.Tensor.data_ptr

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()

    def download(self, array):
        return array.cpu().numpy()

    def side_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def dawdle(self):
        self.torch.cuda._sleep(CYCLES)

    def copy(self, array):
        return array.clone()

    def finish(self):
        self.torch.cuda.synchronize()

    def is_busy(self):
        return not self.torch.cuda.current_stream().query()


class Cupy:
    def __init__(self):
        self.cupy = cupy = need_module("cupy")
        self.take, self.upload, self.download = cupy.from_dlpack, cupy.asarray, cupy.asnumpy
        self.copy, self.finish = cupy.copy, cupy.cuda.runtime.deviceSynchronize
        self.spin = cupy.RawKernel('extern "C" __global__ void spin () { for (long long start = '
                                   f"clock64 (); clock64 () - start < {CYCLES};); }}", "spin")

    def pointer(self, array):
        return array.data.ptr

    def side_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def dawdle(self):
        self.spin((1,), (1,), ())

    def is_busy(self):
        return not self.cupy.cuda.get_current_stream().done


class Jax:
    def __init__(self):
        jax = need_module("jax")
        self.take, self.upload, self.download = jax.numpy.from_dlpack, jax.numpy.asarray, np.asarray
        self.copy = jax.jit(lambda array: array + 0 * array[0, 0])
        self.square, self.multiply = jax.numpy.ones((16384, 16384)), jax.jit(lambda a: (a @ a)[0])

    def pointer(self, array):
        return array.unsafe_buffer_pointer()

    def dawdle(self):
        self.multiply(self.square)

    def finish(self):
        pass


@functools.cache
def expected_frames():
    return np.array([np.array(frame) for frame in frames(pipeline=BALL.format(COUNT, 64))])


def takes_frames_with_no_copy(library):
    for dtype, width in itertools.product(DTYPES, (224, 61)):
        [frame], [plain] = (frames(pipeline=BALL.format(1, width), dtype=dtype, device=device)
                            for device in ("cuda", "cpu"))
        array = library.take(frame)
        assert library.pointer(array) == address(frame)
        assert np.array_equal(library.download(array.reshape(-1)), np.asarray(plain).ravel())


def keeps_frames(library):
    kept = [library.take(frame) for frame in frames(pipeline=BALL.format(COUNT, 64), device="cuda")]
    assert np.array_equal([library.download(array) for array in kept], expected_frames())


def reads_frames_far_behind(library):
    """Where it can, it reads on a stream that it did not name when it took the frame."""
    late, stream = [], getattr(library, "side_stream", contextlib.nullcontext)()
    for frame in frames(pipeline=BALL.format(COUNT, 64), device="cuda"):
        array = library.take(frame)
        with stream:
            if frame.number % 500 == 0 or frame.number == COUNT - 9:
                library.dawdle()
            late.append(library.copy(array))
    del array, frame
    list(frames(pipeline=BALL.format(200, 64), device="cuda", gain=0))
    library.finish()
    assert np.array_equal([library.download(array) for array in late], expected_frames())


def converts(library):
    for dtype, channels in itertools.product(DTYPES, (3, 4)):
        rgb = random_rgb((2, 37, 333, channels), dtype)
        array = library.upload(rgb)
        first, second = convert(array), convert(array, gain=0)
        assert type(first) is type(array) and first.dtype == array.dtype
        assert library.download(first).tobytes() == convert(rgb).tobytes()
        expect_gray(library.download(first), rgb)
        assert not library.download(second).any()


def takes_the_keywords(library):
    for rgb, keywords in [
            (random_rgb((5, 3, 40, 48), "uint8"),
             {"channel_axis": 1, "keepdims": True, "size": (9, 60), "dtype": "float16"}),
            (random_rgb((2, 40, 48, 4), "float32"),
             {"order": "abgr", "crop_top": 3, "video_direction": "90l", "transfer": "srgb"}),
            (random_rgb((40, 48), "uint16"), {"channel_axis": None, "dtype": np.uint8})]:
        gray, expected = convert(library.upload(rgb), **keywords), convert(rgb, **keywords)
        assert tuple(gray.shape) == expected.shape
        assert library.download(gray).tobytes() == expected.tobytes()
    assert convert(library.upload(np.zeros((0, 4, 4, 3), np.uint8))).shape == (0, 4, 4)


def test_bfloat16_is_that_of_the_libraries():
    torch, jax, rgb = Torch().torch, Jax(), random_rgb((3, 40, 48, 3), "float32")
    tensor = torch.from_numpy(rgb).cuda().bfloat16()
    expected = convert(tensor.float()).bfloat16()
    assert convert(tensor).equal(expected) and convert(tensor.cpu()).equal(expected.cpu())
    array = jax.upload(rgb).astype("bfloat16")
    for each in array, jax.download(array):
        assert convert(each).dtype == array.dtype
        assert np.array_equal(convert(each).astype("float32"), expected.float().cpu())
    [frame], [floats] = (frames(pipeline=BALL.format(1, 61), dtype=dtype, device="cuda")
                         for dtype in (torch.bfloat16, "float32"))
    assert torch.from_dlpack(frame).equal(torch.from_dlpack(floats).bfloat16())


def test_the_transforms_of_jax_are_refused():
    jax, rgb = need_module("jax"), Jax().upload(random_rgb((2, 4, 4, 3), "float32"))
    for call in (jax.jit(convert), jax.vmap(convert), jax.grad(lambda a: convert(a).sum()),
                 jax.jit(lambda a: convert(rgb))):
        with raises(TypeError, "inside jax.jit"):
            call(rgb)


def converts_views(library):
    for source, result in itertools.product(DTYPES, DTYPES):
        rgb, planes = random_rgb((3, 41, 70, 4), source), random_rgb((2, 3, 41, 70), source)
        for whole, view in [(rgb, lambda a: a[::2, 3:40, 5:66]), (rgb, lambda a: a[..., 1:]),
                            (rgb[..., :3].copy(), lambda a: a[:, ::2, 1:]),
                            (planes, lambda a: a.swapaxes(1, 2).swapaxes(2, 3))]:
            shape = view(whole).shape[:-1]
            out = library.upload(np.zeros((*shape[:-1], shape[-1] + 1), result))
            convert(view(library.upload(whole)), out=out[..., 1:])
            expect_gray(library.download(out)[..., 1:], view(whole))
            assert not library.download(out)[..., 0].any()


def converts_on_a_busy_side_stream(library):
    rgb = random_rgb((512, 512, 3), "float32")
    source, array = library.upload(rgb), library.upload(0 * rgb)
    with library.side_stream():
        # The first round loads kernels and fills the library's pool, which waits for the GPU.
        for _ in range(2):
            array[...] = 0
            library.finish()
            gray = None
            library.dawdle()
            array[...] = source
            gray = convert(array)
            busy = library.is_busy()
            array[...] = 0
        expect_gray(library.download(gray), rgb)
    assert busy


def test_the_first_convert_may_be_inside_a_graph_capture():
    library = Torch()
    torch, rgb = library.torch, random_rgb((64, 96, 3), "float32")
    array, graph = library.upload(0 * rgb), torch.cuda.CUDAGraph()
    [dropped] = map(torch.from_dlpack, frames(pipeline=BALL.format(1, 64), device="cuda"))
    with torch.cuda.graph(graph):
        gray = convert(array)
        del dropped
    for factor in 1, 0.5:
        array.copy_(library.upload(rgb * factor))
        graph.replay()
        expect_gray(library.download(gray), rgb * factor)


def test_frames_come_while_the_model_is_busy():
    library = Torch()
    with frames(pipeline=BALL.format(-1, 64), device="cuda") as reader, library.side_stream():
        library.take(next(reader))
        library.torch.cuda._sleep(60 * CYCLES)
        for _ in range(300):
            library.take(next(reader))
        assert library.is_busy()


def test_arrays_of_two_libraries():
    torch, cupy, rgb = Torch(), Cupy(), random_rgb((64, 96, 3), "uint8")
    out = cupy.upload(np.zeros((64, 96), np.uint8))
    with torch.side_stream():
        source = torch.upload(rgb)
        torch.dawdle()
        convert(source.clone(), out=out)
    expect_gray(cupy.download(out), rgb)


def test_tensors_on_the_host_and_bad_tensors():
    torch, rgb = Torch().torch, random_rgb((8, 9, 3), "float32")
    tensor = torch.from_numpy(rgb)
    expect_gray(convert(tensor).numpy(), rgb)
    expect_gray(convert(tensor.pin_memory(), out=np.empty((8, 9), np.uint8)), rgb)
    for kind, words, array, out in [
            (ValueError, "different devices", tensor.cuda(), torch.empty(8, 9)),
            (ValueError, "different devices", rgb, torch.empty(8, 9).cuda()),
            (ValueError, "broadcast", tensor, torch.empty(9).expand(8, 9)),
            (TypeError, "dtype of rgb", tensor.cuda().double(), None),
            (ValueError, "cannot be written", Jax().upload(rgb), Jax().upload(rgb[..., 0]))]:
        with raises(kind, words):
            convert(array, out=out)


def with_library(test, kind):
    test(kind())


each_library = {
    f"{kind.__name__} {test.__name__}": functools.partial(with_library, test, kind)
    for kind in (Torch, Cupy, Jax)
    for test in (takes_frames_with_no_copy, keeps_frames, reads_frames_far_behind, converts,
                 takes_the_keywords,
                 *(converts_views, converts_on_a_busy_side_stream) * (kind is not Jax))}
common.main(common.tests_in(globals()) | each_library, alone="busy")
