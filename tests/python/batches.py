# SPDX-License-Identifier: LGPL-2.1-or-later
"""examples/torch_batches.py, behind NVDEC."""

import functools
import shutil
import sys
from pathlib import Path

import common
from common import AWKWARD, MEDIA, SOURCE, need_module
from cudagrayscale import _native, frames
from support import run_program, warns

SIZE = 61, 85
MEAN, STD = 0.449, 0.226
MOVING, PHONE = MEDIA / "moving.mp4", MEDIA / "phone.mp4"
LENGTHS = {MOVING: 23, PHONE: 5}

sys.path.append(str(SOURCE / "examples"))


def load():
    """Returns PyTorch and the example."""
    return need_module("torch"), need_module("torch_batches")


@functools.cache
def on_the_cpu(path, name):
    """The frames of a file, converted in system memory by the CPU back end."""
    torch, _ = load()
    gray = torch.stack([torch.from_dlpack(frame)[None] for frame in frames(
        path, size=SIZE, dtype=name, gain=1 / STD, offset=-MEAN / STD)])
    assert gray.min() < -1 and gray.max() > 1, "the picture is flat"
    return gray


def expect_frames(batches, sources, name="float32"):
    """Checks every pixel. Returns the file and the number of each frame."""
    seen = []
    for batch in batches:
        assert batch.frames.is_cuda and batch.frames.is_contiguous()
        for frame, file, number in zip(batch.frames.cpu(), batch.files, batch.numbers, strict=True):
            expected = on_the_cpu(sources[file], name)[number]
            assert frame.dtype == expected.dtype and frame.equal(expected), \
                f"frame {number} of file {file} is\n{frame}\nand not\n{expected}"
            seen.append((file, number))
    return seen


def open_videos():
    targets = (link.resolve() for link in Path("/proc/self/fd").iterdir())
    return [target for target in targets if target.suffix == ".mp4"]


def equals_the_cpu(name):
    """The files differ in length and size, one has sound, and there are more than decoders."""
    torch, example = load()
    shutil.copy(MOVING, f"./{AWKWARD}")
    sources = [PHONE, MOVING, MOVING]
    with example.gray_batches([PHONE, MOVING, AWKWARD], SIZE, dtype=getattr(torch, name),
                              batch_size=8, decoders=2) as batches:
        kept = list(batches)
    seen = expect_frames(kept, sources, name)
    assert [len(batch.frames) for batch in kept] == [8] * 6 + [3]
    assert seen[:4] == [(0, 0), (1, 0), (0, 1), (1, 1)], seen
    assert sorted(seen) == [(file, number) for file, source in enumerate(sources)
                            for number in range(LENGTHS[source])], seen


def test_batches_come_while_the_model_is_busy():
    torch, example = load()
    # Starting NVDEC and loading PyTorch's kernels wait for the whole GPU, so two rounds do that
    # first. The last one takes any decoders that they have left idle, and starts none.
    for starts_nvdec, cycles in (True, 1), (False, 1), (False, 3_000_000_000):
        _native.force_nvdec(starts_nvdec)
        with example.gray_batches([MOVING, MOVING, PHONE], SIZE, batch_size=3) as batches:
            kept = [next(batches)]
            torch.cuda._sleep(cycles)
            busy = []
            for batch in batches:
                kept.append(batch)
                busy.append(not torch.cuda.current_stream().query())
    _native.force_nvdec(True)
    assert all(busy), f"a batch waited for the model's stream: {busy}"
    assert len(expect_frames(kept, [MOVING, MOVING, PHONE])) == 51


def test_a_slow_model_reads_the_right_frames():
    """Each batch is dropped long before the model reads it."""
    torch, example = load()
    with example.gray_batches([MOVING], SIZE, batch_size=2) as batches:
        copies = []
        for batch in batches:
            torch.cuda._sleep(20_000_000)
            copies.append(batch._replace(frames=batch.frames.clone()))
    assert len(expect_frames(copies, [MOVING])) == 23


def test_an_early_exit_closes_the_files():
    torch, example = load()
    with example.gray_batches(iter([MOVING] * 50), SIZE, batch_size=3, decoders=2) as batches:
        batch = next(batches)
    assert not open_videos() and not list(batches), open_videos()
    assert expect_frames([batch], [MOVING] * 2) == [(0, 0), (1, 0), (0, 1)]


def test_a_bad_file_is_named_and_the_others_are_read():
    _, example = load()
    Path("cut.mp4").write_bytes(MOVING.read_bytes()[:2000])
    for path in "missing.mp4", "cut.mp4":
        with warns(path), example.gray_batches([path, MOVING], SIZE) as batches:
            assert len(expect_frames(batches, [path, MOVING])) == 23
        assert not open_videos(), open_videos()


def test_the_program():
    load()
    with run_program(f"import runpy, sys; sys.argv = ['', {str(MOVING)!r}, {str(PHONE)!r}]\n"
                     f"runpy.run_path({str(SOURCE / 'examples/torch_batches.py')!r}, {{}}, "
                     "'__main__')") as program:
        assert program.communicate(timeout=120)[0] == "features of shape (28, 8)\n"


def shapes_of_recipe(words):
    """Runs the block of the manual that has these words, and returns what its model got."""
    load()
    for name in "a.mp4", "b.mp4", "video.mp4":
        shutil.copy(MOVING, name)
    shapes = []
    exec(common.manual_block(words), {"model": lambda frames: shapes.append(tuple(frames.shape))})
    return shapes


def test_the_readme():
    torch, _ = load()
    shutil.copy(MOVING, "video.mp4")
    names = {"cudagrayscale": need_module("cudagrayscale"), "rgb": torch.ones(4, 6, 3).cuda()}
    exec(common.manual_block("frames = cudagrayscale.frames("), names)
    assert (names["gray"] - 0.9999).abs().max() < 1e-6
    assert [frame.shape for frame in names["frames"]] == [(224, 224)] * 23


def test_the_manual():
    assert shapes_of_recipe("import gray_batches") == [(32, 1, 112, 112), (14, 1, 112, 112)]
    assert shapes_of_recipe("model(torch.from_dlpack") == [(1, 1, 224, 224)] * 23


_native.force_nvdec(True)
common.main({f"{name} equals the CPU": functools.partial(equals_the_cpu, name)
             for name in ("float32", "float16")} | common.tests_in(globals()), alone="busy")
