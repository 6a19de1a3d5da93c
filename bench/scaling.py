"""How the time to compile one function grows with its size.

Run it as `python3 -m bench.scaling [WASM_RUN]`.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.lib.cache import ROOT

LOCALS = 40
SIZES = (100, 1_000, 10_000)
REPEATS = 5
TIMEOUT_SECONDS = 120


def step(number: int) -> str:
    """A loop, a call inside `try`, a branch and memory accesses, over a few of the locals."""
    first, second, third = (1 + (number * factor) % LOCALS for factor in (1, 7, 11))
    return f"""
      (loop $again
        (local.set {first} (i32.add (local.get {first}) (i32.load (local.get {second}))))
        (br_if $again (i32.gt_u (local.get {first}) (local.get {third}))))
      (try
        (do (local.set {second} (call_indirect (param i32) (result i32)
          (local.get {third}) (local.get {first}))))
        (catch_all (i32.store (local.get {second}) (local.get {third})) (rethrow 0)))
      (if (i32.lt_s (local.get {second}) (i32.const {number}))
        (then (local.set {third} (i32.mul (local.get {first}) (local.get {second})))))"""


def module(steps: int) -> str:
    body = "".join(step(number) for number in range(steps))
    return f"""(module (memory 1) (table 1 funcref)
      (func (export "f") (param i32) (local {"i32 " * LOCALS})
        (br_if 0 (local.get 0)) {body}))"""


def milliseconds_to_compile(wasm_run: Path, file: Path) -> float:
    command = [str(wasm_run), "--tier=jit", "--stats", "--invoke", "f", str(file), "1"]
    result = subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=TIMEOUT_SECONDS
    )
    return float(re.findall(r"compile, guest waiting +([0-9.]+) ms", result.stderr)[0])


def main() -> None:
    wasm_run = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/bin/wasm-run"
    previous = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for steps in SIZES:
            file = Path(folder) / "function.wat"
            file.write_text(module(steps))
            time = min(milliseconds_to_compile(wasm_run, file) for _ in range(REPEATS))
            growth = f"  {time / previous:.1f} times the last" if previous else ""
            print(f"{steps:6} steps {time:9.2f} ms{growth}")
            previous = time


if __name__ == "__main__":
    main()
