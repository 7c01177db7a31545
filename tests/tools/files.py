# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files from other tools in, encoders out, and OpenCV as a witness."""

import functools
import gzip
import re
import shutil
from pathlib import Path

from common import (BACKEND, BARS, H264_DECODER, MEDIA, gstreamer_version, launch, main,
                    need_elements, need_module, negotiated, run)

WIDTH, HEIGHT = 192, 96

# The decoder that a file needs, its frames, and how far its codec may stray.
FILES = {
    "rgb.png": ("pngdec", 1, 0),
    "alpha.png": ("pngdec", 1, 0),
    "palette.png": ("pngdec", 1, 0),
    "gray16.png": ("pngdec", 1, 0),
    "colour.jpg": ("jpegdec", 1, 1),
    "gray.jpg": ("jpegdec", 1, 1),
    "vp8.webm": ("vp8dec", 5, 1),
    "h264.mp4": (H264_DECODER, 5, 1),
}


# The decoders that a file needs, the format that must reach the element, its frames and size.
DEEP_FILES = {
    "prores422.mov": ("avdec_prores", "I422_10LE", 1, WIDTH, HEIGHT),
    "prores4444.mov": ("avdec_prores", "A444_1[02]LE", 1, WIDTH, HEIGHT),
    "dnxhr.mxf.gz": ("avdec_dnxhd", "I422_10LE", 1, 384, 128),
    "h264-422-10.mp4": ("avdec_h264", "I422_10LE", 2, WIDTH, HEIGHT),
    "h264-444-10.mp4": ("avdec_h264", "Y444_10LE", 2, WIDTH, HEIGHT),
    "hevc-422-10.mp4": ("avdec_h265", "I422_10LE", 2, WIDTH, HEIGHT),
    "hevc-444-10.mp4": ("avdec_h265", "Y444_10LE|Y444_16LE", 2, WIDTH, HEIGHT),
    "hevc-420-12.mp4": ("avdec_h265", "I420_12LE|P01[26]_LE", 2, WIDTH, HEIGHT),
    "ffv1-rgb-10.mkv": ("avdec_ffv1", "GBR_10LE", 2, WIDTH, HEIGHT),
    "ntsc-dv.avi.gz": ("avdec_dvvideo", "Y41B", 1, 720, 480),
    "vp8-alpha.webm": ("vp8alphadecodebin vp8dec", "A420|AV12", 2, WIDTH, HEIGHT),
    "v210.mov.gz": ("qtdemux", "v210", 1, WIDTH, HEIGHT),
}

# The decoder for each encoder.
ENCODERS = {"vp8enc": "vp8dec", "x264enc": H264_DECODER}


def expect_bars(path, frames, tolerance, width=WIDTH, height=HEIGHT):
    data = Path(path).read_bytes()
    assert len(data) == frames * width * height, len(data)
    for row in range(0, len(data), width):
        found = list(data[row + width // 12:row + width:width // 6])
        assert all(abs(a - b) <= tolerance for a, b in zip(found, BARS)), found


def to_gray(name):
    launch(f"filesrc location={name} ! decodebin ! cudagrayscale ! "
           "video/x-raw,format=GRAY8 ! filesink location=out.raw")


def decodes_directly(name):
    decoders, formats, frames, width, height = DEEP_FILES[name]
    need_elements(*decoders.split())
    data = (MEDIA / name).read_bytes()
    Path("in").write_bytes(gzip.decompress(data) if name.endswith(".gz") else data)
    to_gray("in")
    sink_caps, _ = negotiated()
    assert re.search(rf"format=\(string\)({formats}),", sink_caps), sink_caps
    if name == "vp8-alpha.webm" and Path("out.raw").stat().st_size == width * height:
        # Since 1.26 the alpha decoder often loses its last frame, whatever element follows.
        frames = 1 if gstreamer_version() >= (1, 26) else frames
    expect_bars("out.raw", frames, 1, width, height)


def decodes(name):
    decoder, frames, tolerance = FILES[name]
    need_elements(decoder)
    shutil.copy(MEDIA / name, ".")
    to_gray(name)
    expect_bars("out.raw", frames, tolerance)


def encodes(encoder):
    need_elements(encoder, ENCODERS[encoder], "pngdec", "matroskamux")
    shutil.copy(MEDIA / "rgb.png", ".")
    launch("filesrc location=rgb.png ! pngdec ! imagefreeze num-buffers=3 ! cudagrayscale ! "
           f"{encoder} ! matroskamux ! filesink location=gray.mkv")
    to_gray("gray.mkv")
    expect_bars("out.raw", 3, 2)


def records_a_raw_file_that_is_cut_short():
    need_elements("x264enc", "mp4mux", H264_DECODER)
    row = b"".join(bytes([gray]) * (WIDTH // 6) for gray in BARS)
    Path("in.raw").write_bytes(row * HEIGHT * 10 + bytes(1000))
    said = launch(f"filesrc location=in.raw ! video/x-raw,format=GRAY8,width={WIDTH},"
                  f"height={HEIGHT},framerate=25/1 ! cudagrayscale ! x264enc ! mp4mux ! "
                  "filesink location=gray.mp4")
    assert re.search("WARNING.* 1000 bytes are left over", said), said
    to_gray("gray.mp4")
    expect_bars("out.raw", 10, 2)


def sources_take_the_pool():
    for chain in ("video/x-raw,format=NV16 ! videoconvert", "jpegenc ! jpegdec",
                  "pngenc ! pngdec", "vp8enc ! vp8dec"):
        need_elements(chain.split()[-1])
        launch(f"videotestsrc num-buffers=3 ! {chain} ! cudagrayscale ! fakesink")
        assert run.staged == 0, chain


def resizes_like_opencv():
    """OpenCV rounds its gray first, and we do not."""
    cv2, numpy = need_module("cv2"), need_module("numpy")
    for (width, height), size in (((160, 210), (84, 84)), ((1920, 1080), (224, 224)),
                                  ((1920, 1080), (640, 360)), ((644, 481), (640, 480))):
        rgb = numpy.random.default_rng(1).integers(0, 256, (height, width, 3), "u1")
        rgb.tofile("in.rgb")
        launch("filesrc location=in.rgb ! "
               f"video/x-raw,format=RGB,width={width},height={height} ! "
               "cudagrayscale weights=opencv resize=area ! "
               f"video/x-raw,width={size[0]},height={size[1]} ! filesink location=out.raw")
        theirs = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size,
                            interpolation=cv2.INTER_AREA)
        ours = numpy.fromfile("out.raw", "u1").reshape(theirs.shape)
        assert abs(ours.astype(int) - theirs).max() <= 1, size


def equals_opencv():
    cv2, numpy = need_module("cv2"), need_module("numpy")
    colours = numpy.arange(1 << 24, dtype="<u4").view("u1").reshape(4096, 4096, 4)[..., :3].copy()
    colours.tofile("all.rgb")
    launch("filesrc location=all.rgb ! "
           "video/x-raw,format=RGB,width=4096,height=4096 ! cudagrayscale weights=opencv ! "
           "filesink location=out.raw")
    assert Path("out.raw").read_bytes() == cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).tobytes()


main({name: functools.partial(decodes, name) for name in FILES}
     | {name: functools.partial(decodes_directly, name) for name in DEEP_FILES}
     | {name: functools.partial(encodes, name) for name in ENCODERS}
     | {"a raw file that is cut short is recorded": records_a_raw_file_that_is_cut_short,
        "weights=opencv equals cvtColor": equals_opencv,
        "resize=area is within 1 of INTER_AREA": resizes_like_opencv}
     | ({"sources take the pool": sources_take_the_pool} if BACKEND == "cuda" else {}))
