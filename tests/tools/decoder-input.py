# SPDX-License-Identifier: LGPL-2.1-or-later
"""What only a decoder's input says: the range of a byte stream, and a JPEG's orientation."""

import functools
import re
import shutil
import struct
import subprocess
from pathlib import Path

from common import BACKEND, BARS, MEDIA, main, need_elements, negotiated
from wedges import HEIGHT, TO_FILE, WEDGE, WIDTH, expect, nvidia, play, preferring

# Behind a queue the element runs on another thread. In the last way, the decoder does not even wait
# for it to answer a query.
WAYS = {"directly": "", "behind a queue": "queue !",
        "out of reach": "identity drop-allocation=true ! queue ! videoconvert ! queue !"}
PARSERS = {"h264": "h264parse", "hevc": "h265parse"}


def remux(codec, range_, muxer, path):
    need_elements("qtdemux", PARSERS[codec], muxer)
    shutil.copy(MEDIA / f"wedge-{codec}-{range_}.mp4", "in.mp4")
    subprocess.run(f"gst-launch-1.0 -q filesrc location=in.mp4 ! qtdemux ! {PARSERS[codec]} ! "
                   f"video/x-{PARSERS[codec][:4]},stream-format=byte-stream ! {muxer} ! "
                   f"filesink location={path}".split(), check=True, timeout=60)


def write_transport_stream(codec, range_):
    """tsdemux finds no program in a file of a few packets, so empty ones follow them."""
    remux(codec, range_, "mpegtsmux", "in.ts")
    with open("in.ts", "ab") as file:
        file.write(b"\x47\x1f\xff\x10".ljust(188, b"\xff") * 50)


def expect_wedges(count):
    frames = Path("out.raw").read_bytes()
    assert len(frames) == count * WIDTH * HEIGHT, len(frames) / (WIDTH * HEIGHT)
    for start in range(0, len(frames), WIDTH * HEIGHT):
        Path("out.raw").write_bytes(frames[start:])
        expect(WEDGE, 1)


def transport_stream(codec, range_, decoder, way, is_plugged):
    write_transport_stream(codec, range_)
    chain = "decodebin" if is_plugged else f"tsdemux ! {PARSERS[codec]} ! {decoder}"
    play(f"filesrc location=in.ts ! {chain} ! {way} cudagrayscale ! {TO_FILE}", preferring(decoder))
    expect_wedges(2)


def over_rtp(codec, decoder):
    """RTSP delivers these packets."""
    write_transport_stream(codec, "full")
    parser, rtp = PARSERS[codec], f"rtp{PARSERS[codec][:4]}"
    play(f"filesrc location=in.ts ! tsdemux ! {parser} ! {rtp}pay ! {rtp}depay ! "
         f"video/x-{parser[:4]},stream-format=byte-stream ! {parser} ! {decoder} ! "
         f"cudagrayscale ! {TO_FILE}")
    expect_wedges(2)


def range_changes(decoder):
    """The slow element lets the decoder run ahead, so each range must travel with its frames."""
    for range_ in ("full", "limited"):
        remux("h264", range_, "identity", range_)
    Path("in.h264").write_bytes(b"".join(
        Path(range_).read_bytes() for range_ in ("full", "limited", "full")))
    play(f"filesrc location=in.h264 ! h264parse ! {decoder} ! queue ! identity sleep-time=10000 ! "
         f"cudagrayscale ! {TO_FILE}")
    expect_wedges(6)


def photo(orientation, order="<"):
    """The sample bars, with EXIF that has another entry ahead of the orientation."""
    tiff = (b"II" if order == "<" else b"MM") + struct.pack(
        f"{order}HIHHHIIHHIHHI", 42, 8, 2, 0x100, 4, 1, 192, 0x112, 3, 1, orientation, 0, 0)
    jpeg = (MEDIA / "colour.jpg").read_bytes()
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(tiff) + 8) + b"Exif\0\0" + tiff + jpeg[2:]


def expect_bars(*orientations):
    """Each frame in out.raw must show the bars as a viewer does for its EXIF orientation."""
    frames = Path("out.raw").read_bytes()
    assert len(frames) == len(orientations) * 192 * 96, len(frames)
    for number, orientation in enumerate(orientations):
        step = 96 if orientation > 4 else 1
        found = frames[number * 192 * 96:][16 * step:192 * step:32 * step]
        bars = BARS[::-1] if orientation in (2, 3, 7, 8) else BARS
        assert all(abs(a - b) <= 3 for a, b in zip(found, bars, strict=True)), (number, list(found))


def shows(jpeg, chain, orientation, *settings):
    Path("in.jpg").write_bytes(jpeg)
    play(f"filesrc location=in.jpg ! {chain} ! {TO_FILE}", *settings)
    expect_bars(orientation)
    assert f"width=(int){96 if orientation > 4 else 192}" in negotiated()[1], negotiated()


def equals_videoflip(orientation, method):
    """The bars are the same in each row, so a mark shows a mirror from top to bottom."""
    Path("in.jpg").write_bytes(photo(orientation, "<>"[orientation % 2]))
    frames = []
    for chain in ("cudagrayscale", f"videoflip video-direction={method} ! "
                  "cudagrayscale video-direction=identity"):
        play(f"filesrc location=in.jpg ! jpegdec ! simplevideomark ! {chain} ! {TO_FILE}")
        frames.append(Path("out.raw").read_bytes())
    assert frames[0] == frames[1]


def series_of_photos(way):
    orientations = (6, 1, 3, 8, 8, 1)
    for number, orientation in enumerate(orientations):
        plain = (MEDIA / "colour.jpg").read_bytes()
        Path(f"{number}.jpg").write_bytes(photo(orientation) if number < 5 else plain)
    play(f"multifilesrc location=%d.jpg caps=image/jpeg,framerate=1/1 ! jpegdec ! {way} "
         f"cudagrayscale ! {TO_FILE}")
    expect_bars(*orientations)


def damaged_exif():
    """The directory's offset, its count of entries and the value each lie out of bounds."""
    for at, damage, orientation in ((16, b"\xff" * 4, 1), (20, b"\xff\xff", 6), (42, b"\x09", 1)):
        jpeg = photo(6)
        shows(jpeg[:at] + damage + jpeg[at + len(damage):], "jpegdec ! cudagrayscale", orientation)


def cases():
    decoders = {"h264": ("openh264dec", "avdec_h264", *nvidia("nvh264dec")),
                "hevc": ("libde265dec", *nvidia("nvh265dec"))}
    for codec, names in decoders.items():
        for decoder in names:
            # A GPU is slow to start, so its decoders take only the hardest way.
            for how, way in list(WAYS.items())[-1 if decoder.startswith("nv") else 0:]:
                yield f"{decoder} {how}", transport_stream, codec, "full", decoder, way, False
                yield f"{decoder} in decodebin {how}", transport_stream, codec, "full", decoder, \
                    way, True
            yield f"not {decoder} with limited range", transport_stream, codec, "limited", \
                decoder, "", False
            yield f"{decoder} over RTP", over_rtp, codec, decoder
    # avdec_h264 itself keeps the label of the first range.
    for decoder in ("openh264dec", *nvidia("nvh264dec")):
        yield f"{decoder} as the range changes", range_changes, decoder

    gray = "cudagrayscale"
    for how, way in WAYS.items():
        for chain in ("decodebin", "jpegdec", "jpegparse ! jpegdec"):
            yield f"a photo from {chain} {how}", shows, photo(6), f"{chain} ! {way} {gray}", 6
        yield f"a series of photos {how}", series_of_photos, way
    for decoder in ("avdec_mjpeg", *nvidia("nvjpegdec")):
        yield f"a photo from {decoder}", shows, photo(6), \
            f"image/jpeg,parsed=true,width=192,height=96,framerate=1/1 ! {decoder} ! {gray}", 6
    for orientation, method in enumerate(("identity", "horiz", "180", "vert", "ul-lr", "90r",
                                          "ur-ll", "90l"), 1):
        yield f"orientation {orientation}", equals_videoflip, orientation, method
    for chain in (f"videoflip method=clockwise ! {gray}", f"{gray} ! {gray}",
                  f"videoflip video-direction=auto ! {gray}",
                  f"{gray} ! video/x-raw,width=96,height=192 ! identity"):
        yield f"a photo is turned once by {chain}", shows, photo(6), f"jpegdec ! {chain}", 6
    for chain in (f"{gray} video-direction=identity",
                  f"{gray} ! video/x-raw,width=192,height=96 ! identity"):
        yield f"a photo is not turned by {chain}", shows, photo(6), f"jpegdec ! {chain}", 1
    yield "damaged EXIF", damaged_exif


# Of the back ends, only NVIDIA's decoders could make a difference here.
main({name: functools.partial(*call) for name, *call in cases()
      if BACKEND == "cpu" or re.search(r"\bnv", name)})
