# SPDX-License-Identifier: LGPL-2.1-or-later
"""A PyTorch Dataset of random clips, read by a DataLoader's workers.

    PYTHONPATH=build/python python3 examples/torch_clips.py VIDEO...
"""

import random
import sys
from collections.abc import Iterable

import cudagrayscale
import torch


class RandomClips(torch.utils.data.Dataset):  # type: ignore[misc]
    """Each item is `length` frames from a random place in one file, with white at 1."""

    def __init__(self, files: Iterable[str], length: int = 16) -> None:
        # The workers run at once, so each decodes on one thread.
        self.videos = [cudagrayscale.Video(file, size=(112, 112), dtype="float32", n_threads=1)
                       for file in files]
        self.length = length

    def __len__(self) -> int:
        return len(self.videos)

    def __getitem__(self, index: int) -> torch.Tensor:
        video = self.videos[index]
        start = random.randint(0, max(len(video) - self.length, 0))
        # A short file repeats its last frame.
        numbers = [min(start + step, len(video) - 1) for step in range(self.length)]
        return torch.from_dlpack(video[numbers])[None]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for batch in torch.utils.data.DataLoader(RandomClips(sys.argv[1:]), batch_size=4, shuffle=True,
                                             num_workers=2):
        print(f"a batch of shape {tuple(batch.shape)}")
