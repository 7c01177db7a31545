# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files that are cut short, damaged or too large."""

import io
import os
import random
import resource
import struct
import warnings
import zlib
from pathlib import Path

import clips
import common
from common import MEDIA
from cudagrayscale import Video, VideoError, _native, frames
from support import DEVICE, expect_same, raises, read, read_frames, warns

ROUNDS = int(os.environ.get("CUDAGRAYSCALE_TEST_MUTATIONS", 4))


def read_until_failure(source, words):
    found = []
    with raises(VideoError, words):
        found.extend(frames(source, device=DEVICE))
    return found


def test_a_file_that_is_cut_short_fails_after_the_frames_that_it_has():
    for name in ("index-first.mp4", "fragmented.mp4", "plain.mkv", "plain.flv", "unknown-size.mkv",
                 "mjpeg.avi", "mjpeg.mov", "mono.y4m", "ffv1.nut", "vp9.webm", "plain.ts",
                 "bare.mjpeg"):
        data = clips.path(name).read_bytes().replace(b"ftypqt", b"freeqt")
        whole = read_frames(clips.path(name))
        # A cut between two packets would leave some of them a whole file.
        Path("video").write_bytes(data[:len(data) * 61 // 100])
        found = read_until_failure("video", "^video: It is (damaged|cut short)")
        assert 0.3 < len(found) / len(whole) < 0.7, (name, len(found))
        # Frames that are shown before the last few may have been stored after them.
        expect_same(found[:-3], whole[:len(found)][:-3], name)
        with warns("^video: It is (damaged|cut short)"):
            assert len(read("video", tolerant=True)) >= len(found), name


def test_a_cut_between_two_frames_is_noticed():
    for name in "mjpeg.avi", "mjpeg.mov", "mjpeg.mkv":
        data = clips.path(name, "-i @mjpeg.avi -c copy" * name.endswith("mkv")).read_bytes()
        Path("video").write_bytes(b"\xff\xd9".join([*data.split(b"\xff\xd9")[:5], b""]))
        assert len(read_until_failure("video", "cut short")) == 5, name


def test_bytes_behind_a_file_are_no_damage():
    for name in "plain.mp4", "plain.mkv", "mjpeg.avi", "vp9.webm":
        Path("video").write_bytes(clips.path(name).read_bytes() + b"A camera's own bytes" * 9)
        expect_same(read_frames("video"), read_frames(clips.path(name)), name)


def test_a_frame_that_cannot_be_decoded_is_named():
    parts = clips.path("mjpeg.avi").read_bytes().split(b"\xff\xc0\0\x11")
    for number in 0, 7:
        # The header of one frame now names a process that no decoder has.
        Path("video").write_bytes(b"\xff\xc0\0\x11".join(parts[:number + 1]) + b"\xff\xcd\0\x11"
                                  + b"\xff\xc0\0\x11".join(parts[number + 1:]))
        assert len(read_until_failure("video", f"^video: .* near frame {number}:")) == number
        with warns(f"near frame {number}:"):
            assert len(read("video", tolerant=True)) == 11


def test_no_frame_is_made_up():
    """NVDEC does not tell of damage within a frame, so this runs on the CPU."""
    data = bytearray(clips.path("phone-size.mp4").read_bytes())
    data[len(data) // 2:len(data) // 2 + 99] = bytes(range(99))
    Path("video.mp4").write_bytes(data)
    for n_threads in 1, *[4] * 20:
        found = []
        with raises(VideoError, "damaged"):
            found.extend(frames("video.mp4", n_threads=n_threads))
        assert 20 < len(found) < 60, len(found)


def test_packets_that_a_transport_stream_lacks_are_noticed():
    data = clips.path("long.ts", "-stream_loop 11 -i @phone-size.mp4 -c:v copy").read_bytes()
    silent = 0
    for start in range(188 * 99, 188 * 999, 188 * 45):
        try:
            list(frames(io.BytesIO(data[:start] + data[start + 188 * 8:188 * 1200]), n_threads=1))
            silent += 1
        except VideoError:
            pass
    # A loss just before a key frame looks like a join.
    assert silent <= 4, silent


def test_a_bad_file_is_named_after_the_frames_before_it():
    for name in "text.mp4", "text.txt":
        Path(name).write_text("This is no video.\n" * 100)
    Path("empty.mp4").touch()
    Path("cut.mp4").write_bytes((MEDIA / "moving.mp4").read_bytes().replace(b"moov", b"junk"))
    Path("cut.png").write_bytes((MEDIA / "rgb.png").read_bytes()[:99])
    common.write_sound("sound.wav")
    for name, words in [("text.mp4", "no video"), ("text.txt", "no video"),
                        ("empty.mp4", "no video"), ("cut.mp4", "moov atom not found"),
                        ("cut.png", "truncated"), ("sound.wav", "has no video")]:
        sources = [MEDIA / "phone.mp4", name, MEDIA / "phone.mp4"]
        assert len(read_until_failure(sources, f"^{name}: .*{words}")) == 5
        with warns(f"^{name}: .*{words}"):
            found = read_frames(sources, tolerant=True)
        assert [frame.source for frame in found] == [0] * 5 + [2] * 5


def test_a_tolerant_list_goes_on_past_any_failure():
    small, large = MEDIA / "rgb.png", MEDIA / "tall.jpg"
    for source, words in ("gone.png", "No such file"), (".", "directory"), (small, "nothing of"):
        with warns(words):
            found = read_frames([large, source, large], tolerant=True, crop_top=100)
        assert [frame.source for frame in found] == [0, 2]


def huge_png(side):
    data = bytearray((MEDIA / "rgb.png").read_bytes())
    struct.pack_into(">2I", data, 16, *side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return data


def test_sizes_past_the_limits_are_refused_before_memory_is_taken():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mjpeg = clips.path("mjpeg.avi").read_bytes()
    for data in [huge_png((40000, 2000)), huge_png((30000, 30000)),
                 b"YUV4MPEG2 W40000 H4000 F10:1 Cmono\nFRAME\n" + bytes(999),
                 mjpeg.replace(b"\x11\x08\0\x90\x01\0", b"\x11\x08\x7f\0\x7f\0")]:
        with raises(VideoError, "limit|cannot be decoded"):
            read(io.BytesIO(data))
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 50 << 10


def mutate(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 3, 30))):
        # Most of the structure lies at the two ends.
        at = int(chance.choice((1, -1)) * chance.random() ** 3 * len(data)) % len(data)
        data[at:at + chance.choice((0, 1, 1, 1, 4))] = chance.randbytes(1)
    return io.BytesIO(data[:chance.choice((len(data), chance.randrange(len(data))))])


def test_damage_never_crashes_or_hangs():
    _native.force_nvdec(False)
    chance, outcomes = random.Random(1), set()
    for path in [*map(clips.path, clips.RECIPES), *sorted(MEDIA.glob("*.[pjm]*[!z]"))] * ROUNDS:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                read_frames(mutate(path.read_bytes(), chance), size=(8, 8),
                            every=chance.choice((1, 5)), tolerant=chance.random() < 0.3)
                Video(mutate(path.read_bytes(), chance), size=(8, 8), device=DEVICE)[::-7]
            outcomes.add("read")
        except VideoError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


_native.force_nvdec(True)
common.main(common.tests_in(globals()))
