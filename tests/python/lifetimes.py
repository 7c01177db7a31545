# SPDX-License-Identifier: LGPL-2.1-or-later
"""How long frames and readers live, and what they leave behind."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import numpy as np

import common
import support
from common import BACKEND, H264_DECODER, MEDIA, need_elements
from cudagrayscale import frames
from support import DEVICE, raises, to_numpy

MOVING = MEDIA / "moving.mp4"
BALL = "videotestsrc pattern=ball num-buffers={} ! video/x-raw,format={},width={},height=32"
SILENT = "appsrc is-live=true caps=video/x-raw,format=RGB,width=8,height=8"


def copies(source):
    return [np.array(frame) for frame in frames(pipeline=source)]


def test_kept_frames_outlive_their_reader():
    """GRAY8 passes through the element, and the rows of 62 pixels are padded."""
    for format_, width in ("RGB", 64), ("GRAY8", 64), ("RGB", 62):
        source = BALL.format(500, format_, width)
        kept = list(frames(pipeline=source, device=DEVICE))
        assert np.array_equal([to_numpy(frame) for frame in kept], copies(source)), source


def test_a_frame_is_not_shared_with_the_source():
    source = f"{BALL.format(1, 'GRAY8', 64)} ! imagefreeze num-buffers=3"
    need_elements("imagefreeze")
    for frame in frames(pipeline=source):
        assert np.asarray(frame).max() > 200
        np.asarray(frame)[:] = 9


def test_arrays_are_views_that_outlive_the_frame():
    [frame] = frames(pipeline=BALL.format(1, "RGB", 62), dtype="float16")
    first, second = np.asarray(frame), np.from_dlpack(frame)
    assert first.ctypes.data == second.ctypes.data == support.address(frame)
    assert first.flags.c_contiguous and first.flags.writeable and first.ctypes.data % 64 == 0
    assert len(bytes(frame)) == first.nbytes and (second.shape, second.dtype) == ((32, 62), "f2")
    before = first.copy()
    del frame, first
    list(frames(pipeline=BALL.format(50, "RGB", 62), dtype="float16", gain=-1))
    assert np.array_equal(second, before)


def test_bfloat16_is_the_nearest_to_the_float():
    source = BALL.format(3, "RGB", 62)
    for frame, floats in zip(frames(pipeline=source, dtype="bfloat16", device=DEVICE),
                             frames(pipeline=source, dtype="float32"), strict=True):
        bits, exact = support.copy_bits(frame, np.uint16), np.asarray(floats)
        assert frame.dtype == "bfloat16" and exact.max() > 0.9
        assert (abs(support.from_bfloat(bits) - exact) <= exact * 2**-8).all()
    with raises(TypeError, "numpy has no bfloat16"):
        np.asarray(frame)


def test_the_collector_may_close_a_reader_inside_the_threading_module():
    for _ in range(10):
        gc.collect()
        reader, lists = frames(pipeline=BALL.format(-1, "RGB", 64)), []
        next(reader)
        reader.cycle, alive = reader, weakref.ref(reader)
        del reader
        while alive():
            lists.append(threading.enumerate())


def test_a_failure_keeps_no_reader_alive():
    gc.disable()
    reader = frames(pipeline=BALL.format(0, "RGB", 64))
    alive = weakref.ref(reader)
    # From Python 3.12, `raises` itself would leave a cycle.
    try:
        next(reader)
    except RuntimeError:
        del reader
    is_gone = not alive()
    gc.enable()
    assert is_gone


def test_dlpack_keywords():
    [frame] = frames(pipeline=BALL.format(1, "RGB", 64), device=DEVICE)
    here = frame.__dlpack_device__()
    assert here == ((1, 0) if DEVICE == "cpu" else (2, 0))
    assert "dltensor_versioned" in repr(frame.__dlpack__(max_version=(1, 3), dl_device=here))
    with raises(BufferError, "lies on the DLPack device"):
        frame.__dlpack__(dl_device=(2, 1))

    class Copy:
        shape, dtype, device, capsule = frame.shape, frame.dtype, "any", frame.__dlpack__(copy=True)

        def __dlpack__(self, **keywords):
            return self.capsule

        def __dlpack_device__(self):
            return here

    assert support.address(Copy()) != support.address(frame)
    copy = np.from_dlpack(Copy()) if DEVICE == "cpu" else to_numpy(Copy())
    assert np.array_equal(copy, to_numpy(frame))


def numpy_is_told_of_a_frame_on_the_gpu():
    [frame] = frames(pipeline=BALL.format(1, "RGB", 64), device=DEVICE)
    with raises(TypeError, "lies on the GPU"):
        np.asarray(frame)


def queued_reads_see_dropped_frames():
    """The stand-in runs a copy only once something waits for it. Pinned frames count too."""
    stream = support.new_stream()
    for width, keywords in (64, {"device": "cuda"}), (62, {"device": "cuda"}), (64, {}):
        source, late = BALL.format(300, "RGB", width), []
        for frame in frames(pipeline=source, backend="cuda", **keywords):
            late.append(support.pinned_like(frame))
            support.queue_copy(late[-1].ctypes.data, support.address(frame), late[-1].nbytes,
                               stream)
        del frame
        list(frames(pipeline=source, backend="cuda", gain=0, **keywords))
        assert not support.driver().cuStreamSynchronize(stream)
        assert np.array_equal(late, copies(source)), (width, keywords)


def dropped_frames_are_used_again():
    seen = {support.address(frame)
            for frame in frames(pipeline=BALL.format(3000, "RGB", 64), device=DEVICE)}
    assert len(seen) < 300, len(seen)


def gpu_memory():
    """Bytes in use. Other tests share a real GPU, so there it takes a run by itself."""
    if BACKEND == "standin":
        return (ctypes.c_size_t * 7).in_dll(support.driver(), "standin")[6]
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    if BACKEND == "cuda":
        assert not support.driver().cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
    return total.value - free.value


def in_use():
    """GLib keeps idle threads for reuse, and counts one as unused after half a second."""
    gc.collect()
    time.sleep(0.7)
    ctypes.CDLL("libglib-2.0.so.0").g_thread_pool_stop_unused_threads()
    time.sleep(0.2)
    ctypes.CDLL(None).malloc_trim(0)
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return np.array([len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")),
                     resident >> 20, gpu_memory() >> (0 if BACKEND == "standin" else 20)])


def test_readers_that_are_left_early_leave_nothing():
    need_elements(H264_DECODER)
    Path("text.mp4").write_text("This is no video.\n" * 100)

    def open_many(count):
        for turn in range(count):
            # NVDEC takes a twentieth of a second to start.
            sources = [MOVING, MOVING] if turn % 20 == 0 else [MEDIA / "rgb.png"] * 99
            for frame in frames(sources, device=DEVICE):
                support.address(frame)
                break
            if turn % 10 == 0:
                frames(MEDIA / "rgb.png", device=DEVICE)
                with raises(RuntimeError, "text file"):
                    next(frames("text.mp4", device=DEVICE))

    open_many(100)
    before = in_use()
    open_many(1000)
    growth = in_use() - before
    print(f"# threads, files, MiB and GPU memory grew by {growth}")
    assert (growth <= [0, 0, 8, 0]).all(), growth


def test_close_ends_a_wait_on_another_thread():
    reader = frames(pipeline=SILENT, device=DEVICE, timeout=None)
    threading.Timer(0.3, reader.close).start()
    assert list(reader) == []


def run_program(body, **options):
    return subprocess.Popen(
        [sys.executable, "-c", f"import os, cudagrayscale\nDEVICE = {DEVICE!r}\n{body}"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def test_ctrl_c_ends_a_wait():
    with run_program(f"reader = cudagrayscale.frames(pipeline={SILENT!r}, device=DEVICE)\n"
                     "print(flush=True); next(reader)",
                     preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as program:
        program.stdout.readline()
        time.sleep(0.3)
        program.send_signal(signal.SIGINT)
        assert program.communicate(timeout=20)[0].endswith("KeyboardInterrupt\n")


def test_a_program_may_end_with_an_open_reader():
    with run_program("reader = cudagrayscale.frames(pipeline='videotestsrc', device=DEVICE)\n"
                     "kept = next(reader).__dlpack__()") as program:
        assert program.communicate(timeout=60)[0] == "" and program.returncode == 0


def test_a_forked_child_is_refused():
    start = "cudagrayscale.frames(pipeline='videotestsrc')"
    for parent, child in ((f"reader = {start}; next(reader)", "next(reader)"),
                          (f"reader = {start}; next(reader)", start),
                          ("cudagrayscale.register()", start)):
        with run_program(f"{parent}\nif os.fork(): os.wait()\nelse: {child}") as program:
            assert "spawn or forkserver" in program.communicate(timeout=60)[0]


ON_GPU = () if DEVICE == "cpu" else (
    numpy_is_told_of_a_frame_on_the_gpu, queued_reads_see_dropped_frames,
    dropped_frames_are_used_again)
common.main(common.tests_in(globals()) | {test.__name__: test for test in ON_GPU})
