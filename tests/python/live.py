# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sources behind a server, which the tests run on the loopback interface."""

import contextlib
import http.server
import io
import itertools
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import numpy as np

import clips
import common
from common import MEDIA, need_elements
from cudagrayscale import VideoError, frames
from support import DEVICE, expect_ctrl_c_to_end, expect_same, raises, read, read_frames, to_numpy


@contextlib.contextmanager
def server(answer):
    """Gives the host and the port. `answer` gets the handler of each request, of HTTP or RTSP."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            with contextlib.suppress(ConnectionError):
                answer(self)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{running.server_port}"
        finally:
            running.shutdown()


def read_request(handler):
    return b"".join(itertools.takewhile(bytes.strip, handler.rfile)).decode()


def with_file(data, share=1, status=200):
    """Like many simple servers, it takes no ranges."""
    def answer(handler):
        read_request(handler)
        handler.wfile.write(b"HTTP/1.0 %d -\r\nContent-Length: %d\r\n\r\n" % (status, len(data))
                            + data[:int(len(data) * share)])
    return answer


def with_mjpeg(rate, count, may_end=None):
    def answer(handler):
        photo = (MEDIA / "colour.jpg").read_bytes() + bytes(2048)
        read_request(handler)
        handler.wfile.write(
            b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
        for _ in range(count):
            handler.wfile.write(b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                                % len(photo) + photo + b"\r\n")
            time.sleep(1 / rate)
        if may_end:
            may_end.wait(60)
    return answer


def with_rtsp(count, may_end):
    """Sends so many frames of H.264 over the connection itself, from the second one on."""
    units = [unit.rstrip(b"\0") for unit in clips.path(
        "camera.h264", f"{clips.pattern()} {clips.H264}:bframes=0").read_bytes().split(b"\0\0\1")]
    units = [unit for unit in units if unit][4:]
    description = ("v=0\r\ns=-\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
                   "m=audio 0 RTP/AVP 0\r\n")

    def answer(handler):
        request = ""
        while not request.startswith("PLAY") and (request := read_request(handler)):
            body = description * request.startswith("DESCRIBE")
            handler.wfile.write(
                f"RTSP/1.0 200 OK\r\nCSeq: {request.partition('CSeq:')[2].split()[0]}\r\n"
                "Session: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        frame = 0
        for number, unit in enumerate(units):
            is_slice = unit[0] & 31 <= 5
            handler.wfile.write(struct.pack(">2sH2BH2I", b"$\0", 12 + len(unit), 0x80,
                                            96 | is_slice << 7, number, frame * 9000, 1) + unit)
            if (frame := frame + is_slice) == count:
                break
        may_end.wait(60)
    return answer


def test_the_first_frame_of_mjpeg_needs_no_other():
    may_end = threading.Event()
    with server(with_mjpeg(30, 1, may_end)) as place:
        reader = frames(f"http://{place}/", device=DEVICE)
        assert next(reader).time == 0
        may_end.set()
        with raises(VideoError, f"^http://{place}/: The server has gone away"):
            next(reader)


def test_mjpeg_has_the_times_at_which_it_comes():
    for rate in 30, 15:
        with server(with_mjpeg(rate, 99)) as place:
            start = time.monotonic()
            with frames(f"http://{place}/", device=DEVICE) as reader:
                times = [next(reader).time for _ in range(12)]
        assert (np.diff(times) > 0).all() and times[-1] < time.monotonic() - start, times
        assert 0.9 < np.median(np.diff(times)) * rate < 1.9, times


def test_rtsp_starts_at_its_first_key_frame():
    may_end = threading.Event()
    with server(with_rtsp(14, may_end)) as place:
        expected = read(clips.FOLDER / "camera.h264")[12:14]
        reader = frames(f"rtspt://user:secret@{place}/camera", device=DEVICE)
        found = [next(reader), next(reader)]
        assert np.array_equal(list(map(to_numpy, found)), expected)
        assert np.allclose([frame.time for frame in found], [0, 0.1]), found
        may_end.set()
        with raises(VideoError, f"^rtspt://{place}/camera: The server has gone away(?!.*secret)"):
            list(reader)


def test_a_server_that_falls_silent_is_a_timeout():
    may_end = threading.Event()
    for scheme, answer in [("http", with_mjpeg(99, 3, may_end)), ("rtsp", with_rtsp(20, may_end)),
                           ("http", lambda handler: may_end.wait(60))]:
        with server(answer) as place, raises(TimeoutError, "No frame has come for 1 seconds"):
            read(f"{scheme}://{place}/", timeout=1)
    may_end.set()


def test_ctrl_c_ends_a_wait():
    may_end = threading.Event()
    with server(lambda handler: may_end.wait(60)) as place:
        for source in f"'rtsp://{place}/'", "pipeline='appsrc is-live=true ! video/x-raw'":
            expect_ctrl_c_to_end(
                f"reader = cudagrayscale.frames({source}, device=DEVICE, timeout=None)\n"
                "print(flush=True); next(reader)", delay=0.3)
        may_end.set()


def test_a_slow_reader_gets_the_newest_frame():
    with server(with_mjpeg(30, 999)) as place:
        for source in {"source": f"http://{place}/"}, {"pipeline": "videotestsrc is-live=true"}:
            with frames(**source, device=DEVICE, newest=True) as reader:
                first = next(reader).number
                time.sleep(1)
                assert next(reader).number - first > 5, source


def test_a_file_behind_a_uri_is_as_it_is_on_disk():
    image, stack = common.need_module("PIL.Image"), io.BytesIO()
    page = image.new("L", (9, 9))
    page.save(stack, "TIFF", save_all=True, append_images=[page])
    for data in [stack.getvalue(), (MEDIA / "colour.jpg").read_bytes(),
                 *(clips.path(name).read_bytes() for name in ("phone-size.mp4", "plain.ts"))]:
        with server(with_file(data)) as place:
            expect_same(read_frames(f"http://{place}/file"), read_frames(io.BytesIO(data)))
        with server(with_file(data, 0.6)) as place, raises(VideoError, "/file: "):
            read(f"http://{place}/file")


def test_a_file_of_unknown_length():
    def answer(handler):
        read_request(handler)
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + data)

    with server(answer) as place:
        for path in (MEDIA / "colour.jpg", MEDIA / "rgb.png", clips.path("index-first.mp4"),
                     clips.path("plain.mkv"), clips.path("a.gif", clips.pattern())):
            data = path.read_bytes()
            for name in "file", f"a%20d{path.suffix}":
                assert len(read(f"http://{place}/{name}")) == len(read(path)), (path, name)
            data = data[:len(data) // 2]
            with raises(VideoError, path.suffix):
                read(f"http://{place}/a{path.suffix}")


def test_a_file_may_follow_one_that_was_downloaded():
    path = clips.path("phone-size.mp4")
    with server(with_file(path.read_bytes())) as place:
        assert len(read([f"http://{place}/a.mp4", path])) == 160


def test_a_local_file_opens_nothing_else():
    requests = []
    Path("other.ts").write_bytes(clips.path("plain.ts").read_bytes())
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{}\n#EXT-X-ENDLIST\n"
    with server(requests.append) as place:
        for name, text in [("a.m3u8", playlist.format(f"http://{place}/a.ts")),
                           ("a.m3u8", playlist.format("other.ts")),
                           ("a.mp4", "ffconcat version 1.0\nfile other.ts\n"),
                           ("a.sdp", "v=0\nc=IN IP4 127.0.0.1\nm=video "
                            f"{free_port(socket.SOCK_DGRAM)} RTP/AVP 26\n")]:
            Path(name).write_text(text)
            with raises(VideoError, f"^{name}: "):
                read(name)
    assert not requests


def free_port(kind):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_failure_is_named_without_its_password():
    closed = f"127.0.0.1:{free_port(socket.SOCK_STREAM)}"
    with server(with_file(b"", status=404)) as place:
        for uri, words in [
                (f"rtsp://user:secret@{closed}/camera", f"rtsp://{closed}/camera: .*refused"),
                (f"http://user:se@cret@{place}/a.mp4", f"http://{place}/a.mp4: .*404"),
                (f"http://{place}/a.cgi?user=me&pwd=secret", "user=me.*404"),
                (f"http://{place}/a.cgi?loginpas=secret;pw=secret", "a.cgi.*404"),
                ("unknown://me@x.org:12/secret@127.0.0.1/camera", "//127.0.0.1/camera: .*Protocol"),
                ("unknown://user:my secret@127.0.0.1/camera", "//127.0.0.1/camera: .*Protocol"),
                ("unknown://user:my/secret@127.0.0.1/camera", "//127.0.0.1/camera: .*Protocol")]:
            with raises(VideoError, f"^(?!.*cret).*{words}"):
                read(uri)


def test_a_pipeline_on_loopback_and_its_loss():
    need_elements("udpsrc", "rtpvp8pay", "vp8enc")
    port = free_port(socket.SOCK_DGRAM)
    reader = frames(pipeline=f"udpsrc address=127.0.0.1 port={port} caps=application/x-rtp,"
                    "media=video,clock-rate=90000,encoding-name=VP8 ! rtpvp8depay ! vp8dec",
                    device=DEVICE, timeout=5)
    with subprocess.Popen(
            "gst-launch-1.0 -q videotestsrc is-live=true pattern=white ! vp8enc deadline=1 "
            f"keyframe-max-dist=5 ! rtpvp8pay ! udpsink host=127.0.0.1 port={port}".split()
            ) as camera:
        try:
            assert all(to_numpy(next(reader)).min() > 250 for _ in range(10))
        finally:
            camera.kill()
    with raises(TimeoutError, "No frame has come for 5 seconds"):
        list(reader)


common.main(common.tests_in(globals()))
