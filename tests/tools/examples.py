# SPDX-License-Identifier: LGPL-2.1-or-later
"""The example programs."""

import re

import common
from common import BACKEND, built, run


def test_appsrc():
    assert run(built("appsrc")) == "8-bit red is 76, float green is 0.5870\n"
    assert run.staged == (2 if BACKEND == "cuda" else 0)


def test_camera():
    output = run(built("camera"), "no-such-camera", 1)
    assert "using a test source" in output
    assert re.search(r"[\d.]+ frames a second, [\d.]+ ms", output), output


def cuda_memory():
    assert len(re.findall(r"1366x768 in our context.* 76\n", run(built("cuda-memory")))) == 3


ON_GPU = {"cuda_memory": cuda_memory} if BACKEND == "cuda" else {}
common.main(common.tests_in(globals()) | ON_GPU)
