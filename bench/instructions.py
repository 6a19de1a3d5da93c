"""Counts the AArch64 instructions that compiled code executes, under qemu.

Run it as `python3 -m bench.instructions [PROGRAM...]`, after scripts/run and scripts/check-aarch64.
Each count is that of a longer run less that of a shorter one, which leaves out starting and
compiling.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from bench.programs import SETS, Benchmark
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, installed, run_tool

PLAIN = {each.name: each for group in SETS if group.name == "plain" for each in group.benchmarks}
THROW = "throw"
WASM_RUN = ROOT / "build-aarch64/bin/wasm-run"
HOST_WASM_RUN = ROOT / "build/bin/wasm-run"
OPTIONS = ("--tier=jit", "--no-cache")
SHARE_OF_ROUNDS = 60
THROWS = 10_000
TIMEOUT_SECONDS = 600

# Frames that do nothing but pass on a result, or an exception.
TEN_FRAMES = """
(module
  (tag $error (param i32))
  (func $descend (param $depth i32) (param $throws i32) (result i32)
    (if (i32.eq (local.get $depth) (i32.const 1))
      (then
        (if (local.get $throws) (then (throw $error (i32.const 0))))
        (return (i32.const 0))))
    (i32.add (call $descend (i32.sub (local.get $depth) (i32.const 1)) (local.get $throws))
      (i32.const 1)))
  (func (export "_start") (local $round i32)
    (loop $again
      (drop
        (try (result i32) (do (call $descend (i32.const 10) (i32.const {throws}))) (catch $error)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const {rounds}))))))
"""


def run(*command: str | Path, stdin: Path | None) -> subprocess.CompletedProcess[str]:
    text = stdin.read_text() if stdin else ""
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=True, timeout=TIMEOUT_SECONDS
    )


class Counter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plugin = folder / "count.so"
        source = ROOT / "bench/count_instructions.c"
        run_tool(["gcc", "-O2", "-shared", "-fPIC", source, "-o", self.plugin])
        for compiler in ("gcc", "g++"):
            (folder / compiler).symlink_to(str(shutil.which(f"aarch64-linux-gnu-{compiler}")))

    def run(self, *command: str | Path, stdin: Path | None = None) -> tuple[int, str]:
        """The count, and what the program printed."""
        qemu = installed("qemu/bin/qemu-execve-aarch64", "scripts/check-aarch64 installs it")
        options = ("-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu", "-plugin", self.plugin)
        result = run(qemu, *options, *command, stdin=stdin)
        return int(re.findall(r"instructions: (\d+)", result.stderr)[-1]), result.stdout

    def plain(self, benchmark: Benchmark) -> tuple[int, int]:
        """Compiled by Backstop, and by the cross compiler."""
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            native = benchmark.build(Encoding.NATIVE, False)
        module = benchmark.build(Encoding.EXNREF, False)
        rounds = max(1, (benchmark.rounds or 0) // SHARE_OF_ROUNDS)

        def natively(number: int) -> int:
            return self.run(native, *benchmark.arguments, str(number), stdin=benchmark.stdin)[0]

        # The cross compiler fuses multiplications with additions, and so prints other checksums.
        def compiled(number: int) -> int:
            words = (*OPTIONS, str(module), *benchmark.arguments, str(number))
            count, output = self.run(WASM_RUN, *words, stdin=benchmark.stdin)
            if output != run(HOST_WASM_RUN, *words, stdin=benchmark.stdin).stdout:
                raise RuntimeError(f"{benchmark.name} prints something else on this machine")
            return count

        return extra(compiled, rounds), extra(natively, rounds)

    def ten_frames(self, throws: bool) -> int:
        def with_rounds(number: int) -> int:
            module = self.folder / "frames.wat"
            module.write_text(TEN_FRAMES.format(throws=int(throws), rounds=number))
            return self.run(WASM_RUN, *OPTIONS, module)[0]

        return round(extra(with_rounds, THROWS) / THROWS)


def extra(count: Callable[[int], int], rounds: int) -> int:
    return count(2 * rounds) - count(rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"of {', '.join([*PLAIN, THROW])}")
    names = parser.parse_args().programs or [*PLAIN, THROW]
    with tempfile.TemporaryDirectory() as folder:
        counter = Counter(Path(folder))
        ratios = []
        for name in names:
            if name == THROW:
                thrown, returned = counter.ten_frames(True), counter.ten_frames(False)
                print(f"ten frames: {thrown} to throw, {returned} to return", flush=True)
                continue
            compiled, native = counter.plain(PLAIN[name])
            ratios.append(compiled / native)
            print(f"{name}: {compiled:,} against {native:,} natively, {ratios[-1]:.2f}", flush=True)
    if ratios:
        print(f"geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
