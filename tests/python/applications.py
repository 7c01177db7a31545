# SPDX-License-Identifier: LGPL-2.1-or-later
"""The package beside others that use GStreamer. Each case runs in a process of its own."""

import functools
import os
import subprocess
import sys

import numpy as np

import common
from common import need_bindings, need_elements, need_module
from cudagrayscale import Frame, VideoError, frames, register
from support import DEVICE, raises, to_numpy

SOURCE = "videotestsrc pattern=ball num-buffers=99 ! video/x-raw,format=RGB,width={},height=32"


def load_gstreamer():
    need_bindings()
    gst = need_module("gi.repository.Gst")
    gst.init(None)
    return gst


def expect_the_package_to_work():
    [frame] = frames(pipeline="videotestsrc num-buffers=1 pattern=white", device=DEVICE)
    assert to_numpy(frame).min() == 255


def wrap_samples(gst):
    for width, feature in (64, ""), (62, ""), (64, "(memory:CUDAMemory)" * (DEVICE == "cuda")):
        pipeline = gst.parse_launch(
            f"{SOURCE.format(width)} ! cudagrayscale stream-ordered=true ! video/x-raw{feature},"
            "format=GRAY8 ! appsink name=sink sync=false max-buffers=1")
        pipeline.set_state(gst.State.PLAYING)
        pull = functools.partial(pipeline.get_by_name("sink").emit, "pull-sample")
        sample = pull()
        kept = [Frame.from_sample(sample), *map(Frame.from_sample, iter(pull, None))]
        pipeline.set_state(gst.State.NULL)
        assert kept[30].time == 1 and kept[0].device == ("cuda:0" if feature else "cpu")
        assert np.array_equal(list(map(to_numpy, kept)),
                              list(map(to_numpy, frames(pipeline=SOURCE.format(width)))))
        if width == 64 and not feature:
            np.asarray(kept[0])[0, 0] = 77
            assert sample.get_buffer().extract_dup(0, 1) == b"M", "the frame is a copy"


def test_pygobject_takes_the_element_from_the_package():
    del os.environ["GST_PLUGIN_PATH"]
    os.environ["GST_REGISTRY"] = "registry.bin"
    gst = load_gstreamer()
    register()
    wrap_samples(gst)
    assert gst.Registry.get().find_plugin("cudagrayscale").get_filename() is None


def test_pygobject_has_loaded_the_plugin():
    gst = load_gstreamer()
    wrap_samples(gst)
    expect_the_package_to_work()
    assert gst.Registry.get().find_plugin("cudagrayscale").get_filename()


def test_pygobject_comes_second():
    expect_the_package_to_work()
    wrap_samples(load_gstreamer())


def test_a_bad_sample_is_named():
    gst = load_gstreamer()
    gray = gst.Caps.from_string("video/x-raw,format=GRAY8,width=8,height=8")
    rgb = gst.Caps.from_string("video/x-raw,format=RGB,width=1,height=1")
    buffer = gst.Buffer.new_wrapped(bytes(63))
    for kind, words, sample in [
            (TypeError, "no Gst.Sample", None),
            (TypeError, "no Gst.Sample", buffer),
            (ValueError, "no frame", gst.Sample.new(None, gray, None, None)),
            (ValueError, "caps", gst.Sample.new(buffer, None, None, None)),
            (ValueError, "not RGB", gst.Sample.new(buffer, rgb, None, None)),
            (ValueError, "too small", gst.Sample.new(buffer, gray, None, None))]:
        with raises(kind, words):
            Frame.from_sample(sample)


def test_opencv_has_loaded_the_plugin():
    cv2 = need_module("cv2")
    capture = cv2.VideoCapture("videotestsrc ! cudagrayscale ! appsink", cv2.CAP_GSTREAMER)
    if not capture.isOpened():
        raise common.Skip("OpenCV has no GStreamer")
    expect_the_package_to_work()
    assert capture.read()[0]


def test_the_fake_camera():
    need_elements("aravissrc")
    need_module("fake_camera").leave_only_the_fake_interface()
    with frames(pipeline="aravissrc camera-name=Fake_1 ! video/x-raw,format=GRAY8,width=64,"
                "height=48", device=DEVICE) as camera:
        # It has fewer buffers than this, and draws a diagonal ramp.
        kept = [next(camera) for _ in range(60)]
    for pixels in map(to_numpy, kept):
        assert pixels.std() > 1 and (pixels[1:, :-1] == pixels[:-1, 1:]).all()
    assert len({to_numpy(frame).tobytes() for frame in kept}) > 50


SERVER = """
import gi
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer

Gst.init(None)
server, factory = GstRtspServer.RTSPServer(address="127.0.0.1", service="0"), \\
    GstRtspServer.RTSPMediaFactory()
factory.set_launch("videotestsrc is-live=true pattern=white ! vp8enc deadline=1 ! "
                   "rtpvp8pay name=pay0")
server.get_mount_points().add_factory("/camera", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
"""


def test_an_rtsp_camera_that_goes_away():
    need_bindings()
    need_elements("rtspsrc", "vp8enc")
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
        try:
            if not (port := server.stdout.readline()):
                raise common.Skip("Python has no GstRtspServer")
            camera = frames(f"rtspt://127.0.0.1:{int(port)}/camera", device=DEVICE)
            assert all(to_numpy(next(camera)).min() > 250 for _ in range(10))
        finally:
            server.kill()
    with raises(VideoError, "/camera: .*server has gone away"):
        list(camera)


def in_a_process(name):
    result = subprocess.run([sys.executable, __file__, name], capture_output=True, text=True,
                            timeout=120)
    if result.stdout.startswith("SKIP "):
        raise common.Skip(result.stdout[5:].strip())
    assert result.returncode == 0, result.stderr


if len(sys.argv) == 1:
    common.main({name: functools.partial(in_a_process, name)
                 for name in common.tests_in(globals())})
else:
    try:
        common.tests_in(globals())[sys.argv[1]]()
    except common.Skip as reason:
        print("SKIP", reason)
