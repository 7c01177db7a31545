# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each row of the tables in gst/neighbours/ with its real element, and with others that look
like it. No case sets a property unless that is its subject."""

import functools
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from common import BACKEND, BARS, MEDIA, main, need_elements, negotiated, run
from wedges import (HEIGHT, LEVELS, MOCKS, STRETCHED, TO_FILE, WEDGE, WIDTH, decode, elements_of,
                    encode, expect, expect_output, frame_of, nvidia, play, play_v4l2, preferring,
                    row_of)

# What lies between the neighbour and the element.
WAYS = {"directly": "", "behind a queue": "queue !", "behind videoconvert": "videoconvert !"}


# Cameras

def v4l2(fourcc, chain, levels):
    format_ = {"GREY": "GRAY8", "Y16 ": "GRAY16_LE", "YUYV": "YUY2"}[fourcc]
    play_v4l2(fourcc, frame_of(format_), chain)
    expect(levels)


def v4l2_padding(chain, levels):
    """The fourth byte is 0, and GStreamer 1.22 prefers the format that calls it alpha."""
    play_v4l2("YUYVXR24AR24", frame_of("BGRx"), chain)
    expect(levels, 1)


def v4l2_jpeg(decoder):
    play_v4l2("MJPG", (MEDIA / "wedge-full.jpg").read_bytes(), f"{decoder} ! cudagrayscale")
    expect(WEDGE, 1)


# The Fake camera can send a frame of ours only if its rows need padding.
FAKE_WIDTH, FAKE_HEIGHT = 65, 48


def play_aravis(frame, format_, chain):
    need_elements("aravissrc")
    Path("frame.raw").write_bytes(frame)
    run(sys.executable, Path(__file__).with_name("fake_camera.py"),
        f"aravissrc num-buffers=1 ! {chain} ! {TO_FILE}",
        FAKE_WIDTH, FAKE_HEIGHT, "frame.raw", format_)


def aravis(format_, chain, levels):
    """fake_camera.py gives the element the name "source"."""
    play_aravis(frame_of(format_, LEVELS, FAKE_WIDTH, FAKE_HEIGHT), "YUV422Packed", chain)
    expect(levels, width=FAKE_WIDTH)


def aravis_depth(way):
    row = struct.pack(f"<{FAKE_WIDTH}H", *row_of([0, 257, 2056, 3854, 4095], FAKE_WIDTH))
    play_aravis(row * FAKE_HEIGHT, "Mono12",
                f"video/x-raw,format=GRAY16_LE,depth=12 ! {way} cudagrayscale")
    expect(WEDGE, width=FAKE_WIDTH)
    assert not re.search(r"\b(depth|bpp)=", negotiated()[1]), negotiated()


def from_file(source, caps, chain, levels):
    """The source is filesrc, or a stand-in for a camera."""
    frame = frame_of(caps.split(",")[0])
    Path("frame.raw").write_bytes(frame)
    need_elements(*elements_of(chain.replace("cudagrayscale", "identity")))
    if source == "filesrc":
        source += f" location=frame.raw blocksize={len(frame)}"
    run("gst-launch-1.0", f"--gst-plugin-load={MOCKS / 'libgstmocksources.so'}",
        *(f"{source} num-buffers=1 ! video/x-raw,format={caps},"
          f"width={WIDTH},height={HEIGHT},framerate=30/1 ! {chain} ! {TO_FILE}").split())
    expect(levels)


def limited_test_pattern(caps):
    play(f"videotestsrc num-buffers=1 pattern=white ! video/x-raw,format={caps},width={WIDTH} ! "
         f"cudagrayscale ! {TO_FILE}")
    expect([255])


def camera_cases():
    gray = "cudagrayscale"
    for how, way in WAYS.items():
        for fourcc in ("GREY", "Y16 "):
            yield f"v4l2src {fourcc.strip()} {how}", v4l2, fourcc, f"{way} {gray}", LEVELS
        yield f"aravissrc YUV {how}", aravis, "UYVY", f"{way} {gray}", LEVELS
        yield f"aravissrc depth=12 {how}", aravis_depth, way
        for source in ("pylonsrc", "vmbsrc"):
            yield f"{source} {how}", from_file, source, "UYVY", f"{way} {gray}", LEVELS
    yield "v4l2src behind a tee, a flip and a bin", v4l2, "GREY", \
        f"tee ! videoflip method=vertical-flip ! queue name=q ( q. ! {gray} name=g ) g.", \
        LEVELS
    yield "v4l2src Y16 made GRAY8", v4l2, "Y16 ", \
        f"videoconvert dither=none ! video/x-raw,format=GRAY8 ! {gray}", LEVELS
    for how, way in WAYS.items():
        yield f"v4l2src's alpha {how}", v4l2_padding, f"video/x-raw,format=BGRA ! {way} {gray}", \
            LEVELS
    yield "v4l2src offers alpha", v4l2_padding, gray, LEVELS
    yield "v4l2src's alpha made AYUV", v4l2_padding, \
        f"video/x-raw,format=BGRA ! videoconvert ! video/x-raw,format=AYUV ! {gray}", LEVELS
    yield "not alpha that is added to v4l2src", v4l2_padding, \
        f"video/x-raw,format=BGRx ! alpha alpha=0 ! video/x-raw,format=BGRA ! {gray}", [255] * 5
    yield "input-range wins over v4l2src", v4l2, "GREY", f"{gray} input-range=limited", STRETCHED
    yield "input-range wins over pylonsrc", from_file, "pylonsrc", "UYVY", \
        f"{gray} input-range=limited", STRETCHED
    yield "not v4l2src's YUV", v4l2, "YUYV", gray, STRETCHED
    yield "not v4l2src's YUV made gray", v4l2, "YUYV", \
        f"videoconvert ! video/x-raw,format=GRAY8,colorimetry=2:4:7:1 ! {gray}", STRETCHED
    yield "not v4l2src behind capssetter", v4l2, "GREY", \
        f"capssetter caps=video/x-raw,colorimetry=bt709 ! {gray}", STRETCHED
    yield "not aravissrc's Mono8", aravis, "GRAY8", f"video/x-raw,format=GRAY8 ! {gray}", LEVELS
    yield "not pylonsrc's tagged YUV", from_file, "pylonsrc", "UYVY,colorimetry=bt601", gray, \
        STRETCHED
    yield "pylonsrc in another format", from_file, "pylonsrc", "UYVY", \
        f"videoconvert ! video/x-raw,format=YUY2 ! {gray}", LEVELS
    yield "not pylonsrc behind capssetter", from_file, "pylonsrc", "UYVY", \
        f"capssetter caps=video/x-raw,colorimetry=bt601 ! {gray}", STRETCHED
    for source in ("filesrc", "othersrc"):
        for caps in ("UYVY", "GRAY8,colorimetry=2:4:7:1"):
            yield f"not {source}'s {caps}", from_file, source, caps, gray, STRETCHED
    yield "not videotestsrc", limited_test_pattern, "UYVY"


# Decoders

def play_file(name, decoder, way, rest="cudagrayscale"):
    """The way None lets decodebin find the decoder."""
    shutil.copy(MEDIA / name, ".")
    if name.endswith(".jpg"):
        # These are the caps of a camera's frame, which has no colorimetry.
        width, height = (192, 592) if name == "tall.jpg" else (WIDTH, HEIGHT)
        parser = f"image/jpeg,parsed=true,width={width},height={height},framerate=1/1 !"
    elif name.endswith(".mp4"):
        parser = f"qtdemux ! {'h264parse' if 'h264' in name else 'h265parse'} !"
    else:
        parser = "matroskademux ! av1parse !" if name.endswith(".mkv") else "typefind !"
    chain = "decodebin !" if way is None else f"{parser} {decoder} ! {way}"
    play(f"filesrc location={name} ! {chain} {rest} ! {TO_FILE}", preferring(decoder))


def decodes(name, decoder, way):
    play_file(name, decoder, way)
    if name.startswith("wedge"):
        expect(WEDGE, 1)
    else:
        expect(BARS, 1, 192)


def tall_jpeg(decoder):
    """Other weights than the luma's need the matrix."""
    play_file("tall.jpg", decoder, "", "cudagrayscale weights=bt709")
    expect([54, 182, 18, 255, 0, 128], 2, 192)


def after_decoder(name, decoder, rest, levels):
    play_file(name, decoder, "", rest)
    expect(levels, 1)


def deep_png(name, way):
    need_elements("pngdec")
    about = subprocess.check_output(["gst-inspect-1.0", "pngdec"], text=True)
    if tuple(map(int, re.search(r"Version +(\d+)\.(\d+)\.(\d+)", about).groups())) >= (1, 22, 4):
        decodes(name, "pngdec", way)
        return
    shutil.copy(MEDIA / name, ".")
    chain = "decodebin !" if way is None else f"pngdec ! {way}"
    pipeline = f"filesrc location={name} ! {chain} cudagrayscale ! {TO_FILE}"
    with subprocess.Popen(["gst-launch-1.0", *pipeline.split()], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as process:
        error = next((line for line in process.stderr if line.startswith("ERROR")), "")
        # gst-launch-1.0 never ends if an error comes before its main loop runs.
        process.kill()
    found = list(Path("out.raw").read_bytes()[16:192:32])
    assert "pngdec before 1.22.4" in error and not found, (error, found)


def decoder_cases():
    h26x = {"h264": ("avdec_h264", "openh264dec", *nvidia("nvh264dec")),
            "hevc": ("avdec_h265", "libde265dec", *nvidia("nvh265dec"))}
    jpeg = ("jpegdec", *nvidia("nvjpegdec"))
    for how, way in (WAYS | {"in decodebin": None}).items():
        for codec, decoders in h26x.items():
            for decoder in decoders:
                yield f"{decoder} {how}", decodes, f"wedge-{codec}-full.mp4", decoder, way
        for decoder in jpeg:
            yield f"{decoder} {how}", decodes, "wedge-full.jpg", decoder, way
        yield f"av1dec {how}", decodes, "av1-rgb.mkv", "av1dec", way
        yield f"pngdec {how}", deep_png, "rgb16.png", way
    for codec, decoders in h26x.items():
        name = f"wedge-{codec}-full.mp4"
        for decoder in decoders:
            yield f"{decoder}, fully tagged", decodes, f"wedge-{codec}-full-tagged.mp4", decoder, ""
            yield f"not {decoder} with limited range", decodes, f"wedge-{codec}-limited.mp4", \
                decoder, ""
            yield f"input-range wins over {decoder}", after_decoder, name, decoder, \
                "cudagrayscale input-range=limited", [0, 0, 130, 255, 255]
            format_ = "NV12" if decoder.startswith("nv") else "I420"
            yield f"{decoder} is corrected once", after_decoder, name, decoder, \
                f"cudagrayscale ! video/x-raw,format={format_} ! cudagrayscale", WEDGE
    for decoder in (*jpeg, "avdec_mjpeg"):
        yield f"{decoder} above 576 lines", tall_jpeg, decoder
    for decoder in ("jpegdec", "avdec_mjpeg"):
        yield f"{decoder} after v4l2src", v4l2_jpeg, decoder
    for name in ("wedge-full.jpg", "wedge-limited.jpg"):
        yield f"not avdec_mjpeg with {name}", decodes, name, "avdec_mjpeg", ""
    yield "not av1dec's YUV", decodes, "av1-444.mkv", "av1dec", ""
    yield "pngdec with alpha", deep_png, "rgba16.png", ""
    yield "not pngdec's 8 bits", decodes, "rgb.png", "pngdec", ""
    yield "not gdkpixbufdec", decodes, "rgb16.png", "gdkpixbufdec", ""


# Encoders

def encoder_chain(encoder, way, media):
    """The way None lets encodebin find the encoder."""
    return f"encodebin profile={media}" if way is None else f"{way} {encoder}"


def expect_cuda_memory(encoder, way):
    if encoder.startswith("nv") and way in ("", "queue !"):
        assert "memory:CUDAMemory" in negotiated()[1], negotiated()


def to_jpeg(encoder, caps, way, levels=WEDGE, width=WIDTH):
    encode(caps + encoder_chain(encoder, way, "image/jpeg"), preferring(encoder), width=width)
    decode("jpegdec idct-method=islow")
    expect(levels, 1)
    expect_cuda_memory(encoder, way)


def to_rtp():
    encode("jpegenc ! queue ! identity ! rtpjpegpay ! rtpjpegdepay")
    decode("jpegdec idct-method=islow")
    expect(WEDGE, 1)


def to_h26x(encoder, way):
    codec = "h265" if "265" in encoder else "h264"
    decoder = need_elements(f"avdec_{codec}|nv{codec}dec")[0]
    encode(f"{encoder_chain(encoder, way, f'video/x-{codec}')} ! {codec}parse ! "
           f"video/x-{codec},stream-format=byte-stream", preferring(encoder))
    caps = decode(f"{codec}parse ! {decoder} ! video/x-raw")
    chroma = re.search(r"chroma-format=\(string\)([\d:]+)", caps)[1]
    print(f"# {chroma}")
    assert chroma == "4:2:0", chroma
    expect([16, 30, 126, 222, 235], 2)
    expect_cuda_memory(encoder, way)


def to_vp9(way):
    """Dark levels show whether videoconvert has made the YUV."""
    levels = [8, 16, 64, 235, 255]
    Path("frame.raw").write_bytes(frame_of("BGRx", levels, height=720))
    play(f"filesrc location=frame.raw ! rawvideoparse format=bgrx width={WIDTH} height=720 ! "
         f"cudagrayscale ! {way} vp9enc max-quantizer=0 ! vp9dec ! cudagrayscale ! {TO_FILE}")
    expect(levels, 1)


def beside(branch, encoder, format_):
    encode(f"tee name=t ! queue ! {branch} t. ! queue ! videoconvert ! {encoder}")
    expect_output(format_, "cudagrayscale0")


def two_encoders(branch, decoder, tolerance):
    """The JPEG and the other encoder must both get the right levels from one format."""
    encode(f"tee name=t ! queue ! videoconvert ! {branch} ! {decoder} ! cudagrayscale ! {TO_FILE} "
           "t. ! queue ! videoconvert ! jpegenc")
    expect(WEDGE, tolerance)
    decode("jpegdec idct-method=islow")
    expect(WEDGE, 1)


def gives(chain, format_, width=WIDTH):
    encode(chain, width=width)
    expect_output(format_)


def stays_limited(chain):
    encode(chain)
    assert re.search(r"colorimetry=\(string\)(bt|2:)", negotiated()[1]), negotiated()


def encoder_cases():
    i420 = "video/x-raw,format=I420 ! "
    for how, way in (WAYS | {"in encodebin": None}).items():
        yield f"jpegenc {how}", to_jpeg, "jpegenc", i420, way
        for encoder in ("avenc_mjpeg", *nvidia("nvjpegenc")):
            yield f"{encoder} {how}", to_jpeg, encoder, "", way
        for encoder in ("x264enc", "x265enc", "openh264enc", *nvidia("nvh264enc")):
            yield f"{encoder} {how}", to_h26x, encoder, way
    for format_ in ("I420", "Y42B"):
        yield f"jpegenc behind videoconvert to {format_}", to_jpeg, "jpegenc", "", \
            f"videoconvert ! video/x-raw,format={format_} !"
    yield "jpegenc at an odd size", to_jpeg, "jpegenc", "", f"videoconvert ! {i420}", WEDGE, 321
    yield "caps win over jpegenc", to_jpeg, "jpegenc", \
        "video/x-raw,format=I420,colorimetry=bt601 ! ", "", [16, 30, 126, 222, 235]
    yield "jpegenc ahead of rtpjpegpay", to_rtp
    yield "jpegenc with deep input", to_jpeg, "jpegenc", \
        "video/x-raw,format=GRAY16_LE ! cudagrayscale ! ", "videoconvert !"
    yield "jpegenc behind a filter", to_jpeg, "jpegenc", i420, "videoflip method=vertical-flip !"
    yield "x264enc behind an overlay", to_h26x, "x264enc", \
        "timeoverlay silent=true ! videoconvert !"
    for between in ("clocksync", "watchdog", "compositor", "tee ! queue"):
        yield f"jpegenc behind {between}", to_jpeg, "jpegenc", "", f"{between} ! {i420}"
    for between in ("compositor", "deinterlace ! videoconvert", "tee ! queue ! videoconvert"):
        yield f"x264enc behind {between}", to_h26x, "x264enc", f"{between} !"
    for how, way in WAYS.items():
        yield f"vp9enc {how}", to_vp9, way
    yield "vp9enc at an odd size", gives, "videoconvert ! vp9enc", "I420", 321
    for branch in ("videoconvert ! video/x-raw,format=BGRx ! fakesink",
                   "videoconvert ! x264enc ! fakesink", "cudagrayscale ! fakesink"):
        yield f"x264enc beside {branch}", beside, branch, "x264enc", "NV12"
    for branch in ("filesink location=gray", "videoconvert ! fakesink", "gdppay ! fakesink",
                   "video/x-raw,format=GRAY8 ! fakesink", "avenc_ffv1 ! fakesink",
                   "videoconvert ! pngenc ! fakesink", "matroskamux ! fakesink"):
        yield f"not x264enc beside {branch}", beside, branch, "x264enc", "GRAY8"
    yield "x264enc beside vp8enc", beside, "videoconvert ! vp8enc ! fakesink", "x264enc", "I420"
    yield "x264enc beside jpegenc", beside, "jpegenc ! fakesink", "x264enc", "NV12"
    for encoder, decoder, tolerance in (("x264enc", "avdec_h264", 1), ("vp8enc", "vp8dec", 3),
                                        ("openh264enc", "avdec_h264", 3)):
        yield f"jpegenc beside {encoder}", two_encoders, encoder, decoder, tolerance
    yield "not jpegenc beside a recording that it would clip", stays_limited, \
        "tee name=t ! queue ! jpegenc ! fakesink t. ! queue ! vp8enc"
    yield "jpegenc keeps gray", gives, "videoconvert ! jpegenc", "GRAY8"
    yield "caps win over x264enc", gives, "video/x-raw,format=GRAY8 ! videoconvert ! x264enc", \
        "GRAY8"
    yield "caps behind videoconvert win over x264enc", gives, \
        "videoconvert ! video/x-raw,format=Y444 ! x264enc", "GRAY8"
    yield "x264enc with a 4:4:4 profile still links", encode, \
        "videoconvert ! x264enc ! video/x-h264,profile=high-4:4:4"
    yield "not x264enc at an odd size", gives, "videoconvert ! x264enc", "GRAY8", 321
    yield "not avenc_ffv1", gives, "videoconvert ! avenc_ffv1", "GRAY8"
    yield "not vp8enc", stays_limited, "vp8enc"
    yield "not filesink", stays_limited, "video/x-raw,format=I420"


# Neighbours that need no row

def overlay_survives_crop():
    """With no allocation query, videocrop must copy. This overlay needs no font."""
    frames = []
    for between in ("", "identity drop-allocation=true !"):
        play("videotestsrc num-buffers=1 pattern=black ! "
             "video/x-raw,format=I420,width=640,height=480 ! videocrop left=320 top=240 ! "
             f"simplevideomark ! {between} cudagrayscale ! {TO_FILE}")
        frames.append(Path("out.raw").read_bytes())
    assert frames[0] == frames[1] and max(frames[0]) > 0, max(frames[0])


def recording_is_whole():
    play(f"videotestsrc num-buffers=30 ! video/x-raw,width={WIDTH},height={HEIGHT},framerate=100/1 "
         f"! cudagrayscale ! tee name=t ! queue ! {TO_FILE} t. ! queue max-size-buffers=1 ! "
         "identity sleep-time=40000 ! fakesink sync=true qos=true")
    frames = Path("out.raw").stat().st_size / (WIDTH * HEIGHT)
    assert frames == 30, frames


# What lies between two elements does not depend on the back end, and a GPU is slow to start.
main({name: functools.partial(*call)
      for name, *call in (*camera_cases(), *decoder_cases(), *encoder_cases())
      if BACKEND == "cpu" or re.search(r"\bnv|directly", name)}
     | {"an overlay after videocrop is kept": overlay_survives_crop,
        "a recording beside a slow display is whole": recording_is_whole})
