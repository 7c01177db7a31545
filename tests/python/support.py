# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the package's tests share. Through the driver, they reach GPU memory with no library."""

import contextlib
import ctypes
import re
import signal
import subprocess
import sys
import threading
import time
import warnings
from ctypes import byref, c_size_t, c_void_p

import numpy as np

import reference
from common import BACKEND
from cudagrayscale import frames

DEVICE = "cpu" if BACKEND == "cpu" else "cuda"
DTYPES = ("uint8", "uint16", "float16", "float32")
DTYPE_CODE_AT, BFLOAT_CODE = 20, 4  # in DLPack's tensor

_this_thread = threading.local()


@contextlib.contextmanager
def raises(kind, words):
    try:
        yield
    except kind as error:
        assert re.search(words, str(error)), error
    else:
        raise AssertionError(f"no {kind} about {words}")


@contextlib.contextmanager
def warns(words):
    """Expects one warning, or with None ignores any."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    texts = [str(each.message) for each in caught]
    assert words is None or len(texts) == 1 and re.search(words, texts[0]), texts


def run_program(body, **options):
    return subprocess.Popen(
        [sys.executable, "-c", f"import os, cudagrayscale\nDEVICE = {DEVICE!r}\n{body}"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def expect_ctrl_c_to_end(body, delay):
    """Runs a program, and sends it Ctrl-C `delay` seconds after it prints its first line."""
    with run_program(
            body, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as program:
        program.stdout.readline()
        time.sleep(delay)
        program.send_signal(signal.SIGINT)
        output = program.communicate(timeout=20)[0]
    assert output.endswith("KeyboardInterrupt\n"), output


def white(dtype):
    return np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1


def random_rgb(shape, dtype):
    return (np.random.default_rng(1).random(shape) * white(dtype)).astype(dtype)


def expect_gray(gray, rgb, weights=None, gain=1, offset=0, background="white"):
    """Compares with the reference, for channels that come last in their usual order."""
    exact = reference.levels(rgb.astype(float) / white(rgb.dtype), "rgba"[:rgb.shape[-1]],
                             gray.dtype.name, custom_weights=weights, gain=gain, offset=offset,
                             background=background)
    scale = max(1, sum(map(abs, weights or ()))) * max(1, abs(gain)) + abs(offset)
    reference.expect_levels(gray, exact, gray.dtype.name, scale)


class OnlyDlpack:
    """An array of a library that the package does not know."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Bfloat(OnlyDlpack):
    """Lends an array of uint16 as the bits of bfloat16, which numpy lacks."""

    def __dlpack__(self, stream=None):
        capsule = super().__dlpack__(stream)
        ctypes.c_uint8.from_address(_tensor_in(capsule) + DTYPE_CODE_AT).value = BFLOAT_CODE
        return capsule


def from_bfloat(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def _tensor_in(capsule):
    return ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")


def driver():
    """Returns it with the primary context current on this thread."""
    if not hasattr(_this_thread, "driver"):
        _this_thread.driver = _open_driver()
    return _this_thread.driver


def _open_driver():
    cuda, context = ctypes.CDLL("libcuda.so.1"), c_void_p()
    assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
                or cuda.cuCtxPushCurrent_v2(context))
    return cuda


def new_stream():
    stream = c_void_p()
    assert not driver().cuStreamCreate(byref(stream), 1)
    return stream


def address(frame):
    capsule = frame.__dlpack__()
    return c_void_p.from_address(_tensor_in(capsule)).value


def queue_copy(to, source, size, stream):
    assert not driver().cuMemcpyAsync(c_void_p(to), c_void_p(source), c_size_t(size), stream)


def pinned_like(frame):
    """An array that a copy can fill later. It is never freed."""
    size, memory = np.dtype(frame.dtype).itemsize * frame.shape[0] * frame.shape[1], c_void_p()
    assert not driver().cuMemAllocHost_v2(byref(memory), c_size_t(size))
    raw = (ctypes.c_char * size).from_address(memory.value)
    return np.frombuffer(raw, frame.dtype).reshape(frame.shape)


def copy_bits(frame, dtype):
    """The frame's memory, as an array of a dtype of the same size."""
    array = np.empty(frame.shape, dtype)
    if frame.device == "cpu" or not array.size:
        ctypes.memmove(array.ctypes.data, address(frame), array.nbytes)
    else:
        queue_copy(array.ctypes.data, address(frame), array.nbytes, None)
        assert not driver().cuStreamSynchronize(None)
    return array


def to_numpy(frame):
    return np.asarray(frame) if frame.device == "cpu" else copy_bits(frame, frame.dtype)


def read_frames(*source, **keywords):
    return list(frames(*source, device=DEVICE, **keywords))


def read(*source, **keywords):
    return list(map(to_numpy, read_frames(*source, **keywords)))


def expect_same(found, expected, name=None):
    """Compares two runs of frames: their numbers, their times and their bytes."""
    found, expected = list(found), list(expected)
    assert len(found) == len(expected), (name, len(found), len(expected))
    for one, other in zip(found, expected):
        assert (one.number, one.time) == (other.number, other.time), (name, one, one.time)
        assert np.array_equal(to_numpy(one), to_numpy(other)), (name, one)
