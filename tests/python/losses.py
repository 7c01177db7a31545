# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files that have lost a whole frame, and whole files that a decoder says the same of."""

from pathlib import Path

import clips
import common
from clips import H264, HEVC, pattern
from cudagrayscale import Video, VideoError, _native, frames
from support import DEVICE, expect_same, raises, read_frames, to_numpy, warns

# Each has a key frame every 12, and is large enough for two threads.
WHOLE = {"h264": f"{H264}:bframes=0", "h264-b": H264, "hevc": f"{HEVC}:bframes=0:open-gop=0",
         "hevc-b": f"{HEVC}:open-gop=0:b-adapt=0:bframes=3",
         "h264-open": f"{H264}:open-gop=1", "hevc-open": f"{HEVC}:b-adapt=0:bframes=3"}


def whole(kind):
    return clips.path(f"whole-{kind}.mkv", f"{pattern('640x360', 36)} {WHOLE[kind]}")


def key_packet(kind):
    """The second key frame, which is stored before its three leading frames if it is open."""
    return 9 if kind.endswith("open") else 12


def without(kind, packet):
    return clips.path(f"lost-{packet}-{kind}.mkv",
                      rf"-i @{whole(kind).name} -c copy -bsf:v noise=drop=eq(n\,{packet})")


def expect_same_pixels(found, expected):
    """A frame's number changes when one before it is left out."""
    assert [to_numpy(f).tobytes() for f in found] == [to_numpy(f).tobytes() for f in expected]


def test_a_lost_reference_frame_is_an_error_after_right_frames():
    for kind in WHOLE:
        expected = read_frames(whole(kind))
        # Packet 5 may follow B-frames, and 13 is the first P-frame after a key frame.
        for packet in 1, 5, key_packet(kind), 13:
            for n_threads in (1, 2) if DEVICE == "cpu" else (1,):
                found = []
                with raises(VideoError, "damaged.*a frame that others refer to is missing"):
                    found.extend(frames(without(kind, packet), device=DEVICE, n_threads=n_threads))
                assert packet - 4 <= len(found) <= packet, (kind, packet, len(found))
                expect_same(found, expected[:len(found)], (kind, packet))


def test_a_video_fails_only_at_the_frames_that_need_the_lost_one():
    for kind in WHOLE:
        expected = read_frames(whole(kind))
        with Video(without(kind, 13), device=DEVICE) as video:
            with raises(VideoError, "damaged"):
                video[20]
            expect_same_pixels([video[5], video[-1]], [expected[5], expected[-1]])


def test_a_tolerant_reader_gives_the_same_on_any_device_and_recovers():
    for kind in WHOLE:
        with warns("refer to is missing"):
            found = read_frames(without(kind, 13), tolerant=True)
        with warns("refer to is missing"):
            on_cpu = list(frames(without(kind, 13), tolerant=True))
        expect_same(found, on_cpu, kind)
        expect_same_pixels(found[-12:], read_frames(whole(kind))[-12:])


def test_key_frames_alone_are_whole():
    for name in "open-gop.mp4", "hevc.mp4":
        keys = clips.path(f"keys-of-{name}.mkv", f"-i @{name} -c copy -bsf:v noise=drop=not(key)")
        expect_same_pixels(read_frames(keys), read_frames(clips.path(name))[::12])


def test_a_cut_at_an_open_key_frame_may_leave_out_the_leading_frames():
    for kind in "h264-open", "hevc-open":
        cut = clips.path(f"no-leading-{kind}.mkv", f"-i @{whole(kind).name} -c copy "
                         r"-bsf:v noise=drop=lt(n\,13)*not(eq(n\,9))")
        expected = read_frames(whole(kind))[12:]
        expect_same_pixels(read_frames(cut), expected)
        expect_same_pixels([Video(cut, device=DEVICE)[5]], [expected[5]])


def test_a_loss_before_an_i_frame_that_is_no_key_frame_is_an_error():
    """The frames after it may refer back past it."""
    clips.path("scene-cut.mkv", rf"{pattern(frames=12)} -vf negate=enable=gte(n\,4) "
               "-c:v libx264 -x264-params bframes=0:min-keyint=10")
    with raises(VideoError, "refer to is missing"):
        read_frames(clips.path("lost-before-scene-cut.mkv",
                               r"-i @scene-cut.mkv -c copy -bsf:v noise=drop=eq(n\,3)"))


def joined_at_open_key(n_frames):
    """The first frames of a file, and then all of it from its third key frame, which is open."""
    head = clips.path(f"first-{n_frames}.hevc", f"-i @hevc.mp4 -c copy -frames {n_frames}")
    tail = clips.path("from-third-key.hevc", "-ss 2.5 -i @hevc.mp4 -c copy")
    return clips.path(f"joined-after-{n_frames}.hevc", clips.joined(head.name, tail.name))


def test_the_leading_frames_at_a_join_are_no_loss():
    found = read_frames(joined_at_open_key(5))
    expect_same_pixels(found[-24:], read_frames(clips.path("hevc.mp4"))[-24:])


def test_a_join_whose_key_frame_is_dropped_is_an_error():
    """The decoder still holds the first copy of that frame."""
    with raises(VideoError, "damaged"):
        read_frames(joined_at_open_key(25))


def code(value):
    """The bits of an Exp-Golomb code."""
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def unit(header, bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    return b"\0\0\0\1" + bytes([header]) + int(bits, 2).to_bytes(len(bits) // 8, "big")


def numbered(frame_nums, allows_gaps=False, resets_at=None):
    """Writes H.264 of 16x16 that no encoder at hand makes: an IDR frame, and copies of it that have
    these values of frame_num, which has four bits."""
    sps = f"{66:08b}{0xc0:08b}{10:08b}11{code(2)}{code(1)}{allows_gaps:d}111100"
    pps = "11" "00" "111" "000" "111" "000"
    # Its one macroblock is stored as it is, from the start of a byte.
    idr = f"1{code(7)}1" "0000" "1" "00" f"1{code(25)}".ljust(32, "0") + f"{128:08b}" * 384
    data = unit(0x67, sps) + unit(0x68, pps) + unit(0x65, idr)
    for number in frame_nums:
        marking = f"1{code(5)}{code(0)}" if number == resets_at else "0"
        data += unit(0x41, f"1{code(5)}1{number:04b}00{marking}1{code(1)}")
    Path("video.h264").write_bytes(data)
    return "video.h264"


def test_a_gap_in_frame_num_is_a_loss_unless_the_stream_accounts_for_it():
    for frame_nums, reason in [([1, 2, 4, 5], {"allows_gaps": True}),
                               ([1, 2, 3, 4, 1, 2], {"resets_at": 4})]:
        assert len(read_frames(numbered(frame_nums, **reason))) == 1 + len(frame_nums)
        with raises(VideoError, "refer to is missing"):
            read_frames(numbered(frame_nums))


def test_frame_num_wraps_around():
    assert len(read_frames(numbered([*range(1, 16), 0, 1]))) == 18
    with raises(VideoError, "refer to is missing"):
        read_frames(numbered([*range(1, 16), 1]))


_native.force_nvdec(True)
common.main(common.tests_in(globals()))
