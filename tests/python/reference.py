# SPDX-License-Identifier: LGPL-2.1-or-later
"""What convert should give, from the manual's formulas in double precision."""

import numpy as np

NTSC, BT601, BT709 = (0.2989, 0.5870, 0.1140), (0.299, 0.587, 0.114), (0.2126, 0.7152, 0.0722)
# Whether each direction transposes, and then mirrors the columns and the rows.
TURNS = {"identity": (0, 0, 0), "90r": (1, 1, 0), "180": (0, 1, 1), "90l": (1, 0, 1),
         "horiz": (0, 1, 0), "vert": (0, 0, 1), "ul-lr": (1, 0, 0), "ur-ll": (1, 1, 1)}
CURVE_BOUND = 1e-4
WHITE = {"uint8": 255, "uint16": 65535, "float16": 1, "bfloat16": 1, "float32": 1}


def _areas(source, out):
    """The share of each input pixel in each output pixel."""
    edges, pixels = np.arange(out + 1)[:, None] * source / out, np.arange(source)
    starts, ends = edges[:-1], edges[1:]
    return (np.minimum(ends, pixels + 1) - np.maximum(starts, pixels)).clip(0) * out / source


def _bilinear(source, out):
    centres = ((np.arange(out)[:, None] + 0.5) * source / out - 0.5).clip(0, source - 1)
    return (1 - np.abs(centres - np.arange(source))).clip(0)


def _fit(shown, size):
    """The size of a picture that keeps its shape."""
    ratio = shown[1] / shown[0]
    if abs(size[1] - size[0] * ratio) <= max(ratio, 1) / 2:
        return size
    if size[1] > size[0] * ratio:
        return size[0], max(int(size[0] * ratio + 0.5 + 1e-9), 1)
    return max(int(size[1] / ratio + 0.5 + 1e-9), 1), size[1]


def _weigh(values, order, dtype, weights, background, decodes):
    colours = values[..., [order.index(letter) for letter in "rgb" if letter in order] or [0]]
    if decodes:
        colours = np.where(colours < 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    weights = weights or (BT709 if decodes else BT601 if dtype == "uint16" else NTSC)
    gray = colours @ (weights if len(order) > 1 else (1,))
    if "a" not in order or background == "none":
        return gray
    alpha = values[..., order.index("a")]
    return gray * alpha + (background == "white") * (1 - alpha)


def levels(values, order, dtype, *, custom_weights=None, gain=1, offset=0, background="white",
           transfer="keep", video_direction="identity", crop_top=0, crop_bottom=0, crop_left=0,
           crop_right=0, size=None, add_borders=False):
    """Takes channels last, from 0 to 1. Returns gray from 0 to 1, for an output of `dtype`."""
    gray = _weigh(values, order, dtype, custom_weights, background, transfer != "keep")
    transposes, mirrors_x, mirrors_y = TURNS[video_direction]
    gray = gray.swapaxes(-1, -2) if transposes else gray
    gray = gray[..., ::1 - 2 * mirrors_y, ::1 - 2 * mirrors_x]
    gray = gray[..., crop_top:gray.shape[-2] - crop_bottom, crop_left:gray.shape[-1] - crop_right]
    shown = gray.shape[-2:]
    size = size or shown
    height, width = _fit(shown, size) if add_borders else size
    small = min(height, shown[0]), min(width, shown[1])
    if small != shown:
        gray = _areas(shown[0], small[0]) @ gray @ _areas(shown[1], small[1]).T
    if transfer == "srgb":
        gray = gray.clip(0, 1)
        gray = np.where(gray < 0.0031308, 12.92 * gray, 1.055 * gray ** (1 / 2.4) - 0.055)
    placed = np.zeros((*gray.shape[:-2], *size))
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    if small != (height, width):
        gray = _bilinear(small[0], height) @ gray @ _bilinear(small[1], width).T
    placed[..., top:top + height, left:left + width] = gray
    return placed * gain + offset


def expect_levels(found, exact, dtype, scale=1, has_curve=False):
    """Holds `found` to the manual's bounds. `scale` is how much the options magnify errors."""
    assert found.shape == exact.shape, (found.shape, exact.shape)
    if WHITE[dtype] > 1:
        exact, bound = exact.clip(0, 1) * WHITE[dtype], 0.5 + 0.1 * scale
    else:
        rounding = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 0}[dtype]
        bound = 2e-6 * scale + np.abs(exact) * rounding
    bound += has_curve * CURVE_BOUND * scale * WHITE[dtype]
    wrong = np.argwhere(~(np.abs(found - exact) <= bound))
    assert not len(wrong), f"{found[tuple(wrong[0])]} at {wrong[0]}, not {exact[tuple(wrong[0])]}"
