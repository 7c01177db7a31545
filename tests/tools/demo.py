# SPDX-License-Identifier: LGPL-2.1-or-later
"""scripts/demo, on the build under test. scripts/check-install lets it build as well."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import common
from common import (AWKWARD, BACKEND, BARS, H264_DECODER, MEDIA, SOURCE, decode, need_elements,
                    need_module)

PNG, WEBM = b"\x89PNG", b"\x1a\x45\xdf\xa3"


def demo(*arguments):
    """Runs a copy of the script, beside a setup and a build that only say what they were asked."""
    need_elements("pngenc", "vp8enc", "webmmux", "watchdog")
    need_module("PIL")
    Path("scripts").mkdir(exist_ok=True)
    shutil.copy(SOURCE / "scripts/demo", "scripts")
    # This interpreter is the one that is known to have Pillow.
    Path("scripts/read-picture").write_text(
        f"#!{sys.executable}\n{(SOURCE / 'scripts/read-picture').read_text()}")
    Path("scripts/read-picture").chmod(0o755)
    if not Path("python").exists():
        Path("python").symlink_to(SOURCE / "python")
    for name in ("setup", "build"):
        Path("scripts", name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        Path("scripts", name).chmod(0o755)
    return subprocess.run(["scripts/demo", *arguments], capture_output=True, text=True, timeout=120)


def expect(result, path, magic):
    assert result.returncode == 0, result.stdout + result.stderr
    assert "! cudagrayscale resize=area !" in result.stdout
    assert f"back end {BACKEND}" in result.stdout
    assert Path(path).read_bytes().startswith(magic)


def expect_turned_clockwise(path):
    """The bars then run from the top down. No tag may ask a player to turn them again."""
    tags = subprocess.check_output(
        f"gst-launch-1.0 -t filesrc location={path} ! decodebin ! fakesink".split(), text=True)
    assert not re.search("rotate-[1-9]", tags), tags
    common.expect_bars_from_the_top(path)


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


def bars():
    return need_module("PIL.Image").open(MEDIA / "rgb.png")


def test_kinds_of_picture_whole_and_cut_short():
    """GStreamer's decoders hang on the first, refuse the second and make the third black."""
    for name, mode, options in [
            ("a.gif", "RGB", {}), ("a.jpg", "CMYK", {"quality": 99}),
            ("a.tiff", "RGB", {"compression": "jpeg"}), ("a.bmp", "RGB", {}), ("a.jp2", "RGB", {}),
            ("a.webp", "RGB", {"lossless": True}), ("a.png", "P", {}), ("a.tga", "RGB", {}),
            ("b.tiff", "RGB", {})]:
        picture = bars().quantize() if mode == "P" else bars().convert(mode)
        picture.save(name, **options)
        expect(demo(name), "gray.png", PNG)
        row = decode("gray.png", 192, 96)[16:192:32]
        tolerance = 2 if name in ("a.jpg", "a.tiff") else 0  # those two are lossy
        assert all(abs(a - b) <= tolerance for a, b in zip(row, BARS)), (name, list(row))
        Path(name).write_bytes(Path(name).read_bytes()[:-Path(name).stat().st_size // 3])
        assert "demo: could not read" in demo(name).stderr, name


def test_deep_pictures_keep_their_levels():
    for name in "gray16.png", "rgb16.png":
        expect(demo(MEDIA / name), "gray.png", PNG)
        assert list(decode("gray.png", 192, 96)[16:192:32]) == BARS, name
    bars().convert("L").convert("F").point(lambda value: value * (1 / 255)).save("float.tiff")
    expect(demo("float.tiff"), "gray.png", PNG)
    assert list(decode("gray.png", 192, 96)[16:192:32]) == BARS
    bars().convert("I").save("deep.tiff")
    assert "their white is not known" in demo("deep.tiff").stderr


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
    exif = bars().getexif()
    exif[274] = 6  # the orientation
    for name in "photo.jpg", "photo.tiff", "photo.png":
        bars().save(name, exif=exif.tobytes())
        expect(demo(name), "gray.png", PNG)
        expect_turned_clockwise("gray.png")


def test_a_failure_loses_nothing():
    Path("notes.png").write_text("not a picture")
    Path("gray.png").write_text("precious")
    shutil.copy(MEDIA / "rgb.png", ".")
    common.write_sound("sound.wav")
    Path("empty.mp4").touch()
    Path("head.webm").write_bytes((MEDIA / "vp8.webm").read_bytes()[:500])
    for arguments in (["notes.png", "gray.png"], ["missing.png"], ["rgb.png", "./rgb.png"],
                      ["rgb.png", "out.tiff"], ["sound.wav", "gray.png"],
                      ["head.webm", "gray.png"], ["empty.mp4", "gray.png"]):
        result = demo(*arguments)
        assert result.returncode != 0 and "demo: " in result.stderr, arguments
    assert Path("gray.png").read_text() == "precious"
    assert Path("rgb.png").read_bytes() == (MEDIA / "rgb.png").read_bytes()


common.main(common.tests_in(globals()))
