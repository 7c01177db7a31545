# SPDX-License-Identifier: LGPL-2.1-or-later
"""convert, with seeded mixtures of layouts, strides, dtypes and options. CuPy holds the arrays on
the GPU, whose bytes must be those of the CPU."""

import ctypes
import os
import random
from typing import NamedTuple

import numpy as np

import common
import reference
import support
from cudagrayscale import convert
from support import DEVICE, Bfloat

MIXTURES = int(os.environ.get("CUDAGRAYSCALE_TEST_MIXTURES", 1000))
ORDERS = ("y", "rgb", "rgb", "rgb", "bgr", "rgba", "bgra", "argb", "abgr", "rgbx", "bgrx", "xrgb")
SIZES = ((1, 1), (1, 70), (9, 1), (7, 5), (32, 32), (28, 28), (21, 160), (48, 64), (13, 131))
POISON = 0x55


class View(NamedTuple):
    """A part of a compact array, whose axes are then put in another order."""

    base: np.ndarray
    part: tuple
    axes: list

    def of(self, base):
        return base[self.part].transpose(self.axes)


def choose_view(dice, shape, dtype, memory_order, whole_axes):
    """Axes lie in memory in `memory_order`. Those in `whole_axes` are neither cut nor stepped."""
    sizes, part = [], []
    for axis in memory_order:
        step, before, after = 1, 0, 0
        if axis not in whole_axes and dice.random() < 0.3:
            step, before, after = dice.choice((1, 1, -1, 2)), dice.randrange(3), dice.randrange(3)
        sizes.append(before + shape[axis] * abs(step) + after)
        places = range(before, sizes[-1] - after)[::step]
        part.append(slice(places.start, places.stop if places.stop >= 0 else None, step))
    base = np.empty(sizes, "uint16" if dtype == "bfloat16" else dtype)
    base.view(np.uint8)[...] = POISON
    return View(base, tuple(part), np.argsort(memory_order).tolist())


def choose_options(dice, height, width):
    options = {}
    if dice.random() < 0.3:
        options["video_direction"] = turn = dice.choice(list(reference.TURNS))
        height, width = (width, height) if reference.TURNS[turn][0] else (height, width)
    if dice.random() < 0.3:
        for name, side in ("top", height), ("bottom", height), ("left", width), ("right", width):
            options[f"crop_{name}"] = dice.randrange(side // 3 + 1)
    if dice.random() < 0.45:
        most = dice.choice((1, 1, 2))
        options["size"] = dice.randint(1, most * height), dice.randint(1, most * width)
        options["add_borders"] = dice.random() < 0.3
    if dice.random() < 0.2:
        options["transfer"] = dice.choice(("linear", "srgb"))
    elif dice.random() < 0.2:
        options |= {"custom_weights": (-0.25, 1, 0.25), "gain": -1.5, "offset": 1.25}
    return options | {"background": dice.choice(("white", "white", "black", "none"))}


def to_values(array, dtype):
    return (support.from_bfloat(array) if dtype == "bfloat16" else array).astype(float)


def fill(dice, array, dtype):
    values = np.random.default_rng(dice.getrandbits(32)).random(array.shape, np.float32)
    array[...] = (values.view(np.uint32) >> 16 if dtype == "bfloat16"
                  else values * reference.WHITE[dtype])


def lend(array, dtype):
    return Bfloat(array) if dtype == "bfloat16" else array


def check_mixture(dice):
    source, result = dice.choice(list(reference.WHITE)), dice.choice(list(reference.WHITE))
    # What only has DLPack cannot be copied, so it must be usable as it lies.
    may_copy = "bfloat16" not in (source, result)
    order = dice.choice([each for each in ORDERS if may_copy or each[0] not in "ax"])
    batch = dice.choice(([], [3], [3], [40], [2, 3], [2, 1, 3, 2]))
    shape, count = [*batch, *dice.choice(SIZES)], len(batch) + 2
    options = choose_options(dice, *shape[-2:])
    axis = dice.choice((count, count, count - 2, dice.randint(0, count)))
    keepdims = dice.random() < 0.3

    # The channels are the last axis here, wherever they lie in memory and in the array.
    in_memory = list(range(count))
    if dice.random() < 0.3:
        in_memory[:-1] = dice.sample(in_memory[:-1], count - 1)
    channels_at = dice.choice((count, count, count - 2, dice.randint(0, count)))
    whole = [] if may_copy else [count - 1, count]
    rgb = choose_view(dice, [*shape, len(order)], source,
                      in_memory[:channels_at] + [count] + in_memory[channels_at:], whole)
    fill(dice, rgb.of(rgb.base), source)
    values = to_values(rgb.of(rgb.base), source) / reference.WHITE[source]
    exact = reference.levels(values, order, result, **options)
    gray = choose_view(dice, exact.shape, result, in_memory, whole)
    options |= {} if order == "y" else {"order": order}

    def run(xp):
        base, array = xp.array(gray.base), xp.moveaxis(rgb.of(xp.asarray(rgb.base)), -1, axis)
        out = xp.expand_dims(gray.of(base), axis) if keepdims else gray.of(base)
        convert(lend(array, source), lend(out, result), keepdims=keepdims,
                channel_axis=dice.choice((axis, axis - count - 1)), **options)
        return base

    written = run(np)
    if DEVICE == "cuda":
        assert run(common.need_module("cupy")).get().tobytes() == written.tobytes()
    found = gray.of(written)
    reference.expect_levels(to_values(found, result), exact, result,
                            3.5 if "gain" in options else 1, "transfer" in options)
    for place in np.ndindex(*batch):
        alone = np.empty(exact.shape[-2:], found.dtype)
        picture = np.moveaxis(rgb.of(rgb.base)[place], -1, own_axis := max(axis - len(batch), 0))
        convert(lend(picture, source), lend(alone, result), channel_axis=own_axis, **options)
        assert alone.tobytes() == found[place].tobytes(), place
    gray.of(written)[...] = gray.of(gray.base)
    assert written.tobytes() == gray.base.tobytes(), "bytes outside out were written"


def test_mixtures():
    for seed in range(MIXTURES):
        try:
            check_mixture(random.Random(seed))
        except AssertionError as error:
            raise AssertionError(f"with the seed {seed}: {error}") from error


def on_device(array):
    return common.need_module("cupy").asarray(array) if DEVICE == "cuda" else array


def test_more_pictures_than_a_launch_or_a_thread_takes():
    for shape, options in [((70_001, 4, 16, 3), {"size": (3, 7)}),
                           ((70_001, 2, 3, 3), {"size": (8, 8), "add_borders": True}),
                           ((70_001, 2, 3, 3), {"video_direction": "90r", "transfer": "linear"}),
                           ((70_001, 8, 8, 3), {}), ((70_001, 9, 9, 3), {"crop_left": 2}),
                           ((150, 210, 160, 3), {"size": (84, 84), "crop_top": 34}),
                           ((3, 1100, 1500, 3), {"size": (50, 50)})]:
        rgb = support.random_rgb(shape, "uint8")
        gray = convert(on_device(rgb), n_threads=4, **options)
        reference.expect_levels(gray.get() if DEVICE == "cuda" else gray,
                                reference.levels(rgb / 255, "rgb", "uint8", **options), "uint8",
                                has_curve="transfer" in options)


def count_launches(rgb, out=None, **options):
    """The nodes of a graph that captures the call, which must give what the call itself does."""
    cupy, count = common.need_module("cupy"), ctypes.c_size_t()
    expected = convert(rgb, **options)
    out = cupy.zeros_like(expected) if out is None else out
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        convert(rgb, out, **options)
        graph = stream.end_capture()
        graph.launch(stream)
        assert cupy.array_equal(out, expected)
    assert not support.driver().cuGraphGetNodes(ctypes.c_void_p(graph.graph), None,
                                                ctypes.byref(count))
    return count.value


def a_batch_takes_the_launches_of_one_picture():
    frames = on_device(support.random_rgb((512, 210, 160, 3), "uint8"))
    clips = on_device(support.random_rgb((4, 3, 16, 64, 64), "float32"))
    stack = on_device(np.zeros((512, 4, 84, 84), np.uint8))
    assert count_launches(frames) == count_launches(frames[:, 34:194, 8:150]) == 1
    assert count_launches(frames, stack[:, 3], size=(84, 84)) == 1
    assert count_launches(clips[:, :, ::3], channel_axis=1, size=(9, 9)) == 1
    options = {"size": (300, 300), "add_borders": True, "transfer": "srgb", "crop_top": 9,
               "auto_contrast": True}
    assert count_launches(frames[::2], **options) == count_launches(frames[0], **options)


common.main(common.tests_in(globals()) | (
    {"a batch takes the launches of one picture": a_batch_takes_the_launches_of_one_picture}
    if DEVICE == "cuda" else {}))
