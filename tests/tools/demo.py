# SPDX-License-Identifier: LGPL-2.1-or-later
"""scripts/demo, on the build under test."""

import shutil
import subprocess
from pathlib import Path

import common
from common import BACKEND, MEDIA, SOURCE, need_elements

PNG, WEBM = b"\x89PNG", b"\x1a\x45\xdf\xa3"
AWKWARD = "-a b ! \"c\" 'd' $e\\"


def demo(*arguments):
    need_elements("pngenc", "vp8enc", "webmmux")
    return subprocess.run([SOURCE / "scripts/demo", *arguments], capture_output=True, text=True,
                          timeout=120)


def expect(result, path, magic):
    assert result.returncode == 0, result.stdout + result.stderr
    assert "! cudagrayscale !" in result.stdout and f"back end {BACKEND}" in result.stdout
    assert Path(path).read_bytes().startswith(magic)


def test_a_pattern_by_default():
    expect(demo(), "gray.png", PNG)


def test_a_picture_with_any_name():
    shutil.copy(MEDIA / "alpha.png", f"./{AWKWARD}")
    expect(demo(AWKWARD, f"{AWKWARD}.png"), f"{AWKWARD}.png", PNG)


def test_a_video():
    expect(demo(MEDIA / "vp8.webm"), "gray.webm", WEBM)


def test_a_failure_loses_nothing():
    Path("notes.png").write_text("not a picture")
    Path("gray.png").write_text("precious")
    shutil.copy(MEDIA / "rgb.png", ".")
    for arguments in (["notes.png", "gray.png"], ["missing.png"], ["rgb.png", "./rgb.png"],
                      ["rgb.png", "out.tiff"]):
        result = demo(*arguments)
        assert result.returncode != 0 and "demo: " in result.stderr, arguments
    assert Path("gray.png").read_text() == "precious"
    assert Path("rgb.png").read_bytes() == (MEDIA / "rgb.png").read_bytes()


common.main(common.tests_in(globals()))
