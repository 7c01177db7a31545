# SPDX-License-Identifier: LGPL-2.1-or-later
"""The frames of a picture, an animation or a stack of pages."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import _native, _stills
from ._frame import Frame
from ._idle import Idle
from ._local import Local
from ._output import Output
from ._streams import Settings, play_video

# FFmpeg's names for the modes of Pillow.
_FORMATS = {"L": "gray", "LA": "ya8", "RGB": "rgb24", "RGBA": "rgba", "F": "grayf32le",
            "I;16": "gray16le", "I;16L": "gray16le", "I;16N": "gray16le", "I;16B": "gray16be"}


def _wants_luma(options: dict[str, Any]) -> bool:
    return (options.get("weights", "auto") == "auto" and options.get("custom_weights") is None
            and options.get("transfer", "auto") in ("auto", "keep"))


class Picture:
    """A file that Pillow has opened. One thread at a time may use it."""

    def __init__(self, image: Any, file: Any, local: Local) -> None:
        self._image, self._file, self._local = image, file, local
        self._is_cut_short = False

    @staticmethod
    def open(local: Local) -> "Picture | None":
        """Returns None for a file that is left to FFmpeg."""
        file = local.as_file()
        with _explained(local):
            image = _stills.open_image(file, local.suffix)
        return image and Picture(image, file, local)

    def _render_with_ffmpeg(self, output: Output) -> Frame:
        self._local.suffix = self._image.format.lower().replace("jpeg2000", "jp2")
        frame = play_video(self._local.as_input(), Settings(output), self._local).read()
        assert isinstance(frame, Frame)
        return frame

    def _load(self, output: Output) -> Any:
        image = self._image
        is_jpeg = image.format in ("JPEG", "MPO")
        if is_jpeg and _wants_luma(output.options):
            image.draft("L", image.size)
        try:
            return _stills.load(image)
        except OSError as error:
            if not is_jpeg or "truncated" not in str(error):
                raise
        image, is_whole = _stills.end_jpeg(self._file, image.mode)
        self._is_cut_short = not is_whole
        return _stills.load(image)

    def _decode(self, output: Output) -> tuple[bytes, str, tuple[int, int]]:
        samples = _stills.load_deep_tiff(self._image, self._file)
        loaded = self._load(output)
        if samples:
            return samples, "rgba64le" if loaded.mode == "RGBA" else "rgb48le", loaded.size
        return loaded.tobytes(), _FORMATS[loaded.mode], loaded.size

    def _render(self, output: Output) -> Frame:
        _native.check_picture_size(*self._image.size)
        with _explained(self._local):
            pixels = None if _stills.needs_ffmpeg(self._image, self._file) else self._decode(output)
            output = output.turned(_stills.direction_of(self._image))
        if not pixels:
            return self._render_with_ffmpeg(output)
        return _native.render_picture(Frame, *pixels, output)

    @property
    def number(self) -> int:
        """That of the frame that Pillow is at."""
        return int(self._image.tell())

    def seconds_shown(self) -> float:
        with _explained(self._local):
            return _stills.seconds_shown(self._image)

    def signature(self) -> int:
        return hash(self._local.state())

    def render_frame(self, number: int, output: Output) -> Frame:
        with _explained(self._local):
            _stills.seek(self._image, number)
        frame = self._render(output)
        self._check_whole()
        return frame._place(0, number)

    def _check_whole(self) -> None:
        if self._is_cut_short:
            raise _native.VideoError("It is cut short")

    def walk(self) -> Iterator[tuple[int, float]]:
        """Goes to each frame, and gives its number and its time."""
        time, last = 0.0, 0.0
        with _explained(self._local):
            for number in _stills.frame_numbers(self._image):
                time += last
                yield number, time
                last = _stills.seconds_shown(self._image)

    def frames(self, settings: Settings) -> Iterator[Frame]:
        for number, time in self.walk():
            if number % settings.every == 0:
                frame = self._render(settings.output)._place(round(time * 1e9), number)
                if settings.tolerant or not self._is_cut_short:
                    yield frame
        self._check_whole()


# Open pictures that have frames left, so that reading in order need not start again.
_idle: Idle[Picture] = Idle(8)


class IndexedPictures:
    """The frames of a picture for a Video, with the members of _cursors.IndexedVideo."""

    rate = 0.0

    def __init__(self, picture: Picture, open_local: Callable[[], Local]) -> None:
        self._open_local, self._owner = open_local, object()
        self.signature = picture.signature()
        self.times = [round(time * 1e9) / 1e9 for _, time in picture.walk()]
        self.last_seconds = picture.seconds_shown()

    def _picture_before(self, number: int) -> Picture:
        """Pillow draws a frame over those before it, so going back takes a new start."""
        picture = _idle.take(self._owner)
        if not picture or picture.number >= number:
            picture = Picture.open(self._open_local())
        if not picture:
            raise _native.VideoError("It has changed since it was opened")
        return picture

    def fetch(self, wanted: Sequence[tuple[int, int]], output: Output, canvas: object) -> None:
        picture, frame = self._picture_before(wanted[0][0]), None
        for number, slot in wanted:
            if not frame or frame.number != number:
                frame = picture.render_frame(number, output)
            _native.paste(canvas, slot, frame)
        if wanted[-1][0] + 1 < len(self.times):
            _idle.put(picture, self._owner)

    def close(self) -> None:
        _idle.drop(self._owner)


@contextlib.contextmanager
def _explained(local: Local) -> Iterator[None]:
    try:
        yield
    except _stills.FAILURES as error:
        local.raise_failure()
        raise _native.VideoError(f"Its picture cannot be read: {error}") from None
