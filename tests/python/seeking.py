# SPDX-License-Identifier: LGPL-2.1-or-later
"""A Video gives the bytes and the times of frames, in any order."""

import concurrent.futures
import functools
import io
import os
import pickle
import random
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import clips
import common
from common import MEDIA, SOURCE
from cudagrayscale import Clip, Video, VideoError, _cursors, _native, frames
from support import DEVICE, expect_ctrl_c_to_end, expect_same, raises, to_numpy

PICTURES = ("TIFF", "GIF", "PNG", "WEBP")


def expect_clip(clip, numbers, whole):
    assert isinstance(clip, Clip) and len(clip) == len(numbers) and clip.numbers == numbers
    assert clip.times == [whole[number].time for number in numbers], numbers
    for number, found in zip(numbers, to_numpy(clip), strict=True):
        assert np.array_equal(found, whole[number]), (number, numbers)


def ask_at_random(video, whole, seed, rounds):
    chance, count = random.Random(seed), len(whole)
    for _ in range(rounds):
        index = chance.randrange(-count, count)
        expect_same([video[index]], [whole[index]], index)
        part = slice(chance.randrange(-count, count), chance.choice((None, chance.randrange(99))),
                     chance.choice((None, 2, 5, -1, -7)))
        expect_clip(video[part], list(range(count)[part]), whole)
        numbers = chance.choices(range(count), k=chance.choice((1, 3, 9)))
        expect_clip(video[numbers], numbers, whole)


def expect_the_frames(source, **keywords):
    whole = list(frames(source, **keywords))
    if len({frame.shape for frame in whole}) > 1:
        with raises(ValueError, "needs the keyword size"):
            Video(source, device=DEVICE)[:]
        expect_clip(Video(source, device=DEVICE)[50:53], [50, 51, 52], whole)
        return expect_the_frames(source, size=(50, 70))
    with Video(source, device=DEVICE, **keywords) as video:
        assert video.shape == (len(whole), *whole[0].shape) and len(video) == len(whole)
        assert video.times == [frame.time for frame in whole]
        expect_same(video, whole)
        ask_at_random(video, whole, 1, 6)
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda seed: ask_at_random(video, whole, seed, 1), range(8)))
        ask_at_random(pickle.loads(pickle.dumps(video)), whole, 2, 1)
        if DEVICE == "cpu":
            if not (child := os.fork()):
                try:
                    ask_at_random(video, whole, 3, 1)
                    os._exit(0)
                finally:
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0


def animation(kind, every=4):
    image, file = common.need_module("PIL.Image"), io.BytesIO()
    first, *others = (image.fromarray(np.asarray(frame)).convert("RGB")
                      for frame in frames(clips.path("plain.mp4"), every=every, size=(36, 64)))
    first.save(file, kind, save_all=True, append_images=others, duration=70)
    return file


def test_stacks_animations_and_pictures():
    for source in *map(animation, PICTURES), MEDIA / "colour.jpg", MEDIA / "rgb16.png":
        expect_the_frames(source, dtype="uint16")


def test_the_sample_files():
    for path in sorted(MEDIA.glob("*.[mw]*[!z]")):
        expect_the_frames(path, dtype="float16", size=(20, 30), add_borders=True)


def test_file_objects():
    for name in "plain.mp4", "mpeg4.avi":
        expect_the_frames(io.BytesIO(clips.path(name).read_bytes()))
    with open(clips.path("plain.ts"), "rb") as file:
        ask_at_random(Video(file, device=DEVICE), list(frames(file)), 1, 3)


def test_a_long_request_is_split():
    least, _cursors._LEAST_PIXELS_A_PART = _cursors._LEAST_PIXELS_A_PART, 1
    try:
        for name in "plain.mp4", "open-gop.mp4", "hevc.ts", "mpeg2.mpg", "two-sizes.ts":
            expect_the_frames(clips.path(name), n_threads=4)
    finally:
        _cursors._LEAST_PIXELS_A_PART = least


class Counting(io.BytesIO):
    count = starts = 0

    def read(self, size):
        self.starts += self.tell() < 99
        self.count += len(data := super().read(size))
        return data


def test_a_late_frame_reads_little_of_the_file():
    for suffix, codec in ("mp4", "copy"), ("mkv", "copy"), ("ts", "copy"), ("flv", "copy"), (
            "avi", "mpeg4 -bf 2 -q:v 9"):
        file = Counting(clips.path(
            f"long.{suffix}", f"-stream_loop 11 -i @phone-size.mp4 -c:v {codec}").read_bytes())
        video = Video(file, device=DEVICE)
        for number in 900, 400:
            file.count = 0
            assert video[number].number == number
            assert file.count < len(file.getvalue()) / 5, (suffix, number, file.count)


def test_the_first_key_frame_after_other_parameter_sets():
    """The first part has its own only in the file's header."""
    first, second = (clips.path(f"crf-{crf}.mp4", f"{clips.pattern()} {clips.H264}:repeat-headers="
                                f"{int(crf > 30)} -profile:v baseline -crf {crf}")
                     for crf in (23, 37))
    listing = clips.path("list.txt", clips.listed(first.name, second.name))
    path = clips.path("two-pps.mp4", f"-f concat -auto_convert 0 -i @{listing.name} -c copy")
    video, whole = Video(path, device=DEVICE), list(frames(path))
    for number in 60, 61, 62, 5:
        expect_same([video[number]], [whole[number]])


def test_reading_in_order_decodes_each_frame_once():
    for file in Counting(animation("GIF", 1).getvalue()), Counting(clips.path(
            "long-refresh.mp4", "-stream_loop 9 -i @intra-refresh.mp4 -c copy").read_bytes()):
        video = Video(file, device=DEVICE)
        file.starts = 0
        assert len(list(video)) == len(video) >= 48
        assert file.starts < 9, file.starts


def test_times_and_the_rate():
    video = Video(clips.path("plain.mp4"), device=DEVICE)
    assert video.rate == 10 and video.at(0.3).number == 3
    assert video.at([0, 0.0999, 0.1, 4.79, 7 * 0.1]).numbers == [0, 0, 1, 47, 7]
    assert video.at(np.array([1.5, 2.0])).times == [1.5, 2.0]
    for seconds in -0.01, 4.8, float("nan"):
        with raises(IndexError, "plain.mp4 lasts 4.8 seconds"):
            video.at([1, seconds])
    varying = Video(clips.path("variable-rate.mkv"), device=DEVICE)
    assert varying.at(varying.times).numbers == list(range(48)) and 0.5 < varying.rate < 1
    assert Video(clips.path("late-video.mkv")).at(0).number == 0
    assert abs(Video(animation("GIF")).rate - 1 / 0.07) < 1e-6


def test_indices_behave_as_those_of_a_list():
    video = Video(clips.path("plain.mp4"), device=DEVICE, dtype="bfloat16")
    assert video[np.int64(-1)].number == 47 and video[np.array([3])].numbers == [3]
    assert video[range(3)].numbers == [0, 1, 2] and video[40:99].shape == (8, 144, 256)
    assert video[9:3].shape == video[[]].shape == (0, 144, 256) and video[:0].dtype == "bfloat16"
    for key in 48, -49, [0, 48], 2**70:
        with raises(IndexError, "plain.mp4 has 48 frames"):
            video[key]
    for key in 1.0, (1, 2), "1", None, [1.5], np.array([True, False]):
        with raises(TypeError, "integer"):
            video[key]


def test_a_clip_is_one_array_that_outlives_its_video():
    with Video(clips.path("plain.mp4"), dtype="float32") as video:
        clip, empty = video[3:6], video[:0]
    first, second = np.asarray(clip), np.from_dlpack(clip)
    assert first.shape == second.shape == (3, 144, 256) and first.strides == second.strides
    assert first.flags.c_contiguous and first.ctypes.data == second.ctypes.data
    assert np.asarray(empty).shape == (0, 144, 256)
    with raises(ValueError, "closed"):
        video[0]


def test_bad_sources_and_keywords():
    os.mkfifo("pipe")
    common.write_sound("sound.wav")
    Path("cut.mkv").write_bytes(clips.path("plain.mkv").read_bytes()[:-9999])
    for kind, words, source, keywords in [
            (FileNotFoundError, "gone", "gone", {}), (ValueError, "can seek", "pipe", {}),
            (ValueError, "^(?!.*secret).*can seek", "unknown://user:secret@127.0.0.1/", {}),
            (VideoError, "^sound.wav: It has no video", "sound.wav", {}),
            (VideoError, "^cut.mkv: .*cut short", "cut.mkv", {}),
            (TypeError, "no keyword .every", MEDIA / "h264.mp4", {"every": 2}),
            (ValueError, "h264.mp4: .*leaves nothing", MEDIA / "h264.mp4", {"crop_top": 999})]:
        with raises(kind, words):
            Video(source, device=DEVICE, **keywords)


def test_a_clip_that_memory_cannot_hold():
    video = Video(clips.path("plain.mp4"), device=DEVICE, size=(4000, 4000), dtype="float32")
    with raises(MemoryError, "(?i)allocate|memory"):
        video[[5] * 3_000_000]
    assert to_numpy(video[5]).std() > 0


def test_a_file_that_has_changed_gives_no_other_frame():
    data = clips.path("plain.mp4").read_bytes()
    Path("a.mp4").write_bytes(data)
    video, in_memory = Video("a.mp4", device=DEVICE), Video(file := io.BytesIO(data), device=DEVICE)
    pickled = pickle.dumps(video)
    shutil.copy(clips.path("open-gop.mp4"), "a.mp4")
    file.getbuffer()[len(data) // 2] ^= 1
    for each in video, pickle.loads(pickled), pickle.loads(pickle.dumps(video)):
        with raises(VideoError, "a.mp4: It has changed"):
            each[30]
    in_memory._contents.frames.close()  # Its demuxer has the old bytes in its buffer.
    with raises(VideoError, "It has changed"):
        in_memory[:]


def test_damage_spoils_only_the_frames_that_need_it():
    """NVDEC does not tell of damage within a frame, so this runs on the CPU."""
    data = bytearray(clips.path("phone-size.mp4").read_bytes())
    data[len(data) // 2:len(data) // 2 + 99] = bytes(range(99))
    video, whole = Video(io.BytesIO(data), n_threads=1), list(frames(clips.path("phone-size.mp4")))
    failures = 0
    for number in random.Random(1).sample(range(80), 80):
        try:
            expect_same([video[number]], [whole[number]])
        except VideoError:
            failures += 1
    assert 0 < failures <= 12, failures


def test_a_pickle_notices_a_change_in_the_middle_of_its_file():
    data = bytearray(clips.path("mono.y4m").read_bytes())
    Path("a.y4m").write_bytes(data)
    pickled = pickle.dumps(Video("a.y4m"))
    data[len(data) // 2 + 99] ^= 1
    Path("a.y4m").write_bytes(data)
    with raises(VideoError, "It has changed"):
        pickle.loads(pickled)[0]


def test_many_videos_hold_few_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (400, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    before = len(os.listdir("/proc/self/fd"))
    videos = [Video(clips.path("i420.avi"), device=DEVICE) for _ in range(10000)]
    assert all(video[3].number == 3 for video in videos[::10])
    del videos
    assert len(os.listdir("/proc/self/fd")) <= before


def test_ctrl_c_ends_a_long_request():
    path = clips.path("long.mp4", "-stream_loop 11 -i @phone-size.mp4 -c:v copy")
    expect_ctrl_c_to_end(
        f"video = cudagrayscale.Video({str(path)!r}, size=(9, 9), device=DEVICE)\n"
        "numbers = list(range(960)) * 500; print(flush=True); video[numbers]", delay=1)


def test_the_example():
    common.need_module("torch")
    output = subprocess.check_output(
        [sys.executable, SOURCE / "examples/torch_clips.py", *[clips.path("plain.mp4")] * 4,
         MEDIA / "phone.mp4"], text=True)
    assert output == "".join(f"a batch of shape ({n}, 1, 16, 112, 112)\n" for n in (4, 1)), output


def test_the_manual():
    shutil.copy(clips.path("long.mp4", "-stream_loop 11 -i @phone-size.mp4 -c:v copy"), "video.mp4")
    names = {}
    exec(common.manual_block("cudagrayscale.Video(\"video.mp4\", size"), names)
    assert names["clip"].shape == (16, 112, 112)


_native.force_nvdec(True)
common.main({name: functools.partial(lambda name: expect_the_frames(clips.path(name)), name)
             for name in clips.RECIPES} | common.tests_in(globals()))
