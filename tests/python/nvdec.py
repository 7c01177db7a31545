# SPDX-License-Identifier: LGPL-2.1-or-later
"""How NVDEC's decoders start, end and go on to other files, shown on a mock."""

import concurrent.futures
import ctypes
import os
import sys

import clips
import common
from cudagrayscale import Video, _native, frames
from support import expect_same, read_frames

MOCK = str(common.BUILD / "tests/tools/mocks/libmock-nvdec.so")
N_THREADS, N_JOBS = 8, 18


def counter(name):
    return ctypes.c_int.in_dll(ctypes.CDLL(MOCK), name)


def read(name, _number):
    list(frames(clips.path(name), device="cuda", size=(8, 8)))


def seek(name, number):
    with Video(clips.path(name), device="cuda", size=(8, 8)) as video:
        for share in 0.1 * (number % 2), 0.5, 0.25, 0.9:
            video[int(share * len(video))]


def expect_no_clash(job, *names):
    """Every other job reads a file that changes its size, and so restarts its decoder."""
    starts, clashes = counter("mock_starts"), counter("mock_clashes")
    starts.value = clashes.value = 0
    job(names[0], 0)
    assert starts.value > 0, "it does not use NVDEC"
    with concurrent.futures.ThreadPoolExecutor(N_THREADS) as pool:
        futures = [pool.submit(*call, number) for number in range(N_JOBS)
                   for call in ((job, names[number % len(names)]), (read, "two-sizes.ts"))]
    for future in futures:
        future.result()
    assert clashes.value == 0, (clashes, starts)


def test_vp8_of_another_size_is_left_to_the_cpu():
    """The mock's frames are blank. This comes first, since an idle decoder could do the work."""
    path = clips.path("two-sizes-vp8.webm")
    whole = list(frames(path))
    expect_same(read_frames(path)[48:], whole[48:])
    for numbers in [0, 50], [50, 99]:
        with Video(path, device="cuda") as video:
            expect_same([video[number] for number in numbers][1:], [whole[numbers[1]]])


def test_a_decoder_that_is_left_early_gives_the_next_reader_no_frame():
    """At a closed GOP, the H.265 decoder lets out several frames at once."""
    path = clips.path("closed-gop-hevc.mp4")
    times = [frame.time for frame in frames(path)]
    for last in range(8, 13):
        with Video(path, device="cuda") as video:
            video[last - 1], video[last]
        assert [frame.time for frame in read_frames(path)] == times, last


def test_seeks():
    expect_no_clash(seek, "plain.mp4")


def test_seeks_across_a_change_of_size():
    expect_no_clash(seek, "two-sizes-vp9.webm")


def test_a_file_whose_header_has_another_sps():
    expect_no_clash(read, "stale-header-hevc.mp4")


def test_changes_of_size():
    expect_no_clash(read, "two-sizes-hevc.ts", "two-sizes-vp8.webm", "two-sizes-vp9.webm")


def test_more_kinds_of_track_than_there_are_idle_decoders():
    expect_no_clash(read, "cropped.mp4", "deep-open-gop.mp4", "full-range.mp4", "interlaced.mp4",
                    "intra-refresh.mp4", "larger.ts", "hevc.mp4", "hevc-layers.mp4", "vp8.webm")


if MOCK not in (preloaded := os.environ.get("LD_PRELOAD", "")):
    os.execve(sys.executable, sys.orig_argv, os.environ | {"LD_PRELOAD": f"{preloaded} {MOCK}"})
_native.force_nvdec(True)
common.main(common.tests_in(globals()))
