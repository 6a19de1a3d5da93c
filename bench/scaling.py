"""How the time to compile one function grows with its size, for several shapes of function.

Run it as `python3 -m bench.scaling [SHAPE...]`. In all shapes but the first, the number of values
that are live at once grows with the size too.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from scripts.lib.cache import ROOT

FEW_LOCALS = 40
SIZES = (200, 2_000, 20_000)
TIMEOUT_SECONDS = 120
CALL = "(call_indirect (local.get 0))"


def each(count: int, text: Callable[[int], str]) -> str:
    """The text for each of the locals from 1 to `count`."""
    return "\n".join(text(local) for local in range(1, count + 1))


def load(local: int) -> str:
    return f"(local.set {local} (i32.load offset={local} (local.get 0)))"


def store(local: int) -> str:
    return f"(i32.store offset={local} (local.get 0) (local.get {local}))"


def increment(local: int) -> str:
    return f"(local.set {local} (i32.add (local.get {local}) (i32.load (local.get 0))))"


def sometimes(text: str) -> str:
    return f"(if (i32.load (local.get 0)) (then {text}))"


def mixed_step(number: int) -> str:
    """A loop, a call inside `try`, a branch and memory accesses, over a few of the locals."""
    first, second, third = (1 + (number * factor) % FEW_LOCALS for factor in (1, 7, 11))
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


def across(middle: Callable[[int], str]) -> Callable[[int], str]:
    """Locals that are loaded before `middle`, and stored after it."""
    return lambda size: each(size, load) + middle(size) + each(size, store)


def in_a_loop(text: str) -> str:
    return f"(loop {text} (br_if 0 (i32.load (local.get 0))))"


def on_the_stack(middle: Callable[[int], str]) -> Callable[[int], str]:
    def body(size: int) -> str:
        operands = each(size, lambda number: f"(i32.load offset={number} (local.get 0))")
        return f"{operands} {middle(size)} {'i32.xor ' * (size - 1)} (local.set 1) {store(1)}"

    return body


def branches(size: int) -> str:
    return each(size, lambda local: sometimes(increment(local)))


SHAPES: dict[str, Callable[[int], str]] = {
    "mixed": lambda size: each(size, mixed_step),
    "straight": across(lambda size: each(size, increment)),
    "calls": across(lambda size: each(size, lambda local: CALL + increment(local))),
    "branches": across(branches),
    "loop": across(lambda size: in_a_loop(each(size, increment))),
    "branches-in-a-loop": across(lambda size: in_a_loop(branches(size))),
    "loops": across(lambda size: each(size, lambda local: in_a_loop(increment(local)))),
    "handler": across(
        lambda size: f"(try (do {each(size, lambda n: CALL + increment(n))}) (catch_all))"
    ),
    "exits": across(lambda size: each(size, lambda _local: "(br_if 0 (i32.load (local.get 0)))")),
    "stack": on_the_stack(lambda _size: ""),
    "stack-and-branches": on_the_stack(branches),
    "idle-across-branches": across(lambda size: each(size, lambda _local: sometimes(increment(1)))),
}


def module(shape: str, size: int) -> str:
    return f"""(module (memory 1) (table 1 funcref)
      (func (export "f") (param i32) (local {"i32 " * size})
        (br_if 0 (local.get 0)) {SHAPES[shape](size)}))"""


def milliseconds_to_compile(wasm_run: Path, file: Path) -> float:
    command = [str(wasm_run), "--tier=jit", "--no-cache", "--stats", "--invoke=f", str(file), "1"]
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=TIMEOUT_SECONDS
    )
    times = re.findall(r"compile, guest waiting +([0-9.]+) ms", result.stderr)
    return float(times[0]) if result.returncode == 0 else float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.scaling", description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--wasm-run", type=Path, default=ROOT / "build/bin/wasm-run")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()

    print(f"{'ms for the size':24}" + "".join(f"{size:10}" for size in SIZES) + "    growth")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "function.wat"
        for shape in options.shapes:
            times = []
            for size in SIZES:
                file.write_text(module(shape, size))
                runs = (
                    milliseconds_to_compile(options.wasm_run, file) for _ in range(options.repeat)
                )
                times.append(min(runs))
            row = "".join(f"{time:10.1f}" for time in times)
            print(f"{shape:24}{row}{times[-1] / times[-2]:10.1f}", flush=True)


if __name__ == "__main__":
    main()
