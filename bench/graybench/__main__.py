# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times cudagrayscale, its peers and the hardware's floor in one run."""

import argparse
import dataclasses
import json
import os
import platform
import re
from pathlib import Path

from . import (arrays, batches, cpu, cuda, formats, kernels, model, native, pipelines, producers,
               reading, report, resize, scene, seeking, sharing, tensors, view)
from .measure import Case

LEVELS = {"kernels": kernels.run, "pipelines": pipelines.run, "sharing": sharing.run,
          "cpu": cpu.run, "formats": formats.run, "resize": resize.run, "view": view.run,
          "model": model.run, "producers": producers.run, "arrays": arrays.run,
          "tensors": tensors.run, "reading": reading.run, "batches": batches.run,
          "seeking": seeking.on_cpu, "clips": seeking.on_gpu}


def _hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    try:
        gpu = f"{cuda.device_name()}, CUDA {cuda.version()}, NPP {scene.npp_version()}"
    except native.Absent:
        gpu = "no GPU"
    return (f"{gpu}; {model[1] if model else platform.machine()}, {os.cpu_count()} cores; "
            f"{native.gstreamer_version().decode()}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--level", action="append", choices=list(LEVELS),
                        help="run only this level; may be repeated")
    parser.add_argument("--baselines", type=Path, metavar="FOLDER",
                        help="a folder with kernelbot.py, which holds the KernelBot kernels")
    parser.add_argument("--clip", type=Path, metavar="FILE",
                        help="a raw 1080p H.264 file to decode; FFmpeg makes one by default")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the headline, as SVG")
    options = parser.parse_args()

    hardware = _hardware()
    print(hardware)
    results: list[Case] = []
    for level in options.level or LEVELS:
        try:
            decodes = level in ("resize", "model", "producers", "batches")
            cases = list(LEVELS[level](options.clip if decodes else options.baselines))
        except native.Absent as reason:
            print(f"\n{level} skipped: {reason}")
            continue
        print(f"\n## {level}\n\n{report.table(cases)}\n\n{report.extremes(cases)}", flush=True)
        results += cases

    if options.json:
        options.json.write_text(json.dumps(
            {"hardware": hardware, "cases": [dataclasses.asdict(case) for case in results]},
            indent=1))
    if options.chart:
        options.chart.write_text(report.chart(results, hardware), encoding="utf-8")


main()
