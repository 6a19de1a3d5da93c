"""Script mode against Node, as whole processes. Each must print what Node does.

Run it as `python3 -m bench.script_mode [JOB...]`, once `BACKSTOP_FULL_MATRIX=1 scripts/test` has
installed the packages. An untimed run first fills a new code cache.
"""

import argparse
import tempfile
from pathlib import Path

from bench.programs import GUESTS, compiled
from bench.runners import Command, RunError, Sample, measure
from scripts.lib import libraries
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, emscripten_tool
from tests.js import jobs

TIMEOUT_SECONDS = 300
PGLITE_ROUNDS = 1_000_000
LUA_ROUNDS = 1_000_000
JOBS = ("empty", *jobs.IN_CI, *jobs.FURTHER, "pglite-exceptions", "lua-pcall")


def prepare(job: str, folder: Path) -> Command:
    """The script and its arguments."""
    if job == "empty":
        (folder / "empty.js").touch()
        return Command((str(folder / "empty.js"),), None)
    if job == "pglite-exceptions":
        script = jobs.install(ROOT / "bench/scripts/pglite_exceptions.mjs", "pglite", folder)
        return Command((str(script), str(PGLITE_ROUNDS)), None)
    if job == "lua-pcall":
        lua = compiled(ROOT / "tests/guests/lua_host.c", libraries.lua)
        return Command((str(lua(Encoding.INVOKE, True)), str(LUA_ROUNDS)), GUESTS / "lua_pcall.lua")
    return Command((str(jobs.install(jobs.source_of(job), job, folder)),), None)


def least(samples: tuple[Sample, ...]) -> Sample:
    return Sample(
        min(sample.wall for sample in samples),
        min(sample.cpu for sample in samples),
        min(sample.memory for sample in samples),
    )


def compare(job: str, wasm_run: Path, repeat: int) -> tuple[Sample, Sample]:
    """What Node and wasm-run take at least. Their runs alternate."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        script = prepare(job, Path(folder))
        node = Command(("env", str(emscripten_tool("node")), *script.words), script.stdin)
        launcher = ("env", f"BACKSTOP_CACHE={cache}", str(wasm_run), "--js")
        ours = Command((*launcher, *script.words), script.stdin)
        measure(ours, TIMEOUT_SECONDS)
        pairs = []
        for _ in range(repeat):
            node_sample, expected = measure(node, TIMEOUT_SECONDS)
            our_sample, output = measure(ours, TIMEOUT_SECONDS)
            if output != expected:
                raise RunError(f"{ours} printed {output!r}, and Node {expected!r}")
            pairs.append((node_sample, our_sample))
    node_samples, our_samples = zip(*pairs, strict=True)
    return least(node_samples), least(our_samples)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.script_mode", description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=", ".join(JOBS))
    parser.add_argument("--wasm-run", type=Path, default=ROOT / "build/bin/wasm-run")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()

    headings = ("Node s", "ours s", "ratio", "CPU ratio", "Node MiB", "ours MiB")
    print(" " * 20 + "".join(f"{heading:>11}" for heading in headings))
    for job in options.jobs:
        node, ours = compare(job, options.wasm_run, options.repeat)
        times = f"{node.wall:11.3f}{ours.wall:11.3f}"
        ratios = f"{ours.wall / node.wall:11.2f}{ours.cpu / node.cpu:11.2f}"
        print(f"{job:20}{times}{ratios}{node.memory:11.0f}{ours.memory:11.0f}", flush=True)


if __name__ == "__main__":
    main()
