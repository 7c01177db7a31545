# SPDX-License-Identifier: LGPL-2.1-or-later
"""auto_contrast, through convert, frames and Video."""

import io

import numpy as np

import clips
import common
from cudagrayscale import Video, convert
from support import DEVICE, expect_same, raises, read, read_frames, to_numpy

Image, ImageOps = common.need_module("PIL.Image"), common.need_module("PIL.ImageOps")


def stretch(array, **options):
    """Converts gray on the device. A GPU must give the bytes of the CPU."""
    options |= {"channel_axis": None, "auto_contrast": True}
    gray = convert(array, **options)
    if DEVICE == "cuda":
        found = convert(common.need_module("cupy").asarray(array), **options).get()
        assert np.array_equal(found, gray, equal_nan=True)
    return gray


def drifting(shape):
    """Thermal pictures, each with a level and a spread of its own."""
    random = np.random.default_rng(1)
    level, spread = (random.uniform(low, high, (*shape[:-2], 1, 1))
                     for low, high in ((10_000, 50_000), (20, 2000)))
    return (level + spread * random.standard_normal(shape)).clip(0, 65535).astype("uint16")


def expect_stretched(found, pictures):
    """For pictures that are small enough to be sampled whole."""
    ordered = np.sort(pictures.reshape(*pictures.shape[:-2], 1, -1).astype(float))
    outliers = ordered.shape[-1] // 200
    low, high = ordered[..., [outliers]], ordered[..., [-1 - outliers]]
    assert np.abs(found - ((pictures - low) / (high - low)).clip(0, 1)).max() <= 1e-6


def test_each_picture_of_a_batch_is_stretched_by_itself():
    for shape in (7, 32, 32), (2, 3, 100, 120), (70_001, 3, 5), (5, 1, 300), (5, 300, 1):
        pictures = drifting(shape)
        expect_stretched(stretch(pictures, dtype="float32", n_threads=4), pictures)
    pictures = drifting((4, 6, 40, 50))[::-1, ::2]
    expect_stretched(stretch(pictures, dtype="float32", crop_top=9, crop_left=3),
                     pictures[..., 9:, 3:])


def test_a_batch_that_is_resized_equals_its_pictures():
    pictures = drifting((5, 300, 200))
    for options in {"size": (84, 84)}, {"size": (400, 400), "add_borders": True}, {}:
        assert np.array_equal(stretch(pictures, **options),
                              [stretch(picture, **options) for picture in pictures])


def test_half_a_percent_of_a_large_picture_is_clamped_at_each_end():
    gray = stretch(drifting((6, 1080, 1920)).astype("float32"))
    for level in 0, 1:
        assert np.all(np.abs((gray == level).mean((1, 2)) - 0.005) < 0.002)


def test_it_agrees_with_pillow():
    """Pillow rounds down."""
    picture = np.random.default_rng(1).normal(90, 12, (100, 150)).astype("uint8")
    theirs = np.asarray(ImageOps.autocontrast(Image.fromarray(picture), cutoff=0.5))
    assert set(np.unique(stretch(picture).astype(int) - theirs)) <= {0, 1}


def test_a_picture_must_fit_one_frame():
    with raises(ValueError, "auto_contrast.*32768"):
        stretch(np.zeros((2, 40_000), "uint8"))


def test_the_pages_of_a_stack():
    pages, file = drifting((3, 60, 80)), io.BytesIO()
    first, *others = map(Image.fromarray, pages)
    first.save(file, "TIFF", save_all=True, append_images=others)
    expect_stretched(np.array(read(file, auto_contrast=True, dtype="float32")), pages)
    with Video(file, auto_contrast=True, dtype="float32", device=DEVICE) as video:
        expect_stretched(to_numpy(video[:]), pages)


def test_a_video():
    path, keywords = clips.path("plain.mp4"), {"size": (72, 128), "dtype": "float32"}
    whole = read_frames(path, auto_contrast=True, **keywords)
    expect_stretched(np.array(list(map(to_numpy, whole))), np.array(read(path, **keywords)))
    with Video(path, auto_contrast=True, device=DEVICE, **keywords) as video:
        expect_same([video[30], video[2]], [whole[30], whole[2]])
        assert np.array_equal(to_numpy(video[5:40:7]), list(map(to_numpy, whole[5:40:7])))


common.main(common.tests_in(globals()))
