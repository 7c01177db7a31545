# SPDX-License-Identifier: LGPL-2.1-or-later
"""What frames makes of its sources and keywords."""

import http.server
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np

import common
from common import AWKWARD, BARS, H264_DECODER, MEDIA, need_elements
from cudagrayscale import VideoError, frames
from support import DEVICE, DTYPES, raises, to_numpy

MOVING, PHONE = MEDIA / "moving.mp4", MEDIA / "phone.mp4"
FORMATS = dict(zip(DTYPES, ("GRAY8", "GRAY16_LE", "GRAY_F16LE", "GRAY_F32LE")))
# A demuxer runs on a thread of its own, so what it does at its start is a race.
REPEATS = 5


def read(*source, **keywords):
    return [to_numpy(frame) for frame in frames(*source, device=DEVICE, **keywords)]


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
    need_elements(H264_DECODER)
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
    for name in AWKWARD, "100% #1?.png", os.fsdecode(b"\xff.png"):
        shutil.copy(MEDIA / "rgb.png", f"./{name}")
        for source in name, Path(name).absolute().as_uri():
            [picture] = read(source)
            assert picture[0, ::32].tolist() == BARS, source


def test_a_photo_is_upright():
    need_elements("jpegdec", "jpegparse")
    photo = (MEDIA / "colour.jpg").read_bytes()
    # This EXIF block has only the orientation, which is a quarter turn to the right.
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    Path("turned.jpg").write_bytes(photo[:2] + b"\xff\xe1\0\x22" + exif + photo[2:])
    turned, plain = read(["turned.jpg", MEDIA / "colour.jpg"])
    assert np.array_equal(turned, np.rot90(plain, -1)) and abs(plain[0, 16::32] - BARS).max() < 2


def test_a_file_in_a_list_is_as_it_is_alone():
    """Nothing that a reused decoder has learnt of one file may touch the next."""
    need_elements(H264_DECODER)
    alone = {}
    for path in sorted(MEDIA.glob("*.*")):
        try:
            if path.suffix != ".gz":
                alone[path] = read(path, dtype="uint16", size=(24, 48))
        except VideoError as error:
            print("#", str(error).replace("\n", " "))
    assert {MOVING, PHONE, MEDIA / "wedge-h264-full.mp4", MEDIA / "rgb.png"} <= set(alone)
    h264 = [path for path in alone if "h264" in path.name or path in (MOVING, PHONE)]
    paths = [*alone, *random.Random(1).choices(h264, k=30)]
    listed = [[] for _ in paths]
    for frame in frames(paths, device=DEVICE, dtype="uint16", size=(24, 48)):
        listed[frame.source].append(to_numpy(frame))
    for index, (path, found) in enumerate(zip(paths, listed)):
        assert np.array_equal(found, alone[path]), f"{path.name} after {paths[index - 1].name}"


def test_a_list_keeps_its_decoder():
    need_elements(H264_DECODER)
    program = f"import cudagrayscale as c; list(c.frames([{str(MOVING)!r}] * 6, device={DEVICE!r}))"
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True,
                         env=os.environ | {"GST_DEBUG": "GST_ELEMENT_FACTORY:4"}, check=True).stderr
    made = re.findall(r'creating element "(\w*(?:h264\w*dec|dec_h264|qtdemux))"', log)
    assert made.count("qtdemux") == 6 and len(made) == 7, made


def test_an_empty_list_has_no_frames():
    assert read([]) == []


def test_a_bad_file_is_named_after_the_frames_before_it():
    need_elements(H264_DECODER)
    Path("text.mp4").write_text("This is no video.\n" * 100)
    Path("empty.mp4").touch()
    Path("cut.mp4").write_bytes(MOVING.read_bytes().replace(b"moov", b"free"))
    Path("cut.png").write_bytes((MEDIA / "rgb.png").read_bytes()[:60])
    common.write_sound("sound.wav")
    for path, words in [("text.mp4", "text file"), ("empty.mp4", "no data"),
                        ("cut.mp4", "no playable streams"),
                        ("cut.png", "No valid frames|without buffers"),
                        ("sound.wav", "no video|missing a plug-in")] * REPEATS:
        found = []
        with raises(VideoError, f"^{path}: .*({words})"):
            for frame in frames([PHONE, path, PHONE], device=DEVICE):
                found.append(frame)
        assert len(found) == 5, found


def record(path, encoder):
    subprocess.run(f"gst-launch-1.0 -q videotestsrc num-buffers=40 ! {encoder} ! filesink "
                   f"location={path}".split(), check=True)
    return Path(path).read_bytes()


def test_a_file_that_is_cut_short_is_named():
    need_elements("jpegenc", "qtmux", "matroskamux", "avimux")
    for muxer in "qtmux faststart=true", "matroskamux", "avimux":
        whole = record("video", f"jpegenc ! {muxer}")
        Path("video").write_bytes(whole + b"A camera may add bytes of its own")
        assert len(read("video")) == 40
        Path("video").write_bytes(whole[:-len(whole) // 2])
        with raises(VideoError, f"^video: It is cut short by {-(-len(whole) // 2)} bytes"):
            frames([PHONE, "video"])
        with raises(VideoError, "cut short"):
            frames(Path("video").absolute().as_uri())
        assert 15 < len(read("video", tolerant=True)) <= 20
    record("live.mkv", "jpegenc ! matroskamux streamable=true")
    assert len(read("live.mkv")) == 40


def test_a_raw_file_that_is_cut_short_fails_after_its_frames():
    Path("in.raw").write_bytes(bytes(3 * 256 + 100))
    pipeline = "filesrc location=in.raw ! video/x-raw,format=GRAY8,width=16,height=16"
    reader = frames(pipeline=pipeline, device=DEVICE)
    assert [next(reader).number for _ in range(3)] == [0, 1, 2]
    with raises(VideoError, "100 bytes are left over"):
        next(reader)
    assert len(read(pipeline=pipeline, tolerant=True)) == 3


def test_a_frame_that_cannot_be_decoded_is_named():
    need_elements("jpegenc", "matroskamux")
    parts = record("video", "jpegenc ! matroskamux").split(b"\xff\xc0\0\x11")
    # The header of one frame now names a process that no decoder has.
    Path("video").write_bytes(b"\xff\xc0\0\x11".join(parts[:21]) + b"\xff\xcd\0\x11"
                              + b"\xff\xc0\0\x11".join(parts[21:]))
    with raises(VideoError, "^video: .*JPEG"):
        read("video")
    assert len(read("video", tolerant=True)) == 39


def test_pictures_that_have_no_parser():
    need_elements("gdkpixbufdec")
    picture = common.need_module("PIL.Image").open(MEDIA / "rgb.png").resize((192, 192))
    for name, options in ("a.bmp", {}), ("a.tiff", {}), ("b.tiff", {"compression": "jpeg"}):
        picture.save(name, **options)
        [gray] = read(name)
        assert abs(gray[99, 16::32] - BARS).max() < 3, name
        Path(name).write_bytes(Path(name).read_bytes()[:-999])
        with raises(VideoError, f"^{name}: "):
            read(name)
    picture.save("c.tiff", tiffinfo={274: 6})
    with raises(VideoError, "^c.tiff: .* on its side"):
        read("c.tiff")
    picture.convert("I").save("d.tiff")
    with raises(VideoError, "^d.tiff: .* 32 bits"):
        read("d.tiff")


def test_video_with_alpha_keeps_its_last_frame():
    need_elements("vp8alphadecodebin", "vp8dec")
    assert len(read([MEDIA / "vp8-alpha.webm"] * REPEATS)) == 2 * REPEATS


def test_a_gif_ends():
    need_elements("avdemux_gif")
    image = common.need_module("PIL.Image")
    first, *others = (image.new("L", (32, 16), level) for level in (10, 100, 200))
    first.save("a.gif", save_all=True, append_images=others, loop=0)
    assert [gray[0, 0] for gray in read(["a.gif"] * 2, timeout=9)] == [10, 100, 200] * 2


def test_the_extras_of_a_photo_are_left_out():
    need_elements("jpegdec", "jpegparse")
    photo, preview = ((MEDIA / name).read_bytes() for name in ("tall.jpg", "gray.jpg"))
    Path("photo.jpg").write_bytes(photo[:2] + b"\xff\xe2\0\x06MPF\0" + photo[2:] + preview)
    Path("video.mjpeg").write_bytes(photo * 2)
    assert [len(gray) for gray in read(["photo.jpg", "video.mjpeg", "photo.jpg"])] == [592] * 4


def test_the_first_video_track_is_read():
    need_elements("jpegenc", "vp8enc", "matroskamux")
    for first, second in ("vp8enc", "jpegenc"), ("jpegenc", "vp8enc"):
        record("video", f"{first} ! queue ! mux.video_0 videotestsrc num-buffers=40 ! video/x-raw,"
               f"width=64,height=48 ! {second} ! queue ! mux.video_1 matroskamux name=mux")
        assert [gray.shape for gray in read("video")] == [(240, 320)] * 40


def test_bad_arguments_are_named_at_once():
    os.mkfifo("pipe")
    for kind, words, keywords in [
            (FileNotFoundError, "gone.mp4", {"source": [PHONE, "gone.mp4"]}),
            (IsADirectoryError, "media", {"source": MEDIA}),
            (ValueError, "pipe is a pipe", {"source": "pipe"}),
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
            (TypeError, "wieghts is neither", {"wieghts": "ntsc"}),
            (TypeError, "name is neither", {"name": "gray"}),
            (ValueError, "weights cannot be bt7", {"weights": "bt7"}),
            (ValueError, "crop_left cannot be -1", {"crop_left": -1}),
            (ValueError, "crop_left cannot be 1.5", {"crop_left": 1.5}),
            (ValueError, "gain cannot be nan", {"gain": float("nan")}),
            (RuntimeError, "no CUDA device 99|CUDA toolkit|driver", {"device": "cuda:99"})]:
        with raises(kind, words):
            frames(**{"source": PHONE} | keywords)


def test_values_that_do_not_suit_the_video_are_named():
    for words, keywords in [("crop", {"crop_left": 5000}),
                            ("custom-weights needs", {"custom_weights": (1, 2)})]:
        with raises((ValueError, VideoError), f"rgb.png: .*{words}"):
            read(MEDIA / "rgb.png", **keywords)
    [red] = read(MEDIA / "rgb.png", custom_weights=np.array([1, 0, 0]), gain=np.float32(1))
    assert red[0, :96:32].tolist() == [255, 0, 0]


def free_port(kind):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_live_source_on_loopback_and_its_loss():
    need_elements("udpsrc", "rtpvp8pay", "vp8enc")
    port = free_port(socket.SOCK_DGRAM)
    reader = frames(pipeline=f"udpsrc address=127.0.0.1 port={port} caps=application/x-rtp,"
                    "media=video,clock-rate=90000,encoding-name=VP8 ! rtpvp8depay ! vp8dec",
                    device=DEVICE, timeout=5)
    with subprocess.Popen(
            "gst-launch-1.0 -q videotestsrc is-live=true pattern=white ! vp8enc deadline=1 "
            f"keyframe-max-dist=5 ! rtpvp8pay ! udpsink host=127.0.0.1 port={port}".split()
            ) as camera:
        try:
            assert all(to_numpy(next(reader)).min() > 250 for _ in range(10))
        finally:
            camera.kill()
    with raises(TimeoutError, "No frame has come for 5 seconds"):
        list(reader)


def test_a_server_that_is_not_there_is_named_without_its_password():
    need_elements("rtspsrc")
    place = f"127.0.0.1:{free_port(socket.SOCK_STREAM)}/camera"
    with raises(VideoError, f"^rtsp://{place}: (?!.*secret).*connect"):
        read(f"rtsp://user:secret@{place}")
    with raises(VideoError, "No URI handler"):
        read("nothing://at.all")


def test_a_password_is_not_shown_in_the_cause():
    need_elements("souphttpsrc")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with raises(VideoError, r"^(?!.*secret)http://127.*404"):
            read(f"http://user:secret@127.0.0.1:{server.server_port}/missing.mp4")


def test_a_password_may_have_a_space():
    with raises(VideoError, r"^(?!.*secret)unknown://127.0.0.1/"):
        read("unknown://user:my secret@127.0.0.1/camera")


def test_a_slow_reader_gets_the_newest_frame():
    with frames(pipeline="videotestsrc is-live=true", device=DEVICE, newest=True) as reader:
        numbers = []
        for _ in range(3):
            numbers.append(next(reader).number)
            time.sleep(1)
    assert min(np.diff(numbers)) > 5, numbers


common.main(common.tests_in(globals()))
