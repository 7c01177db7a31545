# SPDX-License-Identifier: LGPL-2.1-or-later
"""scripts/demo, on the build under test. scripts/check-install lets it build as well."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

import common
from common import AWKWARD, BACKEND, BARS, H264_DECODER, MEDIA, SOURCE, decode, need_elements

PNG, WEBM = b"\x89PNG", b"\x1a\x45\xdf\xa3"


def demo(*arguments):
    """Runs a copy of the script, beside a setup and a build that only say what they were asked."""
    need_elements("pngenc", "vp8enc", "webmmux")
    Path("scripts").mkdir(exist_ok=True)
    shutil.copy(SOURCE / "scripts/demo", "scripts")
    for name in ("setup", "build"):
        Path("scripts", name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        Path("scripts", name).chmod(0o755)
    return subprocess.run(["scripts/demo", *arguments], capture_output=True, text=True, timeout=120)


def expect(result, path, magic):
    assert result.returncode == 0, result.stdout + result.stderr
    assert "! cudagrayscale !" in result.stdout and f"back end {BACKEND}" in result.stdout
    assert Path(path).read_bytes().startswith(magic)


def expect_turned_clockwise(path):
    """The bars then run from the top down. No tag may ask a player to turn them again."""
    tags = subprocess.check_output(
        f"gst-launch-1.0 -t filesrc location={path} ! decodebin ! fakesink".split(), text=True)
    assert not re.search("rotate-[1-9]", tags), tags
    column = list(decode(path, 96, 192)[16 * 96 + 48:192 * 96:32 * 96])
    assert all(abs(a - b) <= 3 for a, b in zip(column, BARS, strict=True)), column


def test_a_pattern_by_default():
    result = demo()
    expect(result, "gray.png", PNG)
    assert result.stdout.startswith("setup demo\nbuild --plugin\n"), result.stdout
    assert (BACKEND == "cpu") == bool(re.search("NVIDIA driver|without CUDA", result.stdout))


def test_a_picture_with_any_name():
    shutil.copy(MEDIA / "alpha.png", f"./{AWKWARD}")
    expect(demo(AWKWARD, f"{AWKWARD}.png"), f"{AWKWARD}.png", PNG)


def test_a_transparent_picture_is_laid_over_white():
    expect(demo(MEDIA / "transparent.png"), "gray.png", PNG)
    assert list(decode("gray.png", 192, 96)[16:192:32]) == [0, 0, 0, 255, 255, 255]


def test_pictures_whose_decoders_are_particular():
    for encoder, decoder in (("avenc_bmp", "avdec_bmp"), ("avenc_tiff", "avdec_tiff"),
                             ("openjpegenc ! image/jp2", "openjpegdec")):
        need_elements(encoder.split()[0], decoder, "videoconvert")
        with open(MEDIA / "rgb.png", "rb") as picture:
            subprocess.run(f"gst-launch-1.0 -q fdsrc ! pngdec ! videoconvert ! {encoder} ! "
                           "filesink location=picture".split(), stdin=picture, check=True)
        expect(demo("picture"), "gray.png", PNG)
        assert list(decode("gray.png", 192, 96)[16:192:32]) == BARS, decoder


def test_a_video():
    result = demo(MEDIA / "vp8.webm")
    expect(result, "gray.webm", WEBM)
    assert "sound" not in result.stdout, result.stdout


def test_a_phone_video_is_turned_upright_and_its_sound_is_mentioned():
    need_elements(H264_DECODER)
    for output, magic in (("gray.webm", WEBM), ("gray.png", PNG)):
        result = demo(MEDIA / "phone.mp4", output)
        expect(result, output, magic)
        assert "sound, which is left out" in result.stdout, result.stdout
        expect_turned_clockwise(output)


def test_a_photo_is_turned_upright():
    need_elements("jpegparse")
    # EXIF with one entry: tag 0x112, the orientation, is 6.
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 6, 0)
    photo = (MEDIA / "colour.jpg").read_bytes()
    Path("photo.jpg").write_bytes(
        photo[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + photo[2:])
    expect(demo("photo.jpg"), "gray.png", PNG)
    expect_turned_clockwise("gray.png")


def test_a_failure_loses_nothing():
    Path("notes.png").write_text("not a picture")
    Path("gray.png").write_text("precious")
    shutil.copy(MEDIA / "rgb.png", ".")
    common.write_sound("sound.wav")
    for arguments in (["notes.png", "gray.png"], ["missing.png"], ["rgb.png", "./rgb.png"],
                      ["rgb.png", "out.tiff"], ["sound.wav", "gray.png"]):
        result = demo(*arguments)
        assert result.returncode != 0 and "demo: " in result.stderr, arguments
    assert Path("gray.png").read_text() == "precious"
    assert Path("rgb.png").read_bytes() == (MEDIA / "rgb.png").read_bytes()


common.main(common.tests_in(globals()))
