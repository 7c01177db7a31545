# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns, alpha, enlarging, HDR and ten bits, with other programs as witnesses."""

import shutil
import subprocess
from pathlib import Path

from common import (BARS, H264_DECODER, MEDIA, decode, launch, main, need_elements, need_module,
                    tests_in)

TAGS = [f"{flip}rotate-{angle}" for flip in ("", "flip-") for angle in (0, 90, 180, 270)]


def test_every_orientation_equals_videoflip():
    need_elements("videoflip", "taginject")
    for tag in TAGS:
        launch("videotestsrc num-buffers=1 pattern=snow ! "
               "video/x-raw,format=GRAY8,width=68,height=36 ! "
               f"taginject tags=image-orientation={tag} ! tee name=both ! queue ! "
               "cudagrayscale ! filesink location=ours.raw both. ! queue ! "
               "videoflip video-direction=auto ! filesink location=theirs.raw")
        assert Path("ours.raw").read_bytes() == Path("theirs.raw").read_bytes(), tag


def test_a_turned_video_comes_out_upright():
    need_elements(H264_DECODER, "pngenc", "pngdec")
    shutil.copy(MEDIA / "phone.mp4", ".")
    launch("filesrc location=phone.mp4 ! decodebin ! cudagrayscale ! pngenc snapshot=true ! "
           "filesink location=out.png")
    expect_column(decode("out.png", 96, 192), BARS)


def test_a_phone_video_is_turned_once_whatever_lies_around_the_element():
    need_elements(H264_DECODER, "videoflip", "videoscale")
    shutil.copy(MEDIA / "phone.mp4", ".")
    for chain in ("videoscale ! cudagrayscale", "queue ! cudagrayscale",
                  "videoflip video-direction=auto ! cudagrayscale",
                  "videoflip method=clockwise ! queue ! cudagrayscale",
                  "videoflip video-direction=auto ! videoflip method=horizontal-flip ! "
                  "cudagrayscale",
                  "cudagrayscale ! cudagrayscale",
                  "cudagrayscale video-direction=90r ! cudagrayscale"):
        for size in ("", ",width=96") + (() if "videoflip" in chain else (",width=96,height=192",)):
            launch(f"filesrc location=phone.mp4 ! decodebin ! {chain} ! "
                   f"video/x-raw,format=GRAY8{size} ! filesink location=out.raw")
            expect_column(Path("out.raw").read_bytes(), BARS)


def test_a_phone_video_keeps_its_shape_where_downstream_fixes_that():
    need_elements(H264_DECODER)
    shutil.copy(MEDIA / "phone.mp4", ".")
    launch("filesrc location=phone.mp4 ! decodebin ! cudagrayscale ! cudagrayscale ! "
           "video/x-raw,format=GRAY8,width=192,height=96 ! filesink location=out.raw")
    row = Path("out.raw").read_bytes()[16:192:32]
    assert all(abs(a - b) <= 2 for a, b in zip(row, BARS, strict=True)), list(row)


def test_the_first_caps_of_a_phone_video_are_upright():
    """qtmux refuses a change of size."""
    need_elements(H264_DECODER, "qtmux")
    shutil.copy(MEDIA / "phone.mp4", ".")
    launch("filesrc location=phone.mp4 ! decodebin ! cudagrayscale ! videoconvert ! "
           "video/x-raw,format=UYVY ! qtmux ! filesink location=out.mov")
    expect_column(decode("out.mov", 96, 192), BARS)


def test_a_tag_from_behind_an_element_that_follows_tags_is_followed():
    need_elements("videoflip", "taginject")
    for first in ("cudagrayscale", "videoflip video-direction=auto"):
        launch(f"videotestsrc num-buffers=3 ! video/x-raw,width=64,height=48 ! {first} ! "
               "taginject tags=image-orientation=rotate-90 ! cudagrayscale ! "
               "video/x-raw,width=48,height=64 ! fakesink")


def test_a_source_with_two_shapes_takes_the_upright_one():
    for _ in range(10):
        launch("videotestsrc num-buffers=1 ! "
               "video/x-raw,width=18,height=32;video/x-raw,width=32,height=18 ! queue ! "
               "cudagrayscale ! video/x-raw,width=32,height=18 ! fakesink")


def test_a_still_becomes_linear_where_downstream_demands_that():
    image = need_module("PIL.Image")
    need_elements("pngdec", "jpegdec")
    for mode, name in (("RGB", "in.png"), ("L", "in.png"), ("RGB", "in.jpg"), ("L", "in.jpg")):
        image.new(mode, (16, 16), "#808080").save(name)
        assert set(decode(name, 16, 16, "GRAY8,colorimetry=1:4:1:1")) == {55}, (mode, name)


def test_flattening_is_within_one_level_of_pillow():
    image, numpy = need_module("PIL.Image"), need_module("numpy")
    need_elements("pngdec")
    noise = numpy.random.default_rng(1).integers(0, 256, (64, 96, 4), "u1")
    noise[0, :3] = [(0, 0, 0, alpha) for alpha in (255, 128, 0)]
    palette = image.fromarray(numpy.arange(64 * 96).astype("u1").reshape(64, 96))
    palette.putpalette(noise.tobytes()[:1024], "RGBA")
    for picture in (image.fromarray(noise), image.fromarray(noise).convert("LA"), palette):
        picture.save("in.png")
        white = image.new("RGBA", picture.size, "white")
        theirs = image.alpha_composite(white, image.open("in.png").convert("RGBA")).convert("L")
        ours = decode("in.png", *picture.size)
        assert list(ours[:3]) == [0, 127, 255], picture.mode
        assert max(abs(a - b) for a, b in zip(ours, theirs.tobytes())) <= 1, picture.mode


def test_enlarging_is_within_one_level_of_opencv():
    cv2, numpy = need_module("cv2"), need_module("numpy")
    for (width, height), size in (((160, 90), (224, 126)), ((32, 24), (640, 480)),
                                  ((636, 479), (640, 480)), ((4, 3), (100, 301))):
        gray = numpy.random.default_rng(1).integers(0, 256, (height, width), "u1")
        gray.tofile("in.raw")
        launch("filesrc location=in.raw ! "
               f"video/x-raw,format=GRAY8,width={width},height={height} ! "
               "cudagrayscale resize=area ! "
               f"video/x-raw,width={size[0]},height={size[1]} ! filesink location=out.raw")
        theirs = cv2.resize(gray, size, interpolation=cv2.INTER_LINEAR)
        ours = numpy.fromfile("out.raw", "u1").reshape(theirs.shape)
        assert abs(ours.astype(int) - theirs).max() <= 1, size


def expect_column(frames, bars):
    """After a turn to the right, the bars run from the top down."""
    column = list(frames[16 * 96 + 48:192 * 96:32 * 96])
    assert all(abs(a - b) <= 2 for a, b in zip(column, bars, strict=True)), column


def test_hlg_from_a_phone_is_upright_and_sdr():
    """By BT.2100, the bars are 40.9, 127.4, 6.8, 203, 0 and 25.7 nits."""
    need_elements("avdec_h265")
    shutil.copy(MEDIA / "phone-hlg.mp4", ".")
    frames = decode("phone-hlg.mp4", 96, 192)
    assert len(frames) == 2 * 96 * 192
    expect_column(frames, [124, 203, 52, 229, 0, 100])


def test_a_ten_bit_recording_keeps_its_levels():
    numpy = need_module("numpy")
    need_elements("x264enc", "avdec_h264", "matroskamux")
    numpy.tile(numpy.arange(1024, dtype="<u2"), 16).tofile("ramp.raw")
    launch("filesrc location=ramp.raw ! "
           "video/x-raw,format=GRAY16_LE,width=1024,height=16,framerate=1/1 ! "
           "cudagrayscale input-bits=10 ! x264enc pass=quant quantizer=1 ! "
           "video/x-h264,profile=high-10 ! matroskamux ! filesink location=ramp.mkv")
    subprocess.run("gst-launch-1.0 -q filesrc location=ramp.mkv ! matroskademux ! avdec_h264 ! "
                   "video/x-raw,format=I420_10LE ! filesink location=out.raw".split(), check=True)
    levels = numpy.unique(numpy.fromfile("out.raw", "<u2")[:1024 * 16])
    assert list(levels) == list(range(64, 941)), len(levels)


main(tests_in(globals()))
