# SPDX-License-Identifier: LGPL-2.1-or-later
"""How examples/torch_batches.py reads one file. It needs no PyTorch, which a mock replaces."""

import contextlib
import re
import sys
import warnings
from pathlib import Path
from unittest import mock

import common
from common import H264_DECODER, MEDIA, SOURCE, built, need_elements, need_module, write_sound

# A demuxer runs on a thread of its own, so what it does at its start is a race.
REPEATS = 5

sys.modules["torch"] = mock.MagicMock(as_tensor=lambda frame: frame)
sys.path.append(str(SOURCE / "examples"))
warnings.filterwarnings("ignore", ".*is decoded on the CPU")


def load():
    built("libtorch-videos.so")
    need_elements(H264_DECODER)
    return need_module("torch_batches")


def count_frames(path, size=(61, 85)):
    with contextlib.closing(load().Video(path, size)) as video:
        while video.read() is not None:
            pass
        return video.count


def test_every_frame_comes():
    for name, length in [("moving.mp4", 23), ("phone.mp4", 5)] * REPEATS:
        assert count_frames(MEDIA / name) == length, name


def test_a_small_video_is_enlarged():
    assert count_frames(MEDIA / "phone.mp4", (100, 100)) == 5


def test_a_phone_video_is_upright_and_compact():
    with contextlib.closing(load().Video(MEDIA / "phone.mp4")) as video:
        frame = video.read()
        assert (frame.width, frame.height, frame.pitch) == (96, 192, 96)


def test_a_bad_file_is_named():
    Path("text.mp4").write_text("This is no video.\n" * 100)
    Path("empty.mp4").touch()
    Path("cut.mp4").write_bytes((MEDIA / "moving.mp4").read_bytes()[:2000])
    write_sound("sound.wav")
    for path, words in [
            ("text.mp4", "text file"),
            ("empty.mp4", "no data"),
            ("cut.mp4", "no playable streams"),
            ("sound.wav", "no video|missing a plug-in")] * REPEATS:
        try:
            count_frames(path, (100, 100))
        except load().VideoError as error:
            assert str(path) in str(error) and re.search(words, str(error)), error
        else:
            raise AssertionError(f"{path} brought no error")


common.main(common.tests_in(globals()))
