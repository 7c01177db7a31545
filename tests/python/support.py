# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the package's tests share. Through the driver, they reach GPU memory with no library."""

import contextlib
import ctypes
import functools
import re
from ctypes import byref, c_size_t, c_void_p

import numpy as np

from common import BACKEND

DEVICE = "cpu" if BACKEND == "cpu" else "cuda"
DTYPES = ("uint8", "uint16", "float16", "float32")
NTSC, BT601 = (0.2989, 0.5870, 0.1140), (0.299, 0.587, 0.114)


@contextlib.contextmanager
def raises(kind, words):
    try:
        yield
    except kind as error:
        assert re.search(words, str(error)), error
    else:
        raise AssertionError(f"no {kind} about {words}")


def white(dtype):
    return np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1


def random_rgb(shape, dtype):
    return (np.random.default_rng(1).random(shape) * white(dtype)).astype(dtype)


def expect_gray(gray, rgb, weights=None, gain=1, offset=0, background=1):
    """Holds `gray` to the manual's bounds, against double precision."""
    assert gray.shape == rgb.shape[:-1], gray.shape
    weights = weights or (BT601 if gray.dtype == np.uint16 else NTSC)
    values = rgb.astype(float) / white(rgb.dtype)
    exact = values[..., :3] @ weights
    if rgb.shape[-1] == 4 and background is not None:
        exact = exact * values[..., 3] + background * (1 - values[..., 3])
    exact = exact * gain + offset
    scale = max(1, sum(map(abs, weights))) * max(1, abs(gain)) + abs(offset)
    if gray.dtype.kind == "u":
        exact, bound = exact.clip(0, 1) * white(gray.dtype), 0.5 + 0.1 * scale
    else:
        bound = 2e-6 * scale + (np.abs(exact) * 2.0**-11 if gray.dtype == np.float16 else 0)
    wrong = np.argwhere(~(np.abs(gray - exact) <= bound))
    assert not len(wrong), f"{gray[tuple(wrong[0])]} at {wrong[0]}, not {exact[tuple(wrong[0])]}"


@functools.cache
def driver():
    """Returns it with the primary context current."""
    cuda, context = ctypes.CDLL("libcuda.so.1"), c_void_p()
    assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
                or cuda.cuCtxPushCurrent_v2(context))
    return cuda


def new_stream():
    stream = c_void_p()
    assert not driver().cuStreamCreate(byref(stream), 1)
    return stream


def address(frame):
    get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi))
    capsule = frame.__dlpack__()
    return c_void_p.from_address(get_pointer(capsule, b"dltensor")).value


def queue_copy(to, source, size, stream):
    assert not driver().cuMemcpyAsync(c_void_p(to), c_void_p(source), c_size_t(size), stream)


def pinned_like(frame):
    """An array that a copy can fill later. It is never freed."""
    size, memory = np.dtype(frame.dtype).itemsize * frame.shape[0] * frame.shape[1], c_void_p()
    assert not driver().cuMemAllocHost_v2(byref(memory), c_size_t(size))
    raw = (ctypes.c_char * size).from_address(memory.value)
    return np.frombuffer(raw, frame.dtype).reshape(frame.shape)


def to_numpy(frame):
    if frame.device == "cpu":
        return np.asarray(frame)
    array = np.empty(frame.shape, frame.dtype)
    queue_copy(array.ctypes.data, address(frame), array.nbytes, None)
    assert not driver().cuStreamSynchronize(None)
    return array
