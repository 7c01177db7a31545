# SPDX-License-Identifier: LGPL-2.1-or-later
"""How long frames and readers live, and what they leave behind."""

import ctypes
import gc
import os
import subprocess
import threading
import time
import weakref
from pathlib import Path

import numpy as np

import common
import support
from common import BACKEND, MEDIA, need_elements
from cudagrayscale import _native, frames
from support import DEVICE, raises, run_program, to_numpy

MOVING = MEDIA / "moving.mp4"
BALL = "videotestsrc pattern=ball num-buffers={} ! video/x-raw,format={},width={},height=32"
SILENT = "appsrc is-live=true caps=video/x-raw,format=RGB,width=8,height=8"

# malloc_trim cannot give back the end of a thread's own arena, which would count as growth.
M_ARENA_MAX = -8
ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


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
    with raises(BufferError, "lies on the DLPack device"):
        frame.__dlpack__(dl_device=(1, 0), copy=False)

    class OnHost:
        def __dlpack__(self, **keywords):
            return frame.__dlpack__(dl_device=(1, 0))

        def __dlpack_device__(self):
            return 1, 0

    assert np.array_equal(np.from_dlpack(OnHost()), to_numpy(frame))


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
        frames([]).close()  # The last reader to end releases the frames that have been dropped.
        assert not support.driver().cuCtxSynchronize()
        return (ctypes.c_size_t * 7).in_dll(support.driver(), "standin")[6]
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    if BACKEND == "cuda":
        assert not support.driver().cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
    return total.value - free.value


def in_use():
    """GLib keeps idle threads for reuse, and counts one as unused after half a second. The
    stand-in's device memory is resident too, so its queued frees come first."""
    gc.collect()
    time.sleep(0.7)
    on_gpu = gpu_memory() >> (0 if BACKEND == "standin" else 20)
    ctypes.CDLL("libglib-2.0.so.0").g_thread_pool_stop_unused_threads()
    time.sleep(0.2)
    ctypes.CDLL(None).malloc_trim(0)
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return np.array([len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")),
                     resident >> 20, on_gpu])


def expect_no_growth(warm_up, work, kept_bytes=0, kept_files=0, rounds=1):
    """A leak grows in each of the `rounds`. A cache, whose peak depends on how threads meet, may
    grow late but then stays."""
    # The driver hands out memory in pieces of 32 MiB.
    on_gpu = kept_bytes if BACKEND == "standin" else 32 * bool(kept_bytes)
    warm_up()
    after = in_use()
    for _ in range(rounds):
        work()
        before, after = after, in_use()
        print(f"# threads, files, MiB and GPU memory grew by {after - before}")
        if (after - before <= [0, kept_files, 8 + (kept_bytes >> 20), on_gpu]).all():
            return
    raise AssertionError(after - before)


def test_readers_that_are_left_early_leave_nothing():
    Path("text.mp4").write_text("This is no video.\n" * 100)

    def open_many(count):
        for turn in range(count):
            # NVDEC may take a twentieth of a second to start.
            _native.force_nvdec(turn % 20 == 0)
            sources = [MOVING] * 3 if turn % 2 == 0 else [MEDIA / "rgb.png"] * 99
            for frame in frames(sources, device=DEVICE):
                support.address(frame)
                break
            if turn % 10 == 0:
                frames(pipeline="videotestsrc", device=DEVICE)
                with raises(RuntimeError, "no video"):
                    next(frames("text.mp4", device=DEVICE))

    expect_no_growth(lambda: open_many(100), lambda: open_many(1000), rounds=3)


def test_a_long_list_leaves_nothing():
    names = [MEDIA / name for name in ("rgb.png", "colour.jpg", "h264.mp4", "rgb16.png",
                                       "vp8.webm")]
    with frames(names * 1100, device=DEVICE) as reader:
        def read_to(source):
            while (frame := next(reader)).source < source:
                support.address(frame)

        # Up to 64 of these small frames are under way, either read ahead or just dropped.
        expect_no_growth(lambda: read_to(250), lambda: read_to(5250), 64 * 192 * 96)


def test_a_kept_frame_holds_only_its_own_memory():
    """Each frame has a quarter of a MiB, and each reader had many more under way."""
    Path("large.y4m").write_bytes(b"YUV4MPEG2 W512 H512 F9:1 Cmono\n"
                                  + 70 * (b"FRAME\n" + b"a" * 512**2))
    for source in ({"source": "large.y4m"},
                   {"pipeline": "videotestsrc ! video/x-raw,format=I420,width=512,height=512"}):
        def keep_more():
            for _ in range(40):
                with frames(**source, device=DEVICE) as reader:
                    time.sleep(0.03)
                    kept.append(next(reader))

        kept = []
        # In GStreamer 1.22, even an empty buffer pool has two descriptors.
        expect_no_growth(keep_more, keep_more, 10 << 20, 80 * ("pipeline" in source))


def test_a_closed_reader_has_no_open_file():
    before = len(os.listdir("/proc/self/fd"))
    with frames([MOVING, MEDIA / "rgb.png", MOVING] * 9) as reader:
        next(reader)
        time.sleep(0.3)
    assert len(os.listdir("/proc/self/fd")) <= before


def test_close_ends_a_wait_on_another_thread():
    reader = frames(pipeline=SILENT, device=DEVICE, timeout=None)
    threading.Timer(0.3, reader.close).start()
    assert list(reader) == []


def test_a_program_may_end_with_an_open_reader():
    for source in "pipeline='videotestsrc'", f"[{str(MOVING)!r}] * 9":
        expect_output(f"reader = cudagrayscale.frames({source}, device=DEVICE)\n"
                      "kept = next(reader).__dlpack__()")


def expect_output(body, expected=""):
    with run_program(body) as program:
        output = program.communicate(timeout=60)[0]
    assert output == expected and program.returncode == 0, (program.returncode, output)


def test_a_program_may_end_while_daemons_open_readers():
    expect_output(f"""
import io, threading, time
def loop(source):
    while True:
        next(cudagrayscale.frames(**source, device=DEVICE))
video, picture = {str(MOVING)!r}, {str(MEDIA / "rgb.png")!r}
for source in 2 * [{{"source": video}}, {{"source": [picture] * 9}}, {{"pipeline": "videotestsrc"}},
                   {{"source": io.BytesIO(open(video, "rb").read())}}]:
    threading.Thread(target=loop, args=[source], daemon=True).start()
time.sleep(2)""")


def test_a_cpp_library_that_is_loaded_later_may_throw():
    """The exception passes a destructor, so both libstdc++ and the library itself unwind."""
    Path("throw.cc").write_text("""
#include <string>
static void fail () { std::string text (99, 'x'); throw 7; }
extern "C" int run () { try { fail (); } catch (int code) { return code; } return 0; }""")
    subprocess.run("c++ -shared -fPIC -o throw.so throw.cc".split(), check=True)
    expect_output("import ctypes; print(ctypes.CDLL('./throw.so').run())", "7\n")


def test_a_thread_may_read_after_the_main_one_has_ended():
    expect_output(f"""
import threading
def work():
    threading.main_thread().join()
    print(len(list(cudagrayscale.frames([{str(MEDIA / "rgb.png")!r}] * 9, device=DEVICE))))
threading.Thread(target=work).start()""", "9\n")


def test_a_deleter_may_run_without_the_gil_after_a_subinterpreter():
    """The frame is so large that dropping it waits for the GPU."""
    common.need_module("_testcapi")
    expect_output(f"""
import ctypes
api = ctypes.pythonapi
api.PyCapsule_GetPointer.restype = ctypes.c_void_p
import _testcapi
_testcapi.run_in_subinterp("pass")
[frame] = cudagrayscale.frames({str(MEDIA / "rgb.png")!r}, size=(4200, 4200), dtype="float32",
                               device=DEVICE)
capsule, name = ctypes.py_object(frame.__dlpack__()), b"used_dltensor"
tensor = api.PyCapsule_GetPointer(capsule, b"dltensor")
api.PyCapsule_SetName(capsule, name)
del frame
ctypes.CFUNCTYPE(None, ctypes.c_void_p).from_address(tensor + 56)(tensor)""")


def test_a_forked_child_reads_files_on_the_cpu():
    expect_output(f"""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
def read():
    return [bytes(frame) for frame in cudagrayscale.frames(
        [{str(MOVING)!r}, {str(MEDIA / "tall.jpg")!r}] * 2, size=(999, 999), n_threads=4)]
open_readers = [cudagrayscale.frames(**source, device=DEVICE)
                for source in ({{"pipeline": "videotestsrc"}}, {{"source": [{str(MOVING)!r}] * 9}})]
expected = read()
if os.fork():
    os.wait()
else:
    print(read() == expected, flush=True)
    del open_readers
    os._exit(0)""", "True\n")


def test_a_forked_child_is_refused_what_it_cannot_have():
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
