# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each installed element with raw video on both sides lies between the element and each kind of
neighbour. The element must do what it does when it is linked to the neighbour directly."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

from common import MEDIA, Skip, has_element, main, negotiated
from wedges import HEIGHT, V4L2, WIDTH, frame_of, mock_v4l2, play, write_wedge

USUAL = {"clocksync", "identity", "queue", "tee", "videoscale"}


def takes(template, format_):
    plain = re.findall(r"^ +video/x-raw(?:\(ANY\))?\n((?: {7,}\S.*\n)*)", template, re.M)
    return bool(re.search(r"^ +ANY$", template, re.M)) or any(
        "format:" not in fields or re.search(rf"\b{format_}\b", fields) for fields in plain)


@functools.cache
def read_templates():
    """For each element, the text of its pad templates of each direction."""
    listing = subprocess.check_output(["gst-inspect-1.0", "--no-colors", "--print-all"], text=True,
                                      errors="replace", stderr=subprocess.DEVNULL)
    texts = {}
    for name, line in re.findall(r"^([\w-]+): ?(.*\n)", listing, re.M):
        texts.setdefault(name, []).append(line)
    return {name: [re.findall(rf"^  {direction} template.*\n(?:    .*\n)*", "".join(lines), re.M)
                   for direction in ("SINK", "SRC")] for name, lines in texts.items()}


def candidates(format_):
    return [name for name, sides in sorted(read_templates().items()) if name != "cudagrayscale"
            and all(any(takes(template, format_) and "Sometimes" not in template
                        for template in side) for side in sides)]


def carries(name, format_):
    """Whether it passes a whole frame on, with nothing set and without our element."""
    caps = f"video/x-raw,format={format_},width={WIDTH},height={HEIGHT}"
    pipeline = (f"videotestsrc num-buffers=1 ! {caps} ! {name} ! {caps} ! videoconvert ! "
                "video/x-raw,format=RGB ! filesink location=probe.raw")
    # Some elements wait for ever. The usual ones must not be taken for those on a busy machine.
    with subprocess.Popen(["timeout", "60" if name in USUAL else "2", "gst-launch-1.0",
                           *pipeline.split()],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        # gst-launch-1.0 never ends if an error comes before its main loop runs.
        if any(line.startswith(b"ERROR") for line in process.stderr):
            process.terminate()
    return process.returncode == 0 and Path("probe.raw").stat().st_size == 3 * WIDTH * HEIGHT


def corrected(source, between, format_, setting, name):
    """A pipeline whose two files are equal if the element finds that the source needs `setting`."""
    return (f"{source} ! {between} ! video/x-raw,format={format_} ! tee name={name} "
            f"! queue ! cudagrayscale ! filesink location={name}.found "
            f"{name}. ! queue ! cudagrayscale {setting} ! filesink location={name}.right ")


def expect_corrected(*names):
    for name in names:
        found, right = (Path(f"{name}.{kind}").read_bytes() for kind in ("found", "right"))
        assert found and found == right, name


def with_camera(between, format_, fourcc, frame, setting):
    play(corrected(f"{V4L2} ! video/x-raw,format={format_}", between, format_, setting, "camera"),
         *mock_v4l2(fourcc, frame))
    expect_corrected("camera")


def with_gray(between):
    with_camera(between, "GRAY8", "GREY", frame_of("GRAY8"), "input-range=full")


def with_alpha(between):
    with_camera(between, "BGRA", "AR24", frame_of("BGRx"), "background=none")


def with_codecs(between):
    shutil.copy(MEDIA / "wedge-h264-full.mp4", ".")
    decoder = ("filesrc location=wedge-h264-full.mp4 ! qtdemux ! h264parse ! "
               "video/x-h264,stream-format=byte-stream ! gdppay ! gdpdepay ! openh264dec")
    encoders = {"jpeg": "video/x-raw,format=I420 ! jpegenc", "h264": "videoconvert ! x264enc",
                "vp8": "videoconvert ! vp8enc"}
    play(corrected(decoder, between, "I420", "input-range=full", "decoder") + " ".join(
        f"{write_wedge()} ! cudagrayscale name={name} ! {between} ! {encoder} ! fakesink"
        for name, encoder in encoders.items()))
    expect_corrected("decoder")
    for name in encoders:
        out = negotiated(name)[1]
        assert re.search(r"format=\(string\)(I420|NV12)\b", out), (name, out)
        assert ("colorimetry=(string)1:" in out) == (name == "jpeg"), (name, out)


def each_element(format_, check, *needed):
    if not all(map(has_element, needed)):
        raise Skip(f"GStreamer lacks one of {', '.join(needed)} here")
    names = [name for name in candidates(format_) if carries(name, format_)]
    print(f"# {len(names)} elements: {' '.join(names)}")
    assert USUAL <= set(names), names
    failures = {}
    for name in names:
        try:
            check(name)
        except AssertionError as error:
            failures[name] = str(error)[-300:]
    assert not failures, failures


main({"v4l2src's gray": lambda: each_element("GRAY8", with_gray, "v4l2src"),
      "v4l2src's alpha": lambda: each_element("BGRA", with_alpha, "v4l2src"),
      "decoders and encoders": lambda: each_element(
          "I420", with_codecs, "openh264dec", "gdppay", "jpegenc", "x264enc", "vp8enc")})
