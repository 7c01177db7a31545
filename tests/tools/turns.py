# SPDX-License-Identifier: LGPL-2.1-or-later
"""The orientation tag beside real elements: those that follow it too, and recordings."""

import functools
import shutil
from pathlib import Path

from common import BARS, H264_DECODER, MEDIA, Skip, decode, has_gl, main, need_elements
from wedges import TO_FILE, play


def clip(name):
    """phone.mp4 is h264.mp4 with a tag that turns it. Each has five frames of 192x96."""
    shutil.copy(MEDIA / name, ".")
    decoder = need_elements(H264_DECODER)[0]
    return f"filesrc location={name} ! qtdemux ! video/x-h264 ! h264parse ! {decoder}"


def expect_near(found, levels):
    assert all(abs(a - b) <= 4 for a, b in zip(found, levels, strict=True)), (list(found), levels)


def turned_once(chain):
    if "glupload" in chain and not has_gl():
        raise Skip("there is no GL here")
    play(f"{clip('phone.mp4')} ! {chain} ! cudagrayscale ! {TO_FILE}")
    frames = Path("out.raw").read_bytes()
    expect_near(frames[-192 * 96:][16 * 96 + 48::32 * 96], BARS)


def join(names, chain):
    play(" ".join(f"{clip(name)} ! c." for name in names)
         + f" concat name=c ! cudagrayscale ! {chain}")


def recording_keeps_its_size(chain, is_first_turned):
    names = ["h264.mp4", "phone.mp4"][::-1 if is_first_turned else 1]
    join([*names, names[0]], f"{chain} ! filesink location=recording")
    width, height = (96, 192) if is_first_turned else (192, 96)
    frames = decode("recording", width, height)
    assert len(frames) == 15 * width * height, len(frames) / (width * height)
    for number in range(15):
        frame = frames[number * width * height:][:width * height]
        across, down = frame[height // 2 * width:][:width], frame[width // 2::width]
        long, short = (down, across) if is_first_turned else (across, down)
        if number // 5 == 1:
            # The other clip is half as large, and lies across the middle.
            expect_near(short[8::16], BARS)
            expect_near([*long[:64], *long[-64:]], [0] * 128)
        else:
            expect_near(long[16::32], BARS)


def a_later_scaler_gets_the_whole_picture():
    join(["h264.mp4", "phone.mp4"], "videoscale ! video/x-raw,width=96,height=192,"
         "pixel-aspect-ratio=1/1 ! x264enc qp-max=8 ! mp4mux ! filesink location=recording")
    expect_near(decode("recording", 96, 192)[-96 * 192:][16 * 96 + 4::32 * 96], BARS)


def pictures_keep_their_own_size(encoder):
    join(["h264.mp4", "phone.mp4"], f"{encoder} ! multifilesink location=%d.png")
    expect_near(decode("4.png", 192, 96)[16:192:32], BARS)
    expect_near(decode("5.png", 96, 192)[16 * 96::32 * 96], BARS)


def cases():
    for direction in ("auto", "90r"):
        yield f"videoflip {direction}", turned_once, f"videoflip video-direction={direction}"
        yield f"glvideoflip {direction}", turned_once, \
            f"glupload ! glcolorconvert ! glvideoflip video-direction={direction} ! gldownload"
    yield "glvideoflip that does nothing", turned_once, \
        "glupload ! glcolorconvert ! glvideoflip ! gldownload"
    yield "cudagrayscale that cannot turn", turned_once, \
        "cudagrayscale ! video/x-raw,width=192,height=96"
    for chain in ("x264enc qp-max=8 ! matroskamux", "x264enc qp-max=8 ! mp4mux",
                  "tee ! queue ! videoconvert ! x264enc qp-max=8 ! mp4mux",
                  "jpegenc quality=100 ! matroskamux", "matroskamux"):
        for is_first_turned in (False, True):
            yield f"{chain}, {'turned' if is_first_turned else 'upright'} first", \
                recording_keeps_its_size, chain, is_first_turned
    yield "a later scaler gets the whole picture", a_later_scaler_gets_the_whole_picture
    for encoder in ("pngenc", "avenc_png"):
        yield f"pictures keep their own size in {encoder}", pictures_keep_their_own_size, encoder


main({name: functools.partial(*call) for name, *call in cases()})
