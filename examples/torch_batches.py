# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns video files into batches of normalised gray tensors, without leaving the GPU.

    GST_PLUGIN_PATH=build/gst python3 examples/torch_batches.py VIDEO...

It loads libtorch-videos.so from build/examples, or from $CUDAGRAYSCALE_BUILD/examples.
"""

import collections
import contextlib
import ctypes
import functools
import itertools
import os
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_void_p
from pathlib import Path
from typing import NamedTuple

import torch

# The element's name for each type, and its name in the CUDA array interface.
FORMATS = {torch.uint8: ("GRAY8", "|u1"), torch.float16: ("GRAY_F16LE", "<f2"),
           torch.float32: ("GRAY_F32LE", "<f4")}
FRAME, AGAIN, END, ERROR = range(4)


class VideoError(RuntimeError):
    """A file cannot be read to its end."""


class Batch(NamedTuple):
    frames: torch.Tensor  # of shape (count, 1, height, width)
    files: list[int]  # the index of each frame's file
    numbers: list[int]  # the number of each frame in its file


class _Frame(ctypes.Structure):
    """A buffer of the element's. A tensor that is made from it keeps it alive."""

    _fields_ = [("sample", c_void_p), ("data", c_void_p), ("width", c_int), ("height", c_int),
                ("pitch", c_int), ("decoded_on_gpu", c_int)]

    def __init__(self) -> None:
        self._unref = _library().gst_mini_object_unref

    def __del__(self) -> None:
        if self.sample:
            self._unref(c_void_p(self.sample))


@functools.cache
def _library() -> ctypes.CDLL:
    build = os.environ.get("CUDAGRAYSCALE_BUILD", Path(__file__).resolve().parents[1] / "build")
    library = ctypes.CDLL(str(Path(build, "examples/libtorch-videos.so")))
    library.video_open.argtypes = [c_char_p, c_char_p, c_int, c_int, c_double, c_double]
    library.video_open.restype = c_void_p
    library.video_read.argtypes = [c_void_p, POINTER(_Frame)]
    library.video_error.restype = c_char_p
    return library


class Video:
    """The gray frames of one file, as tensors that lie in the element's own buffers.
    Finish reading a frame before you drop it, since its buffer is then used again."""

    def __init__(self, path: str | Path, size: tuple[int, int] = (0, 0), gain: float = 1,
                 offset: float = 0, dtype: torch.dtype = torch.uint8) -> None:
        self._path, self._dtype = path, dtype
        self.count = 0
        self._handle = c_void_p(_library().video_open(
            os.fsencode(path), FORMATS[dtype][0].encode(), size[1], size[0], gain, offset))

    def close(self) -> None:
        if self._handle:
            _library().video_close(self._handle)
        self._handle = c_void_p()

    def read(self) -> torch.Tensor | None:
        """Returns the next frame, which is complete, or None at the end."""
        frame, status = _Frame(), AGAIN if self._handle else END
        while status == AGAIN:
            status = _library().video_read(self._handle, byref(frame))
        if status == ERROR:
            reason = _library().video_error(self._handle).decode(errors="replace")
            raise VideoError(f"{self._path}: {reason}")
        if status == END:
            return None
        if self.count == 0 and not frame.decoded_on_gpu:
            warnings.warn(f"{self._path} is decoded on the CPU, and its frames are uploaded")
        self.count += 1
        frame.__cuda_array_interface__ = {
            "shape": (frame.height, frame.width), "strides": (frame.pitch, self._dtype.itemsize),
            "typestr": FORMATS[self._dtype][1], "data": (frame.data, False), "version": 2}
        return torch.as_tensor(frame)


_Entry = tuple[torch.Tensor, int, int]


def _interleave(unopened: Iterator[Video], decoders: int) -> Generator[_Entry, None, None]:
    """Takes a frame from each open file in turn, with the file's index and its own number."""
    waiting = enumerate(unopened)
    playing: collections.deque[tuple[int, Video]] = collections.deque()
    ended = []
    try:
        playing.extend(itertools.islice(waiting, decoders))
        while playing:
            index, video = playing[0]
            frame = video.read()
            if frame is not None:
                playing.rotate(-1)
                yield frame, index, video.count - 1
                continue
            ended.append(playing.popleft()[1])
            # Closing a decoder waits for the whole GPU, so it is done only to make room.
            if following := next(waiting, None):
                playing.append(following)
                ended.pop().close()
    finally:
        for video in ended + [video for _, video in playing]:
            video.close()


def _gather(entries: Iterator[_Entry], batch_size: int) -> Generator[Batch, None, None]:
    # A stream of its own lets a batch be put together while the model works on the last.
    stream = torch.cuda.Stream(priority=-1)
    while taken := list(itertools.islice(entries, batch_size)):
        frames, files, numbers = zip(*taken)
        with torch.cuda.stream(stream):
            batch = torch.stack(frames).unsqueeze(1)
        stream.synchronize()
        del taken, frames
        batch.record_stream(torch.cuda.current_stream())
        yield Batch(batch, list(files), list(numbers))


@contextlib.contextmanager
def gray_batches(files: Iterable[str | Path], size: tuple[int, int] = (224, 224), *,
                 mean: float = 0.449, std: float = 0.226, dtype: torch.dtype = torch.float32,
                 batch_size: int = 32, decoders: int = 8) -> Iterator[Iterator[Batch]]:
    """Gives every frame of `files` once, upright and stretched to `size` (height, width),
    as (gray - mean) / std where white is 1. `decoders` files are read at a time, a frame from
    each in turn. The last batch may be short. A batch is yours to keep.

    The body of the `with` runs on a side stream, because with GStreamer 1.22 work on the default
    stream would stall the decoders. The side stream is ordered after what came before, and
    before what follows.
    """
    if isinstance(files, str):
        raise TypeError("files must be a list of names")
    files = list(files)
    if dtype not in (torch.float16, torch.float32):
        raise ValueError("dtype must be torch.float16 or torch.float32")
    if min(*size, batch_size, decoders) < 1:
        raise ValueError("size, batch_size and decoders must be positive")
    if not max(1, abs(mean)) <= 1e6 * std:
        raise ValueError("std must be at least a millionth of 1, and of mean")
    # A wrong name is reported now, and not after hours of work.
    for path in files:
        open(path, "rb").close()

    entries = _interleave(
        (Video(path, size, 1 / std, -mean / std, dtype) for path in files), decoders)
    outer, side = torch.cuda.current_stream(), torch.cuda.Stream()
    side.wait_stream(outer)
    try:
        with contextlib.closing(entries), torch.cuda.stream(side):
            yield _gather(entries, batch_size)
    finally:
        outer.wait_stream(side)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    model = torch.nn.Sequential(torch.nn.Conv2d(1, 8, 7, stride=4), torch.nn.ReLU(),
                                torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten()).cuda()
    features = []
    with torch.no_grad(), gray_batches(sys.argv[1:], (84, 84)) as batches:
        for batch in batches:
            features.append(model(batch.frames))
    print(f"features of shape {tuple(torch.cat(features).shape)}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, VideoError) as error:
        sys.exit(str(error))
