# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a reader makes of its source's pictures."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._native import check_options
from ._shapes import ANY_SIZE, check_size, dtype_name

ON_HOST = -1


class Output(NamedTuple):
    options: dict[str, Any]
    dtype: str
    size: tuple[int, int]  # or ANY_SIZE
    device: int  # a GPU, or ON_HOST

    def turned(self, direction: str) -> "Output":
        """Sets the `direction` that makes the source upright, unless the user has set one."""
        if direction == "identity" or self.options.get("video_direction", "auto") != "auto":
            return self
        return self._replace(options=self.options | {"video_direction": direction})

    def check_for_files(self) -> None:
        """Refuses the properties that only the element has, but for those that `size` and `device`
        imply."""
        check_options({name: value for name, value in self.for_element().options.items()
                       if name not in ("resize", "backend", "cuda_device_id")})

    def for_element(self) -> "Output":
        """Adds the properties that give the element its device."""
        if self.device == ON_HOST:
            backend = "auto" if "cuda_device_id" in self.options else "cpu"
            return self._replace(options={"backend": backend} | self.options)
        return self._replace(options=_with_implied(
            self.options, {"backend": "cuda", "cuda_device_id": self.device}))


def _with_implied(options: dict[str, Any], implied: dict[str, Any]) -> dict[str, Any]:
    for name, value in implied.items():
        if options.get(name, value) != value:
            raise ValueError(f"With this size and device, {name} must be {value!r}")
    return options | implied


def _device_index(device: object) -> int:
    if not (found := re.fullmatch(r"cpu|(cuda)(?::(\d{1,4}))?", str(device))):
        raise ValueError(f"device must be cpu, cuda or cuda:N, not {device!r}")
    return int(found[2] or 0) if found[1] else ON_HOST


def device_name(index: int) -> str:
    return "cpu" if index == ON_HOST else f"cuda:{index}"


def make_output(size: Sequence[int] | None, dtype: object, device: object,
                options: dict[str, Any]) -> Output:
    return Output(options if size is None else _with_implied(options, {"resize": "area"}),
                  dtype_name(dtype), ANY_SIZE if size is None else check_size(size),
                  _device_index(device))
