# SPDX-License-Identifier: LGPL-2.1-or-later
"""What meson makes of the compilers. A script stands in for nvcc, so no kernel is built."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from common import SOURCE, main, tests_in

FAKE_NVCC = """#!/bin/sh
case $1 in
  --version) printf '%s\\n' 'Copyright (c) 2005-2022' {banner} ;;
  --dryrun) echo "#$ _HERE_=${{0%/*}}" >&2 ;;
  --list-gpu-code) printf 'sm_%s\\n' 61 70 72 75 80 87 ;;
  *) exit 1 ;;
esac
"""


def configure(release, *options):
    """Runs meson with an nvcc of that release. Returns whether it succeeded, and its output."""
    banner = f"Cuda compilation tools, release {release}, V{release}.0" if release else ""
    tools = Path("bin").resolve()
    tools.mkdir()
    for name in ("nvcc", "bin2c"):
        (tools / name).write_text(FAKE_NVCC.format(banner=shlex.quote(banner)))
        (tools / name).chmod(0o755)
    result = subprocess.run(
        ["meson", "setup", "-Dtests=disabled", "-Dexamples=disabled", *options, "build", SOURCE],
        env=os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return result.returncode == 0, result.stdout


def compile_commands():
    """Maps each C source of the project that the build has to the command that compiles it."""
    entries = json.loads(Path("build/compile_commands.json").read_text())
    return {os.path.relpath(Path(entry["directory"], entry["file"]), SOURCE): entry["command"]
            for entry in entries}


def expect_cpu_only(release, message):
    succeeded, output = configure(release)
    assert succeeded and "CPU only" in output and message in output, output
    assert "cuda/absent.c" in compile_commands()


def test_old_nvcc_falls_back_to_the_cpu():
    expect_cpu_only("11.7", "is from CUDA 11.7, and the kernels need CUDA 11.8")


def test_nvcc_without_a_version_falls_back_to_the_cpu():
    expect_cpu_only(None, "reports no version")


def test_old_nvcc_is_an_error_if_cuda_is_enabled():
    succeeded, output = configure("9.2", "-Dcuda=enabled")
    assert not succeeded and "is from CUDA 9.2, and the kernels need CUDA 11.8" in output, output


def test_oldest_nvcc_and_lowest_arch_are_taken():
    succeeded, output = configure("11.8", "-Dcuda-archs=72,80,120")
    assert succeeded and "yes, for sm_72, sm_80\n" in output, output
    assert "cuda/launch.c" in compile_commands()


def test_orin_is_a_default_on_aarch64():
    """Nothing is compiled for the host, so this machine's tools serve."""
    Path("arm.ini").write_text(
        "[binaries]\nc = 'cc'\npkgconfig = 'pkg-config'\n[host_machine]\nsystem = 'linux'\n"
        "cpu_family = 'aarch64'\ncpu = 'aarch64'\nendian = 'little'\n")
    succeeded, output = configure("12.0", "--cross-file=arm.ini", "-Dpython=disabled")
    assert succeeded and "yes, for sm_75, sm_80, sm_87\n" in output, output


def test_ready_fatbin_is_not_compiled_again():
    ready = Path("ready.fatbin").resolve()
    ready.touch()
    succeeded, output = configure("12.0", f"-Dcuda-fatbin={ready}")
    assert succeeded and f"yes, with the kernels in {ready}\n" in output, output
    commands = subprocess.check_output(["ninja", "-C", "build", "-t", "commands"], text=True)
    assert str(ready) in commands and "kernels.cu" not in commands, commands


def test_low_arch_is_an_error():
    succeeded, output = configure("12.0", "-Dcuda-archs=70,75")
    assert not succeeded and "cuda-archs has 70, but the kernels need sm_72" in output, output


def test_implicit_declaration_is_an_error():
    succeeded, output = configure("12.0", "-Dwerror=false")
    assert succeeded, output
    command = shlex.split(compile_commands()["gst/plugin.c"])
    Path("build/call.c").write_text("int main (void) { return undeclared (); }\n")
    result = subprocess.run([*command[:command.index("-MD")], "-fsyntax-only", "call.c"],
                            cwd="build", capture_output=True, text=True)
    assert result.returncode and "implicit-function-declaration" in result.stderr, result.stderr


main(tests_in(globals()))
