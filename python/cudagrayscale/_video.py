# SPDX-License-Identifier: LGPL-2.1-or-later
"""Any frame or clip of a file."""

import bisect
import contextlib
import functools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, SupportsIndex, overload

from . import _native
from ._cursors import IndexedVideo
from ._frame import Clip, Frame
from ._local import Local, state_of
from ._output import ON_HOST, Output, device_name, make_output
from ._sources import Place, Source, hide_passwords, locate

# Times are known only to a microsecond, so `at` looks this many seconds later.
_ROUNDING = 6e-7
# Another release of either may find another signature for the same file.
_RELEASE = f"cudagrayscale {_native.VERSION}, FFmpeg {_native.FFMPEG_VERSION}"


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


class _Contents:
    """What is known of a file once it has been indexed. Any thread may fetch."""

    def __init__(self, place: Place, output: Output) -> None:
        from ._pictures import IndexedPictures, Picture  # Importing Pillow takes long.
        local = Local(place)
        self._place, self._state = place, local.state()
        # A path is opened only when it is needed, and a file object is kept.
        self._local = kept = None if isinstance(place.target, str) else local

        def open_local() -> Local:
            return kept or Local(place)

        self.frames: IndexedVideo | IndexedPictures
        with self._explained():
            picture = Picture.open(local)
            self.frames = (IndexedPictures(picture, open_local) if picture
                           else IndexedVideo(open_local, output))
        self.size = self.fetch([0], Frame, output._replace(device=ON_HOST))._describe()[0]

    def __del__(self) -> None:
        if hasattr(self, "frames"):
            self.frames.close()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            try:
                yield
            except _native.VideoError:
                if self._local:
                    self._local.raise_failure()
                raise
        except (_native.VideoError, ValueError) as error:
            raise type(error)(f"{self._place.name}: {error}") from error.__cause__

    def fetch(self, numbers: Sequence[int], kind: Any, output: Output) -> Any:
        canvas = _native.new_canvas(kind is Clip, len(numbers))
        with self._explained():
            state = self._local.state() if self._local else state_of(self._place.target)
            if state != self._state:
                raise _native.VideoError("It has changed since it was opened")
            if numbers:
                self.frames.fetch(sorted(zip(numbers, range(len(numbers)))), output, canvas)
            else:
                output = output._replace(size=self.size)
        return _native.finish(canvas, kind, output)


class Video:
    """The frames of a file, in any order. `video[i]` is the i-th frame of `frames`, byte for byte.

    video[100] is a Frame. video[100:132:2] and video[[900, 3, 17]] are Clips.

    source: a path, or a binary file object that can seek.

    The keywords are those of `frames` that describe the output. A Video can be pickled, shared by
    threads, and on the CPU used after a fork.
    """

    __module__ = "cudagrayscale"  # for pickles
    _signature: int | None

    def __init__(self, source: Source, *, size: tuple[int, int] | None = None,
                 dtype: object = "uint8", device: object = "cpu", add_borders: bool = False,
                 **properties: object) -> None:
        self._prepare(source, size=size, dtype=dtype, device=device, add_borders=add_borders,
                      **properties)
        self._open()

    def __getstate__(self) -> dict[str, Any]:
        """Users store pickles, so every later release must load this: the arguments of a Video,
        and a signature that it may ignore. The index is made again at the first use."""
        options, dtype, size, _ = self._output
        keywords = {name: value.tolist() if hasattr(value, "tolist") else value
                    for name, value in options.items()}
        keywords.update(size=size if any(size) else None, dtype=dtype, device=self.device)
        return {"source": self._place.target, "keywords": keywords,
                "signatures": {_RELEASE: self._signature}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._prepare(state["source"], **state["keywords"])
        self._signature = state["signatures"].get(_RELEASE)

    def _prepare(self, source: Source, /, *, size: tuple[int, int] | None, dtype: object,
                 device: object, **options: object) -> None:
        self._output = make_output(size, dtype, device, options)
        self._output.check_for_files()
        self._place = locate(source)
        if self._place.kind != "file":
            raise ValueError(f"{hide_passwords(self._place.name)}: A Video needs a file that can "
                             "seek. Read other sources with frames")
        self._contents: _Contents | None = None
        self._signature = None
        self._is_closed = False

    def _open(self) -> _Contents:
        """Two threads that come at once both index the file, which does no harm."""
        if self._is_closed:
            raise ValueError(f"{self._place.name}: The Video is closed")
        if contents := self._contents:
            return contents
        _native.open_output(self._output)
        contents = _Contents(self._place, self._output)
        if self._signature not in (None, contents.frames.signature):
            raise _native.VideoError(f"{self._place.name}: It has changed since it was opened")
        self._contents, self._signature = contents, contents.frames.signature
        return contents

    def __len__(self) -> int:
        return len(self._open().frames.times)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of frames, and the height and the width of the first."""
        height, width = self._open().size
        return len(self), height, width

    @property
    def dtype(self) -> str:
        return self._output.dtype

    @property
    def device(self) -> str:
        return device_name(self._output.device)

    @functools.cached_property
    def times(self) -> list[float]:
        """The seconds into the file at which each frame is shown."""
        return list(self._open().frames.times)

    @property
    def rate(self) -> float:
        """The mean number of frames a second. Where times are rounded, the file's own is exact."""
        frames = self._open().frames
        mean = len(self) / (frames.times[-1] + frames.last_seconds - frames.times[0])
        return frames.rate if abs(frames.rate - mean) < mean / 200 else mean

    def _number(self, index: Any, count: int) -> int:
        number = operator.index(index)
        if not -count <= number < count:
            raise IndexError(f"{self._place.name} has {count} frames, and so no frame {number}")
        return number % count

    def _numbers(self, key: Any, count: int) -> list[int]:
        if isinstance(key, slice):
            return list(range(count)[key])
        indices = key.tolist() if hasattr(key, "tolist") else list(key)
        if isinstance(key, (tuple, str, bytes)) or any(isinstance(each, bool) for each in indices):
            raise TypeError("A Video takes an integer, a slice, or a list of integers")
        return [self._number(index, count) for index in indices]

    @overload
    def __getitem__(self, key: SupportsIndex) -> Frame: ...
    @overload
    def __getitem__(self, key: slice | Iterable[SupportsIndex]) -> Clip: ...

    def __getitem__(self, key: Any) -> Frame | Clip:
        contents = self._open()
        times = contents.frames.times
        if isinstance(key, slice) or _is_many(key):
            numbers = self._numbers(key, len(times))
            clip: Clip = contents.fetch(numbers, Clip, self._output)
            return clip._place([times[number] for number in numbers], numbers)
        number = self._number(key, len(times))
        frame: Frame = contents.fetch([number], Frame, self._output)._place(0, number)
        frame.time = times[number]
        return frame

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in range(len(self)))

    def _number_at(self, seconds: Any) -> int:
        frames, time = self._open().frames, float(seconds) + _ROUNDING
        end = frames.times[-1] + frames.last_seconds
        if not 0 <= time < end:
            raise IndexError(f"{self._place.name} lasts {end:g} seconds, and shows no frame at "
                             f"{float(seconds):g}")
        return max(bisect.bisect(frames.times, time) - 1, 0)

    @overload
    def at(self, seconds: float) -> Frame: ...
    @overload
    def at(self, seconds: Iterable[float]) -> Clip: ...

    def at(self, seconds: Any) -> Frame | Clip:
        """The frame that is shown at a time, or a Clip of those at several."""
        if _is_many(seconds):
            return self[[self._number_at(each) for each in seconds]]
        return self[self._number_at(seconds)]

    def close(self) -> None:
        """Closes the file. Frames and clips that have been read stay valid."""
        self._is_closed, self._contents = True, None

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Video of {self._place.name}>"
