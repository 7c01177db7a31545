# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns video files into batches of normalised gray tensors on the GPU.

    PYTHONPATH=build/python python3 examples/torch_batches.py VIDEO...
"""

import collections
import contextlib
import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cudagrayscale
import torch


class Batch(NamedTuple):
    frames: torch.Tensor  # of shape (count, 1, height, width)
    files: list[int]  # the index of each frame's file
    numbers: list[int]  # the number of each frame in its file


def _interleave(readers: list[cudagrayscale.Reader]) -> Iterator[tuple[torch.Tensor, int, int]]:
    """Takes a frame from each reader in turn. Of n readers, each has every nth file."""
    playing = collections.deque(enumerate(readers))
    while playing:
        first, reader = playing.popleft()
        if frame := next(reader, None):
            playing.append((first, reader))
            yield torch.from_dlpack(frame), first + frame.source * len(readers), frame.number


def _gather(readers: list[cudagrayscale.Reader], batch_size: int) -> Iterator[Batch]:
    entries = _interleave(readers)
    while taken := list(itertools.islice(entries, batch_size)):
        frames, files, numbers = zip(*taken)
        yield Batch(torch.stack(frames).unsqueeze(1), list(files), list(numbers))


@contextlib.contextmanager
def gray_batches(files: Iterable[str | Path], size: tuple[int, int] = (224, 224), *,
                 mean: float = 0.449, std: float = 0.226, dtype: torch.dtype = torch.float32,
                 batch_size: int = 32, decoders: int = 8) -> Iterator[Iterator[Batch]]:
    """Gives every frame of `files` once, upright and stretched to `size` (height, width),
    as (gray - mean) / std where white is 1. `decoders` files are read at a time, a frame from
    each in turn. The last batch may be short. A batch is yours to keep.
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

    with contextlib.ExitStack() as stack:
        yield _gather([stack.enter_context(cudagrayscale.frames(
            files[first::decoders], size=size, dtype=dtype, device="cuda", gain=1 / std,
            offset=-mean / std, tolerant=True)) for first in range(min(decoders, len(files)))
        ], batch_size)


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
    main()
