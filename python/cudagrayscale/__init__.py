# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays, files and live sources to gray tensors, on the GPU or the CPU.

    gray = cudagrayscale.convert(rgb)
    for frame in cudagrayscale.frames("clip.mp4", size=(224, 224), device="cuda"):
        model(torch.from_dlpack(frame))
    clip = cudagrayscale.Video("clip.mp4")[100:116]
"""

from ._convert import convert
from ._frame import Clip, Frame
from ._frames import Reader, frames
from ._native import VERSION, VideoError, gstreamer_version, register
from ._video import Video

__all__ = ["Clip", "Frame", "Reader", "Video", "VideoError", "convert", "frames",
           "gstreamer_version", "register"]
__version__ = VERSION
