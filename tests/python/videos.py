# SPDX-License-Identifier: LGPL-2.1-or-later
"""frames gives the frames and the times that FFmpeg's program does, on every device."""

import functools
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

import clips
import common
from common import BACKEND, MEDIA
from cudagrayscale import Frame, VideoError, _native, convert, frames
from support import DEVICE, expect_same, raises, read, read_frames, to_numpy

# The program's times repeat or fall in these, or depend on its version.
OWN_TIMES = ("joined.ts", "long-gap.ts", "two-sizes.ts", "then-monochrome.ts", "bare.h264",
             "no-order-times.mp4", "h264.avi", "times-out-of-order.mp4", "two-sizes-hevc.ts")


def expect_the_reference(name):
    expected, times = clips.reference(name)
    if name == "then-monochrome.ts":  # FFmpeg 8 gives the last two the range of what follows.
        expected[:48] = clips.reference("plain.ts")[0]
    found = read_frames(clips.path(name), transfer="keep")
    assert [frame.shape for frame in found] == [each.shape for each in expected], len(found)
    for frame, each in zip(found, expected):
        assert abs(to_numpy(frame).astype(int) - each).max() <= 1, frame
    own = np.array([frame.time for frame in found])
    assert own[0] >= 0 and (np.diff(own) > 0).all(), own
    assert name in OWN_TIMES or np.allclose(own, times, atol=1e-3), (own, times)
    for keywords in [{}, {"weights": "bt709", "dtype": "float32", "size": (40, 50), "every": 5}]:
        if DEVICE != "cpu":
            expect_same(read_frames(clips.path(name), **keywords),
                        frames(clips.path(name), **keywords))


def test_joined_recordings_go_on_in_time():
    for name in "joined.ts", "long-gap.ts":
        times = [frame.time for frame in read_frames(clips.path(name))]
        assert np.allclose(times, np.arange(96) / 10), (name, times)


def test_every_takes_the_same_frames():
    for name in clips.RECIPES:
        whole = read_frames(clips.path(name))
        for every in 2, 7, 30:
            expect_same(read_frames(clips.path(name), every=every), whole[::every], name)


def test_every_display_matrix():
    plain = read(clips.path("plain.mp4"))[9]
    for matrix, expected in {
            (1, 0, 0, 1): plain, (-1, 0, 0, 1): plain[:, ::-1], (1, 0, 0, -1): plain[::-1],
            (-1, 0, 0, -1): np.rot90(plain, 2), (0, 1, -1, 0): np.rot90(plain, -1),
            (0, -1, 1, 0): np.rot90(plain), (0, 1, 1, 0): plain.T,
            (0, -1, -1, 0): np.rot90(plain, 2).T}.items():
        Path("turned.mp4").write_bytes(clips.with_matrix("plain.mp4", *matrix))
        assert np.array_equal(read("turned.mp4")[9], expected), matrix
    assert np.array_equal(read("turned.mp4", video_direction="identity")[9], plain)


def test_an_interlaced_frame_is_resized_as_one_picture():
    whole, halved = (read(clips.path("interlaced.mp4"), dtype="float32", **keywords)[20]
                     for keywords in ({}, {"size": (72, 128)}))
    assert abs(whole.reshape(72, 2, 128, 2).mean((1, 3)) - halved).max() < 1e-4


def test_borders_follow_the_shape_of_pixels():
    boxed = read(clips.path("wide-pixels.mp4"), size=(64, 64), add_borders=True, offset=0.5)[0]
    assert (boxed[:, 9] > 127.5 + 9).sum() == 18


def test_the_alpha_of_webm_is_flattened():
    assert [gray.min() >= 254 for gray in read(clips.path("alpha.webm"))] == [True] * 3


def test_hdr_has_the_bytes_of_the_element():
    """The element is told by caps what the file says."""
    for name, caps in (("hlg.mp4", "bt2100-hlg"),
                       ("hevc-pq.mp4", "bt2100-pq,content-light-level=(string)4000:400")):
        raw = clips.path(f"{name}.yuv", f"-i @{name}")
        Path("in.raw").write_bytes(raw.read_bytes())
        expected = read(pipeline="filesrc location=in.raw ! video/x-raw,format=I420_10LE,width=256,"
                        f"height=144,colorimetry={caps}", dtype="uint16")
        assert np.array_equal(read(clips.path(name), dtype="uint16"), expected), name


def test_every_pixel_format():
    """No container holds them all, so their bytes go straight to the renderer. The reference goes
    through RGB, and rounds twice on the way."""
    files, wrong = clips.pixel_formats(), []
    for name in files:
        # FFmpeg 8.1 reads these as little-endian.
        twin = re.sub("^([rgb]{3}(444|5.5))be", r"\1le", name)
        raw, rgb = files[twin]
        data = raw.read_bytes() if twin == name else np.fromfile(raw, "u2").byteswap().tobytes()
        expected = convert(np.fromfile(rgb, "uint8").reshape(22, 38, 3)).astype(int)
        if name.startswith("grayf32"):  # FFmpeg 5.1 takes it for limited range.
            expected = np.fromfile(raw, "<f4" if "le" in name else ">f4").reshape(22, 38) * 255
        for weights in "auto", "bt601":
            gray = _native.render_picture(Frame, data, name, (38, 22),
                                          ({"weights": weights}, "uint8", (0, 0), -1))._place(0)
            if abs(np.asarray(gray) - expected).max() > 2:
                wrong.append((name, weights, abs(np.asarray(gray) - expected).max()))
    assert len(files) > 150 and not wrong, wrong


def test_a_file_in_a_list_is_as_it_is_alone():
    """Nothing that a reused decoder has learnt of one file may touch the next."""
    paths = [*map(clips.path, clips.RECIPES),
             *(path for path in sorted(MEDIA.glob("*.*")) if path.suffix != ".gz")]
    keywords = {"dtype": "uint16", "size": (24, 48), "weights": "bt709", "add_borders": True}
    alone = {path: [np.asarray(frame) for frame in frames(path, **keywords)] for path in paths}
    paths += [*map(clips.path, ("plain.mp4", "lossless.mp4", "turned.mp4", "plain.mp4")),
              *random.Random(1).choices(paths, k=40)]
    listed = [[] for _ in paths]
    for frame in read_frames(paths, **keywords):
        listed[frame.source].append(to_numpy(frame))
    for index, (path, found) in enumerate(zip(paths, listed)):
        assert np.array_equal(found, alone[path]), f"{path.name} after {paths[index - 1].name}"


def test_cover_art_is_no_video():
    with raises(VideoError, "cover.mp3: It has no video"):
        read(clips.path("cover.mp3"))


def test_ffmpeg_prints_nothing():
    data = bytearray(clips.path("phone-size.mp4").read_bytes())
    data[9000:-9000:500] = bytes(len(data[9000:-9000:500]))
    Path("damaged.mp4").write_bytes(data)
    Path("text.mp4").write_text("This is no video.\n" * 100)
    names = ["damaged.mp4", "text.mp4", str(clips.path("before-key-frame.mkv"))]
    result = subprocess.run(
        [sys.executable, "-Wignore", "-c", "import cudagrayscale as c; "
         f"list(c.frames({names}, tolerant=True, n_threads=4, device={DEVICE!r}))"],
        capture_output=True, check=True)
    assert result.stdout + result.stderr == b"", result.stderr


def nvdec_is_used_where_it_is_exact_and_is_kept():
    def starts(name):
        before = _native.force_nvdec(True)
        read([clips.path(name)] * 5)
        return _native.force_nvdec(True) - before

    assert [starts(name) for name in ("phone-size.mp4", "hlg.mp4", "phone-size.mp4")] == [1, 1, 0]
    assert [starts(name) for name in ("monochrome.mp4", "mjpeg.avi", "lossless.mp4")] == [0] * 3
    before = _native.force_nvdec(False)
    read([clips.path("larger.ts")] * 5)
    assert _native.force_nvdec(True) == before, "a short clip has waited for NVDEC to start"


_native.force_nvdec(True)
FIRST = [nvdec_is_used_where_it_is_exact_and_is_kept] if BACKEND == "cuda" else []
common.main({test.__name__: test for test in FIRST}
            | {name: functools.partial(expect_the_reference, name) for name in clips.RECIPES}
            | common.tests_in(globals()))
