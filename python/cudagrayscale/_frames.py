# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files and live sources to gray frames."""

import operator
import os
import re
import time
import weakref
from collections.abc import Iterable, Sequence

from . import _native
from ._frame import ON_HOST, Frame
from ._shapes import check_size, dtype_name
from ._sources import Place, Source, locate

_FORMATS = {"uint8": "GRAY8", "uint16": "GRAY16_LE", "float16": "GRAY_F16LE",
            "bfloat16": "GRAY_F32LE", "float32": "GRAY_F32LE"}


class Reader:
    """An iterator of frames, as `frames` returns it.

    Its pipeline stops at the last frame, on a failure, and when the reader is closed or dropped.
    """

    def __init__(self, player: _native.Player, places: list[Place], timeout: float | None) -> None:
        self._player, self._places, self._timeout = player, places, timeout
        self._close = weakref.finalize(self, player.stop)

    def __iter__(self) -> "Reader":
        return self

    def __next__(self) -> Frame:
        try:
            while frame := self._wait():
                if frame.number == 0 or not self._places[frame.source].is_photo:
                    return frame
        except (RuntimeError, ValueError, TimeoutError) as error:
            # A URI may have a password, in its name and in what GStreamer says.
            name, cause = (re.sub(r"(?<=://)[^/]*@", "", text)
                           for text in (self._places[self._player.progress()[0]].name, str(error)))
            self.close()
            raise type(error)(f"{name}: {cause}") from None
        raise StopIteration

    def _wait(self) -> Frame | None:
        """Each read is brief, so that Python sees Ctrl-C."""
        seen, since = None, 0.0
        while (played := self._player.read(Frame)) is True:
            if (progress := self._player.progress()) != seen:
                seen, since = progress, time.monotonic()
            elif self._timeout is not None and time.monotonic() - since > self._timeout:
                raise TimeoutError(f"No frame has come for {self._timeout:g} seconds")
        return None if isinstance(played, bool) else Frame._place(*played)

    def close(self) -> None:
        """Stops the pipeline. Frames that have been read stay valid."""
        self._close()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _device_index(device: object) -> int:
    if not (found := re.fullmatch(r"cpu|(cuda)(?::(\d{1,4}))?", str(device))):
        raise ValueError(f"device must be cpu, cuda or cuda:N, not {device!r}")
    return int(found[2] or 0) if found[1] else ON_HOST


def _caps(dtype: str, size: Sequence[int] | None, on_gpu: bool, keeps_shape: bool) -> str:
    caps = f"video/x-raw{'(memory:CUDAMemory)' if on_gpu else ''},format={_FORMATS[dtype]}"
    if size is None:
        return caps
    height, width = check_size(size)
    return f"{caps},height={height},width={width}{',pixel-aspect-ratio=1/1' * keeps_shape}"


def _as_text(value: object) -> str:
    """A property's value, as gst-launch-1.0 takes it."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, (list, tuple)):
        return f"<{','.join(repr(float(each)) for each in plain)}>"
    return str(plain)


def frames(source: Source | Iterable[Source] | None = None, *, pipeline: str | None = None,
           size: tuple[int, int] | None = None, dtype: object = "uint8", device: object = "cpu",
           add_borders: bool = False, every: int = 1, newest: bool = False, tolerant: bool = False,
           timeout: float | None = 30, **properties: object) -> Reader:
    """Starts to read gray frames, upright and as a viewer would show them.

    source: a path, a camera's device or a URI, or a list of those to read in turn.
    pipeline: for any other source, a gst-launch-1.0 description that ends in raw video.
    size: (height, width). The picture is stretched to it, or with `add_borders` keeps its shape.
    dtype: uint8, uint16, float16, bfloat16 or float32.
    device: cpu, cuda or cuda:N.
    every: takes the first frame of each source, and then each Nth.
    newest: for a live source, drops the frames that a newer one has overtaken.
    tolerant: gives what can be decoded of a damaged file, and no error.
    timeout: the seconds without a frame after which reading fails, or None to wait for ever.

    Other keywords are the element's properties, with underscores for hyphens.
    """
    if (source is None) == (pipeline is None):
        raise TypeError("frames needs either a source or a pipeline")
    if not 0 < operator.index(every) < 1 << 31:
        raise ValueError(f"every must be 1 or more, not {every}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be positive or None, not {timeout}")
    index = _device_index(device)
    caps = _caps(dtype_name(dtype), size, index != ON_HOST, bool(add_borders))

    chosen: dict[str, object] = {"resize": "area"} if size is not None else {}
    if index == ON_HOST:
        properties = {"backend": "auto" if "cuda_device_id" in properties else "cpu"} | properties
    else:
        chosen |= {"backend": "cuda", "cuda_device_id": index}
    for name, value in chosen.items():
        if properties.setdefault(name, value) != value:
            raise ValueError(f"With this size and device, {name} must be {value!r}")

    sources = [source] if isinstance(source, (str, bytes, os.PathLike)) else source
    places = ([Place("The pipeline", "")] if sources is None
              else [locate(each, tolerant) for each in sources])
    player = _native.Player(
        pipeline, [place.uri for place in places], caps,
        [text for name, value in properties.items() for text in (name, _as_text(value))],
        index, dtype_name(dtype) == "bfloat16", every, newest, tolerant)
    return Reader(player, places, timeout)
