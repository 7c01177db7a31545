# SPDX-License-Identifier: LGPL-2.1-or-later
"""Black, white and the grays between must keep their levels in the elements after ours.

Each test reads the bytes that come out and scales them itself, because videoconvert,
which could do that, is one of the elements under test.
"""

import functools
import re
import struct
import zlib
from pathlib import Path

from common import H264_DECODER, Skip, has_gl, launch, main, need_elements, run

WEDGE = [0, 16, 128, 240, 255]
BAR = 64
# GStreamer chooses a default colorimetry by the height alone, so narrow frames serve.
WIDTH = BAR * len(WEDGE)
ROW = bytes(level for level in WEDGE for _ in range(3 * BAR))
# GStreamer 1.22 converts to YUV with 8-bit coefficients, which costs up to 3 levels.
YUV_TOLERANCE = 3

# For the first plane: the bytes of a pixel, where its luma or its R, G and B lie, and their bits.
YUV_LAYOUTS = {"I420": (1, [0], 8), "NV12": (1, [0], 8), "Y444": (1, [0], 8),
               "YUY2": (2, [0], 8), "UYVY": (2, [1], 8), "AYUV": (4, [1], 8),
               "I420_10LE": (2, [0], 10), "Y444_10LE": (2, [0], 10)}
LAYOUTS = YUV_LAYOUTS | {"GRAY8": (1, [0], 8), "RGB": (3, [0, 1, 2], 8),
                         "RGBA": (4, [0, 1, 2], 8), "BGRx": (4, [0, 1, 2], 8)}

# The decoder for each encoder, and the range that the codec fixes whatever the caps say.
CODECS = {"vp8enc": ("vp8dec", "limited"), "x264enc": ("avdec_h264", None),
          "jpegenc": ("jpegdec", "full"), "pngenc": ("pngdec", "full"),
          "avenc_ffv1": ("avdec_ffv1", None)}

# gdppay writes the caps into the file along with the frame.
SINK = "gdppay ! filesink location=out.gdp"
GDP_HEADER_SIZE, GDP_BUFFER, GDP_CAPS = 62, 1, 2


def gray_wedge(height):
    """Writes the wedge, and returns the start of a pipeline that turns it gray."""
    Path("wedge.rgb").write_bytes(ROW * height)
    return (f"filesrc location=wedge.rgb ! rawvideoparse format=rgb width={WIDTH} "
            f"height={height} ! cudagrayscale")


def write_png(path, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    path.write_bytes(b"\x89PNG\r\n\x1a\n"
                     + chunk(b"IHDR" + struct.pack(">IIBBBBB", WIDTH, height, 8, 2, 0, 0, 0))
                     + chunk(b"IDAT" + zlib.compress((b"\0" + ROW) * height)) + chunk(b"IEND"))


def range_of(caps):
    """YUV is limited range unless its colorimetry says otherwise, and the rest is full."""
    colorimetry = caps.get("colorimetry", "")
    if ":" in colorimetry and colorimetry[0] != "0":
        return "full" if colorimetry[0] == "1" else "limited"
    return "limited" if caps["format"] in YUV_LAYOUTS or colorimetry.startswith("bt") else "full"


def read_output():
    """Returns the caps and the last frame that SINK wrote."""
    packets = {}
    with open("out.gdp", "rb") as file:
        while header := file.read(GDP_HEADER_SIZE):
            kind, size = struct.unpack_from(">HI", header, 4)
            packets[kind] = file.read(size)
    caps = dict(re.findall(r"([\w-]+)=\(\w+\)([^,\0]+)", packets[GDP_CAPS].decode()))
    return caps, packets[GDP_BUFFER]


def expect_wedge(height, codec_range=None):
    caps, data = read_output()
    assert (int(caps["width"]), int(caps["height"])) == (WIDTH, height), caps
    step, offsets, bits = LAYOUTS[caps["format"]]
    limited = (codec_range or range_of(caps)) == "limited"
    black, span = (16 << bits - 8, 219 << bits - 8) if limited else (0, (1 << bits) - 1)
    tolerance = YUV_TOLERANCE if caps["format"] in YUV_LAYOUTS else 0
    for row in (0, height // 2, height - 1):
        for offset in offsets:
            samples = [struct.unpack_from("B" if bits == 8 else "<H", data,
                                          (row * WIDTH + x) * step + offset)[0]
                       for x in range(BAR // 2, WIDTH, BAR)]
            found = [round((sample - black) * 255 / span) for sample in samples]
            assert all(abs(a - b) <= tolerance for a, b in zip(found, WEDGE)), (found, caps)
    print(f"# {found} in {caps['format']}, {caps.get('colorimetry', 'untagged')}")


def through(chain, height, codec_range=None):
    pipeline = f"{gray_wedge(height)} ! {chain} ! {SINK}"
    need_elements(*re.findall(r"! (\w+) ", pipeline))
    launch(pipeline)
    expect_wedge(height, codec_range)


def from_camera(height):
    """Cameras send limited-range YUY2, whose tags the gray partly inherits."""
    need_elements("videoconvert", "gdppay")
    row = b"".join(bytes([16 + round(level * 219 / 255), 128]) * BAR for level in WEDGE)
    Path("wedge.yuy2").write_bytes(row * height)
    launch(f"filesrc location=wedge.yuy2 blocksize={len(row) * height} ! "
           f"video/x-raw,format=YUY2,width={WIDTH},height={height},framerate=30/1,"
           f"colorimetry=bt601 ! cudagrayscale ! videoconvert ! video/x-raw,format=YUY2 ! {SINK}")
    expect_wedge(height)


def encoded(chain, height):
    decoders, codec_range = CODECS[chain.split()[-1]]
    decoder = need_elements(decoders)[0]
    # jpegdec's default transform is inexact.
    options = "idct-method=islow" if decoder == "jpegdec" else ""
    through(f"{chain} ! {decoder} {options}", height, codec_range)


def h264_420(height):
    """Without the last caps nvh264dec would choose CUDA memory, whose rows are padded."""
    decoder = need_elements(H264_DECODER)[0]
    through(f"video/x-raw,format=I420 ! x264enc ! {decoder} ! video/x-raw", height)


def encodebin(height):
    need_elements("vp8enc")
    through("encodebin profile=video/webm:video/x-vp8 ! matroskademux ! vp8dec", height, "limited")


def playbin(caps, height):
    need_elements("playbin", "pngdec", "gdppay")
    picture = Path("wedge.png").resolve()
    write_png(picture, height)
    run("gst-launch-1.0", "playbin", f"uri={picture.as_uri()}", "video-filter=cudagrayscale",
        f"video-sink=capsfilter caps={caps} ! {SINK}")
    expect_wedge(height)


def gl(formats, height):
    if not has_gl():
        raise Skip("there is no GL here")
    steps = [f"glcolorconvert ! video/x-raw(memory:GLMemory),format={name}" for name in formats]
    through(" ! ".join(["glupload", *steps, "gldownload", "video/x-raw"]), height)


def cases():
    for height in (480, 1080):
        for name in ("YUY2", "UYVY", "Y444", "I420_10LE", "BGRx"):
            yield f"videoconvert to {name}", height, through, \
                f"videoconvert ! video/x-raw,format={name}"
        yield "GRAY16_LE, videoconvert to YUY2", height, through, \
            "video/x-raw,format=GRAY16_LE ! videoconvert ! video/x-raw,format=YUY2"
        yield "a camera's YUY2, videoconvert to YUY2", height, from_camera
        for name in ("I420", "AYUV", "BGRx"):
            yield f"compositor to {name}", height, through, \
                f"compositor ! video/x-raw,format={name}"
        for name in ("I420", "YUY2", "BGRx"):
            yield f"playbin to {name}", height, playbin, f"video/x-raw,format={name}"
        for formats in (["RGBA"], ["RGBA", "NV12"]):
            yield f"GL to {' to '.join(formats)}", height, gl, formats
        yield "encodebin to VP8", height, encodebin
        yield "I420 to x264enc", height, h264_420
        for encoder in CODECS:
            for chain in (encoder, f"videoconvert ! {encoder}"):
                yield chain, height, encoded, chain
    for height, colorimetry in ((720, "bt601"), (480, "bt709"), (1080, "bt2020")):
        yield f"videoconvert to {colorimetry}", height, through, \
            f"videoconvert ! video/x-raw,format=YUY2,colorimetry={colorimetry}"


main({f"{name}, {height} lines": functools.partial(*call, height)
      for name, height, *call in cases()})
