# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests that run whole programs share. They report in TAP."""

import faulthandler
import functools
import importlib
import os
import re
import subprocess
import sys
import tempfile
import traceback
import wave
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
MEDIA = SOURCE / "tests/media"
BUILD = Path(os.environ["CUDAGRAYSCALE_BUILD"])
BACKEND = os.environ["CUDAGRAYSCALE_TEST_BACKEND"]
H264_DECODER = "avdec_h264|openh264dec|nvh264dec"
BARS = [76, 150, 29, 255, 0, 128]  # the grays of the sample files, from left to right
AWKWARD = "-a b ! \"c\" 'd' $e\\"


class Skip(Exception):
    pass


def run(*command, **options):
    """Returns the output. Any cudagrayscale must have converted, on the right back end."""
    log = Path("element.log").resolve()
    log.write_text("")
    env = os.environ | {"GST_DEBUG": "cudagrayscale:INFO", "GST_DEBUG_FILE": str(log)}
    result = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True,
                            timeout=120, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    reports = re.findall(r"(\d+) frames \((\d+) from the host, (\d+) staged\) on back end (\w+)",
                         log.read_text())
    expected = "cpu" if "backend=cpu" in str(command) else BACKEND
    assert reports and all(int(frames) > 0 and backend == expected
                           for frames, _, _, backend in reports), log.read_text()
    run.from_host = sum(int(from_host) for _, from_host, _, _ in reports)
    run.staged = sum(int(staged) for _, _, staged, _ in reports)
    return result.stdout


def negotiated(name=r"\w+"):
    """The element's last input and output caps in the last run. `gst-launch-1.0 -v` would
    show them too, but it loses a line when two threads report at once."""
    return re.findall(rf"<{name}>\S* (video/x-\S+, .*) to (video/x-.*)",
                      Path("element.log").read_text())[-1]


def launch(pipeline):
    return run("gst-launch-1.0", *pipeline.split())


@functools.cache
def has_element(name):
    return subprocess.run(["gst-inspect-1.0", name], capture_output=True).returncode == 0


def need_elements(*names):
    """A name may list alternatives, with | between them. Returns the first found of each."""
    found = [next(filter(has_element, name.split("|")), None) for name in names]
    if None in found:
        raise Skip(f"GStreamer has no {names[found.index(None)]} here")
    return found


def need_module(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Skip(f"Python has no {name}") from error


def need_bindings():
    try:
        need_module("gi").require_version("Gst", "1.0")
    except ValueError as error:
        raise Skip("PyGObject has no typelib for GStreamer") from error
    gst = need_module("gi.repository.Gst")
    if "overrides" not in gst.ValueArray.__module__:
        raise Skip("Python has no gst-python, which gives Gst.ValueArray")
    if (gst.VERSION_MAJOR, gst.VERSION_MINOR) != gstreamer_version():
        raise Skip("PyGObject is bound to another version of GStreamer")


def built(name):
    path = BUILD / "examples" / name
    if not path.exists():
        raise Skip(f"this build has no {name}")
    return path


def manual_blocks():
    """Yields the place, the language and the text of each block of code in the manual."""
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
            line = text.count("\n", 0, block.start()) + 1
            yield f"{page.name}:{line}", block[1], block[2]


def manual_block(words):
    """The text of the only block that has these words."""
    [found] = (text for _, _, text in manual_blocks() if words in text)
    return found


def decode(path, width, height, format_="GRAY8"):
    """Decodes a file, which must have this size. Rows are padded to four bytes."""
    launch(f"filesrc location={path} ! decodebin ! cudagrayscale ! "
           f"video/x-raw,format={format_},width={width},height={height} ! "
           "filesink location=decoded.raw")
    return Path("decoded.raw").read_bytes()


def expect_bars_from_the_top(path):
    """The file must hold the sample bars, turned clockwise."""
    column = list(decode(path, 96, 192)[16 * 96 + 48:192 * 96:32 * 96])
    assert all(abs(a - b) <= 3 for a, b in zip(column, BARS, strict=True)), column


def write_sound(path):
    with wave.open(path, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))


def gstreamer_version():
    text = subprocess.check_output(["gst-launch-1.0", "--version"], text=True)
    return tuple(map(int, re.search(r"GStreamer (\d+)\.(\d+)", text).groups()))


@functools.cache
def has_gl():
    """Selects GL without a display. GStreamer has surfaceless EGL only from 1.24."""
    window = "surfaceless" if gstreamer_version() >= (1, 24) else "egl-device"
    os.environ.update(GST_GL_PLATFORM="egl", GST_GL_WINDOW=window)
    probe = "gst-launch-1.0 gltestsrc num-buffers=1 ! gldownload ! fakesink"
    with subprocess.Popen(probe.split(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True) as process:
        if any(line.startswith("ERROR") for line in process.stderr):
            # gst-launch-1.0 never ends if an error comes before its main loop runs.
            process.kill()
    return process.returncode == 0


def main(tests, alone=None):
    """Runs each function of a dictionary, by name, in a folder of its own.

    The tests whose names have the word `alone` race with a kernel, and so need the machine to
    themselves. With the argument --alone only they run, and without it only the others.
    """
    if alone:
        tests = {name: test for name, test in tests.items()
                 if (alone in name) == ("--alone" in sys.argv)}
    if BACKEND == "cuda":
        probe = subprocess.run("gst-launch-1.0 videotestsrc num-buffers=1 ! cudagrayscale "
                               "backend=cuda ! fakesink".split(), capture_output=True)
        if probe.returncode:
            required = os.environ.get("CUDAGRAYSCALE_REQUIRE_GPU") == "1"
            print("1..1\nnot ok 1 there is no GPU" if required else "1..1\nok 1 # SKIP no GPU")
            return
    print(f"1..{len(tests)}")
    faulthandler.enable()
    for number, (name, test) in enumerate(tests.items(), 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            # A test that hangs says where.
            faulthandler.dump_traceback_later(300, exit=True)
            try:
                test()
                print(f"ok {number} {name}", flush=True)
            except Skip as reason:
                print(f"ok {number} {name} # SKIP {reason}", flush=True)
            except Exception:
                print(f"not ok {number} {name}", flush=True)
                traceback.print_exc(file=sys.stderr)


def tests_in(namespace):
    return {name[5:]: test for name, test in namespace.items() if name.startswith("test_")}
