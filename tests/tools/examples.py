# SPDX-License-Identifier: LGPL-2.1-or-later
"""The example programs."""

import re
import sys

import common
from common import BACKEND, SOURCE, built, need_module, run


def test_appsrc():
    assert run(built("appsrc")) == "8-bit red is 76, float green is 0.5870\n"
    assert run.staged == (2 if BACKEND == "cuda" else 0)


def test_camera():
    output = run(built("camera"), "no-such-camera", 1)
    assert "using a test source" in output
    assert re.search(r"[\d.]+ frames a second, [\d.]+ ms", output), output


def cuda_memory():
    assert len(re.findall(r"1366x768 in our context.* 76\n", run(built("cuda-memory")))) == 3


def torch_gray():
    bridge = built("libtorch-bridge.so")
    need_module("torch")
    output = run(sys.executable, SOURCE / "examples/torch_gray.py", bridge)
    errors = re.findall(r"on cuda:0, largest error (\S+)", output)
    assert len(errors) == 2 and max(map(float, errors)) <= 1e-6, output
    assert run.from_host == 0


BESIDE_A_MODEL = """
import sys, torch
from torch_gray import Grayscale

grayscale = Grayscale(sys.argv[1])
white, black = torch.ones(64, 64, 3, device="cuda"), torch.zeros(64, 64, 3, device="cuda")
copy = grayscale(black).clone()
copy.copy_(grayscale(black))
model, reader = torch.cuda.Stream(), torch.cuda.Stream()
with torch.cuda.stream(model):
    torch.cuda._sleep(2_000_000_000)
gray = grayscale(white)
with torch.cuda.stream(reader):
    torch.cuda._sleep(50_000_000)
    copy.copy_(gray)
    del gray
held = [grayscale(black) for _ in range(4)]
print("model done:", model.query())
torch.cuda.synchronize()
print("white:", round(copy.min().item(), 3))
grayscale.close()
"""


def torch_gray_drops_a_frame():
    """A late read of a dropped frame is right, and nothing waits for the model's stream."""
    bridge = built("libtorch-bridge.so")
    need_module("torch")
    output = run(sys.executable, "-c", BESIDE_A_MODEL, bridge, cwd=SOURCE / "examples")
    assert output == "model done: False\nwhite: 1.0\n", output


ON_GPU = {test.__name__: test for test in (cuda_memory, torch_gray, torch_gray_drops_a_frame)}
common.main(common.tests_in(globals()) | (ON_GPU if BACKEND == "cuda" else {}))
