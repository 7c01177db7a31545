# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gray frames and clips, and where they came from."""

from typing import Any

from ._native import Pixels
from ._output import ON_HOST, device_name

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class _Gray(Pixels):
    """Lends its pixels to other libraries."""

    __slots__ = ("shape", "dtype", "_gpu")
    shape: tuple[int, ...]
    dtype: str
    _gpu: int

    @property
    def device(self) -> str:
        """Either "cpu", or such as "cuda:0"."""
        return device_name(self._gpu)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self._gpu == ON_HOST else (_DLPACK_CUDA, self._gpu)

    def __dlpack__(self, *, stream: Any = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
        """A frame is complete, so the consumer's stream has nothing to wait for."""
        own = self.__dlpack_device__()
        to_host = dl_device == (_DLPACK_CPU, 0) != own and copy is not False
        if dl_device not in (None, own) and not to_host:
            raise BufferError(f"The frame lies on the DLPack device {own}, not {dl_device}")
        return self._export(max_version is not None and max_version[0] >= 1, bool(copy or to_host),
                            ON_HOST if to_host else self._gpu)

    @property
    def __array_interface__(self) -> None:
        """numpy looks here when it gets no buffer. Without these errors, it would silently make an
        array that holds the frame as one object."""
        if self.dtype == "bfloat16":
            raise TypeError("numpy has no bfloat16. Take the frame with another from_dlpack")
        if self._gpu == ON_HOST:
            raise AttributeError("__array_interface__")
        raise TypeError("The frame lies on the GPU. Take it with from_dlpack, or read frames with "
                        'device="cpu"')


class Frame(_Gray):
    """A gray frame, which numpy.asarray or any from_dlpack takes with no copy. It is yours to keep
    and to write.

    shape: the height and the width.
    dtype: a name such as "uint8".
    time: the seconds into its source, or None.
    number: how many frames of its source came before it.
    source: the index of its source in the list.
    """

    __slots__ = ("time", "number", "source")

    def _place(self, nanoseconds: int, number: int = 0) -> "Frame":
        self.shape, self.dtype, self._gpu = self._describe()
        self.time = nanoseconds / 1e9 if nanoseconds >= 0 else None
        self.number, self.source = number, 0
        return self

    @classmethod
    def from_sample(cls, sample: Any) -> "Frame":
        """Wraps a PyGObject Gst.Sample of the element's gray output."""
        return cls._place(*cls._of_sample(sample))

    def __repr__(self) -> str:
        return (f"<Frame {self.number} of source {self.source}: {self.shape} {self.dtype} "
                f"on {self.device}>")


class Clip(_Gray):
    """Frames of a Video in one compact array, which is taken and kept as a Frame is.

    shape: the number of frames, the height and the width.
    times, numbers: those of each frame.
    """

    __slots__ = ("times", "numbers")

    def _place(self, times: list[float], numbers: list[int]) -> "Clip":
        size, self.dtype, self._gpu = self._describe()
        self.shape, self.times, self.numbers = (len(numbers), *size), times, numbers
        return self

    def __len__(self) -> int:
        return len(self.numbers)

    def __repr__(self) -> str:
        return f"<Clip {self.shape} {self.dtype} on {self.device}>"
