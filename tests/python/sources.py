# SPDX-License-Identifier: LGPL-2.1-or-later
"""What frames makes of its sources and keywords."""

import io
import os
import pickle
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np

import clips
import common
from common import AWKWARD, BACKEND, BARS, H264_DECODER, MEDIA, need_elements
from cudagrayscale import Video, VideoError, convert, frames
from support import DEVICE, DTYPES, expect_same, raises, read, read_frames, run_program, warns

MOVING, PHONE = MEDIA / "moving.mp4", MEDIA / "phone.mp4"
FORMATS = dict(zip(DTYPES, ("GRAY8", "GRAY16_LE", "GRAY_F16LE", "GRAY_F32LE")))


def test_frames_equal_the_output_of_the_element():
    need_elements(H264_DECODER)
    shutil.copy(MOVING, "in.mp4")
    for dtype, format_ in FORMATS.items():
        subprocess.run(
            "gst-launch-1.0 -q filesrc location=in.mp4 ! decodebin ! cudagrayscale backend=cpu "
            f"resize=area gain=2 offset=-0.5 crop-left=9 ! video/x-raw,format={format_},width=85,"
            "height=61 ! filesink location=out.raw".split(), check=True)
        expected = np.fromfile("out.raw", dtype).reshape(23, 61, -1)[..., :85]
        found = np.stack(read(MOVING, size=(61, 85), dtype=np.dtype(dtype), gain=2, offset=-0.5,
                              crop_left=9))
        assert found.dtype == dtype and expected.std() > 0 and (found == expected).all(), dtype


def test_a_frame_knows_its_place():
    found = list(frames([PHONE, str(MOVING), os.fsencode(PHONE)], device=DEVICE, every=4))
    assert [(frame.source, frame.number) for frame in found] == [
        (0, 0), (0, 4), *((1, n) for n in range(0, 23, 4)), (2, 0), (2, 4)], found
    assert [frame.shape for frame in found[1:3]] == [(192, 96), (180, 320)], found
    times = [frame.time for frame in found[2:8]]
    assert times[1] > 0 and np.allclose(times, np.arange(6) * times[1], atol=1e-3), times
    assert found[0].device == ("cpu" if DEVICE == "cpu" else "cuda:0")


def test_borders_keep_the_shape():
    source = "videotestsrc num-buffers=1 pattern=white ! video/x-raw,width=320,height=180"
    [stretched] = read(pipeline=source, size=(64, 64))
    [boxed] = read(pipeline=source, size=(64, 64), add_borders=True)
    assert stretched.min() == 255
    assert boxed[:, 0].tolist() == [0] * 14 + [255] * 36 + [0] * 14


def test_a_name_is_never_parsed():
    shutil.copy(MOVING, "1.mp4")
    for name in AWKWARD, "100% #1?.png", os.fsdecode(b"\xff.png"), "%d.mp4", "concat:1.mp4":
        for sample, count in ("rgb.png", 1), ("vp8.webm", 5):
            shutil.copy(MEDIA / sample, f"./{name}")
            for source in name, Path(name).absolute().as_uri():
                found = read(source)
                assert len(found) == count and abs(found[0][9, 16::32] - BARS).max() < 2, source


def test_a_list_does_not_follow_a_change_of_folder():
    shutil.copy(MEDIA / "rgb.png", ".")
    reader = frames(["rgb.png"] * 99)
    os.chdir("/")
    assert len(list(reader)) == 99


class Unseekable:
    def __init__(self, path):
        self.read = io.BytesIO(path.read_bytes()).read


def test_file_objects():
    for path in MEDIA / "vp8.webm", MEDIA / "rgb.png", MEDIA / "rgb16.png", MOVING:
        expected = read_frames(path)
        with zipfile.ZipFile("a.zip", "w") as archive:
            archive.write(path, "member")
        with open(path, "rb") as file, zipfile.ZipFile("a.zip").open("member") as member:
            for source in io.BytesIO(path.read_bytes()), file, member:
                source.read(9)
                expect_same(read_frames([source] * 3), expected * 3, source)
                assert not source.closed
        if path != MOVING:
            expect_same(read_frames(Unseekable(path)), expected, path)


def test_an_animation_comes_through_a_pipe():
    """It is larger than what FFmpeg can go back in."""
    noise = np.random.default_rng(1).integers(0, 256, (9, 400, 400), "uint8")
    first, *others = map(common.need_module("PIL.Image").fromarray, noise)
    for path in Path("noise.gif"), Path("noise.png"):
        first.save(path, save_all=True, append_images=others)
        assert np.array_equal(read(Unseekable(path)), noise), path


def test_a_file_object_that_is_closed_gives_no_other_file():
    with open(MEDIA / "rgb.png", "rb") as file:
        reader = frames(file, device=DEVICE)
    with open(MEDIA / "transparent.png", "rb"):
        expect_same(reader, read_frames(MEDIA / "rgb.png"))


def test_a_program_may_leave_its_standard_input_early():
    with run_program("import sys\nnext(reader := cudagrayscale.frames(sys.stdin.buffer))",
                     stdin=subprocess.PIPE) as program:
        program.stdin.write("YUV4MPEG2 W8 H8 F10:1 Cmono\n" + 30 * ("FRAME\n" + "a" * 64))
        program.stdin.flush()
        assert program.wait(60) == 0, program.stdout.read()


def output_of_ending(body, late):
    """Runs a program whose statement `late` comes after the package's own exit handler."""
    program = (f"import atexit, io, threading, time\natexit.register(lambda: exec({late!r}))\n"
               f"from cudagrayscale import Video, _cursors, frames\nDEVICE = {DEVICE!r}\n"
               f"video, picture = {str(MOVING)!r}, {str(MEDIA / 'rgb.png')!r}\n{body}")
    return subprocess.check_output([sys.executable, "-c", program], stderr=subprocess.STDOUT,
                                   text=True, timeout=60)


def test_an_exit_handler_reads_with_no_new_thread():
    path = str(clips.path("plain.mp4"))
    output = output_of_ending(f"""
def read():
    clip = Video({path!r}, n_threads=2)[:]
    sources = [picture] * 9 + [io.BytesIO(open(video, "rb").read())]
    return [bytes(each) for each in [clip, *frames(sources)]]
_cursors._LEAST_PIXELS_A_PART = 1
expected = read()
threading.Thread.start = lambda thread: print("started")""", "print(read() == expected)")
    assert output == "True\n", output


def test_a_program_waits_for_a_thread_that_is_starting():
    output = output_of_ending("""
def start_slowly(thread):
    is_starting.set()
    time.sleep(0.5)
    start(thread)
    is_starting.clear()
is_starting, start = threading.Event(), threading.Thread.start
threading.Thread.start = start_slowly
start(threading.Thread(target=frames, args=[[picture] * 9], daemon=True))
is_starting.wait()""", "print(is_starting.is_set())")
    assert output == "False\n", output


def test_a_daemon_may_decode_after_python_has_ended():
    """Python ends while frame 0 is drawn again and again, and the check for Ctrl-C comes at the
    next packet. An exit handler of the C library keeps the process alive until then."""
    output = output_of_ending("""
import ctypes
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(2_000_000), None)
threading.Thread(target=Video(video, size=(9, 9), n_threads=1).__getitem__,
                 args=[[0] * 30_000 + [22]], daemon=True).start()
time.sleep(0.2)""", "print('ended')")
    assert output == "ended\n", output


def test_a_named_pipe():
    os.mkfifo("pipe")
    reader = frames("pipe", device=DEVICE)
    Path("pipe").write_bytes((MEDIA / "vp8.webm").read_bytes())
    expect_same(reader, read_frames(MEDIA / "vp8.webm"))
    with raises(TimeoutError, "^pipe: No frame"):
        read("pipe", timeout=0.2)


def test_what_a_file_object_raises_is_the_cause():
    class Failing(io.BytesIO):
        reads = 0

        def read(self, count):
            self.reads += 1
            if self.reads > limit:
                raise KeyError("gone")
            return super().read(min(count, 2000))

    for limit in 0, 4:
        try:
            read(Failing(MOVING.read_bytes()))
        except VideoError as error:
            assert isinstance(error.__cause__, KeyError), error
        else:
            raise AssertionError(limit)


def test_what_a_pipe_raises_within_a_picture_is_no_end():
    class Failing:
        def __init__(self, path):
            self.rest = io.BytesIO(path.read_bytes()[:-999])

        def read(self, count):
            if data := self.rest.read(count):
                return data
            raise KeyError("gone")

    page = common.need_module("PIL.Image").new("L", (300, 300))
    page.save("pages.tif", save_all=True, append_images=[page] * 8)
    with raises(VideoError, "Reading it raised KeyError"):
        read(Failing(Path("pages.tif")))


def test_any_exception_reaches_the_reader_from_the_pool():
    class Exiting(io.BytesIO):
        def read(self, count):
            if threading.current_thread() is not threading.main_thread():
                raise SystemExit("gone")
            return super().read(count)

    with raises(SystemExit, "gone"):
        read([Exiting((MEDIA / "rgb.png").read_bytes())] * 2)


def test_a_uri_that_is_no_text_is_named():
    with raises(ValueError, "^unknown://.: .*surrogate"):
        read("unknown://\udcff")


def test_a_pickle_of_release_3_0_loads():
    """Never change these bytes. Their signature is from another FFmpeg, and must be ignored."""
    shutil.copy(MOVING, "moving.mp4")
    video = pickle.loads(
        b"\x80\x04\x8c\rcudagrayscale\x8c\x05Video\x93)\x81}(\x8c\x06source\x8c\nmoving.mp4"
        b"\x8c\x08keywords}(\x8c\x0badd_borders\x88\x8c\x04gainG@\0\0\0\0\0\0\0"
        b"\x8c\x0ecustom_weights](G?\xe0\0\0\0\0\0\0G?\xd0\0\0\0\0\0\0G?\xd0\0\0\0\0\0\0e"
        b"\x8c\x06resize\x8c\x04area\x8c\x04sizeK=KU\x86\x8c\x05dtype\x8c\x07float16"
        b"\x8c\x06device\x8c\x03cpuu"
        b"\x8c\nsignatures}\x8c\x1fcudagrayscale 3.0.0, FFmpeg 0.0K\x01sub.")
    assert video.dtype == "float16"
    expect_same(video, frames(MOVING, size=(61, 85), add_borders=True, dtype="float16", gain=2,
                              custom_weights=(0.5, 0.25, 0.25)))


def test_a_pickle_names_only_the_public_class():
    class Strict(pickle.Unpickler):
        def find_class(self, module, name):
            assert (module, name) == ("cudagrayscale", "Video"), (module, name)
            return Video

    video = Video(MOVING, size=np.array([61, 85]), dtype=np.float16, device=DEVICE,
                  gain=np.float32(0.7), custom_weights=np.array([0.5, 0.25, 0.25]))
    expect_same(Strict(io.BytesIO(pickle.dumps(video))).load(), video)


def test_a_file_takes_the_properties_that_its_device_implies():
    assert len(list(frames(PHONE, backend="cpu", resize="area", size=(9, 9)))) == 5


def test_an_empty_list_has_no_frames():
    assert read([]) == []


def test_a_raw_file_that_is_cut_short_fails_after_its_frames():
    Path("in.raw").write_bytes(bytes(3 * 256 + 100))
    pipeline = "filesrc location=in.raw ! video/x-raw,format=GRAY8,width=16,height=16"
    reader = frames(pipeline=pipeline, device=DEVICE)
    assert [next(reader).number for _ in range(3)] == [0, 1, 2]
    with raises(VideoError, "100 bytes are left over"):
        next(reader)
    with warns("100 bytes are left over"):
        assert len(read(pipeline=pipeline, tolerant=True, every=2)) == 2


def test_every_converts_no_frame_that_it_drops():
    with run_program("print([frame.number for frame in cudagrayscale.frames("
                     "pipeline='videotestsrc num-buffers=10', every=4, device=DEVICE)])",
                     env=os.environ | {"GST_DEBUG": "cudagrayscale:INFO"}) as program:
        log = program.communicate(timeout=60)[0]
    assert " 3 frames (" in log and "[0, 4, 8]" in log, log


def test_a_device_that_is_no_camera_is_named():
    need_elements("v4l2src")
    with raises(VideoError, "^/dev/null: .*/dev/null"):
        read("/dev/null")


def a_warning_of_the_element_is_one_of_python():
    with warns("^The pipeline: Converting on the CPU"):
        read(pipeline="videotestsrc num-buffers=1", backend="auto")


def test_bad_arguments_are_named_at_once():
    for kind, words, keywords in [
            (FileNotFoundError, "gone.mp4", {"source": [PHONE, "gone.mp4"]}),
            (IsADirectoryError, "media", {"source": MEDIA}),
            (TypeError, "must be binary", {"source": io.StringIO()}),
            (TypeError, "not int", {"source": 3}),
            (TypeError, "either a source or a pipeline", {"source": None}),
            (TypeError, "either a source or a pipeline", {"pipeline": "videotestsrc"}),
            (ValueError, "no element .nothing", {"source": None, "pipeline": "nothing"}),
            (ValueError, "could not link", {"source": None, "pipeline": "fakesrc ! audio/x-raw"}),
            (ValueError, "dtype must be", {"dtype": float}),
            (ValueError, "device must be", {"device": "gpu"}),
            (ValueError, "size must be", {"size": 224}),
            (ValueError, "size must be", {"size": (0, 224)}),
            (ValueError, "size must be", {"size": (2.5, 224)}),
            (ValueError, "every must be", {"every": 0}),
            (ValueError, "resize must be", {"size": (9, 9), "resize": "none"}),
            (TypeError, "no keyword .wieghts", {"wieghts": "ntsc"}),
            (TypeError, "no keyword .name", {"source": None, "pipeline": "", "name": "gray"}),
            (TypeError, "only for cameras and pipelines", {"pin_input": True}),
            (ValueError, "weights must be one of .* not .bt7", {"weights": "bt7"}),
            (ValueError, "crop_left must be .* not -1", {"crop_left": -1}),
            (TypeError, "integer", {"crop_left": 1.5}),
            (ValueError, "gain must be .* not nan", {"gain": float("nan")}),
            (ValueError, "custom_weights needs", {"custom_weights": (1, 2)}),
            (RuntimeError, "no CUDA device 99|CUDA toolkit|driver", {"device": "cuda:99"})]:
        with raises(kind, words):
            frames(**{"source": PHONE} | keywords)


def test_one_rule_judges_a_value_for_every_source():
    for call, source in [(convert, {"rgb": np.zeros((2, 2, 3), "uint16")}),
                         (frames, {"source": PHONE}), (frames, {"pipeline": "videotestsrc"})]:
        with raises(ValueError, "^input_bits must be 0 or from 8 to 16, not 3$"):
            call(**source, input_bits=3)


def test_a_pipeline_takes_every_type_of_value():
    [gray] = read(pipeline="videotestsrc num-buffers=1 pattern=red ! video/x-raw,format=RGB",
                  custom_weights=(0.5, 0, 0), gain=0.8, crop_left=20, video_direction="90r",
                  pin_input=False, n_threads=1)
    assert gray.shape == (320, 220) and (gray == 102).all()


def test_a_crop_that_leaves_nothing_is_named():
    for path in MEDIA / "rgb.png", MOVING:
        with raises(ValueError, f"{path.name}: .*crop-left=5000"):
            read(path, crop_left=5000)


WITHOUT_GPU = [a_warning_of_the_element_is_one_of_python] if BACKEND == "cpu" else []
common.main(common.tests_in(globals()) | {test.__name__: test for test in WITHOUT_GPU})
