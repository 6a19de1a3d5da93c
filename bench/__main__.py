"""Runs programs on wasm-run, natively, on Node and on Wasmer, and compares the whole processes.

Runs are interleaved, so that a change in the machine's load falls on every runner alike. Each run
must print what the native build prints (or Node, where there is no native build).
"""

import argparse
import dataclasses
import fnmatch
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import report
from bench.programs import ALL_ENCODINGS, PEERS, SETS, Benchmark, BenchmarkSet
from bench.report import Run
from bench.runners import (
    TIERS,
    RunError,
    can_run,
    is_wasm_run,
    measure,
    prepare,
    reference_output,
)
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import BuildError, Encoding, MissingError

OTHERS = ("native", *PEERS)
METRICS = ("wall", "cpu", "memory")


def list_of(what: str, is_known: Callable[[str], bool]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for word in text.split(","):
            if not is_known(word):
                raise argparse.ArgumentTypeError(f"unknown {what}: {word}")
        return list(dict.fromkeys(text.split(",")))

    return parse


def matches(pattern: str, group: BenchmarkSet, benchmark: Benchmark) -> bool:
    return pattern == group.name or fnmatch.fnmatch(benchmark.name, pattern)


def parse_options() -> argparse.Namespace:
    listing = [f"  {s.name}: {' '.join(b.name for b in s.benchmarks)}" for s in SETS]
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog="\n".join(["sets and programs:", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], metavar="NAME", help="a set, a program or a glob")
    add(
        "--runners",
        type=list_of("runner", lambda word: is_wasm_run(word) or word in OTHERS),
        default=["auto", *OTHERS],
        help=f"some of {','.join(TIERS + OTHERS)}, or TIER@PROGRAM for another wasm-run; "
        f"the first is compared with the rest (default: auto,{','.join(OTHERS)})",
    )
    add(
        "--encodings",
        type=list_of("encoding", [encoding.value for encoding in ALL_ENCODINGS].__contains__),
        help="some of legacy,exnref,invoke (default: all for the throwing set, else exnref)",
    )
    add(
        "--metrics",
        type=list_of("metric", METRICS.__contains__),
        default=["wall"],
        help="some of wall,cpu,memory (default: wall)",
    )
    add("--repeat", type=int, default=3, help="runs of each; the least counts (default: 3)")
    add("--scale", type=float, default=1, help="multiplies each program's rounds")
    add("--timeout", type=float, default=600, help="seconds for one run (default: 600)")
    add("--json", type=Path, metavar="FILE", help="also write every sample to FILE")
    add("--commands", action="store_true", help="build, and print the commands without running")
    add("--wasm-run", type=Path, default=ROOT / "build/bin/wasm-run", metavar="PROGRAM")

    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    for pattern in options.patterns:
        if not any(matches(pattern, s, benchmark) for s in SETS for benchmark in s.benchmarks):
            parser.error(f"no set or program matches '{pattern}'")
    return options


def plan(group: BenchmarkSet, options: argparse.Namespace) -> Iterator[Run]:
    for benchmark in group.benchmarks:
        if not any(matches(pattern, group, benchmark) for pattern in options.patterns):
            continue
        encodings = group.encodings
        if options.encodings and benchmark.from_source:
            encodings = tuple(map(Encoding, options.encodings))
        for encoding in (Encoding.NATIVE, *encodings):
            for runner in options.runners:
                fits = (runner == "native") == (encoding is Encoding.NATIVE)
                if fits and can_run(runner, benchmark, encoding):
                    command = prepare(runner, benchmark, encoding, options.wasm_run, options.scale)
                    yield Run(benchmark, encoding, runner, command)


def take_sample(run: Run, options: argparse.Namespace) -> None:
    oracle = "native" if run.benchmark.from_source else "node"
    reference = prepare(oracle, run.benchmark, Encoding.EXNREF, options.wasm_run, options.scale)
    try:
        expected = reference_output(reference, options.timeout)
        sample, output = measure(run.command, options.timeout)
        if output != expected:
            raise RunError(
                f"{run.command}\nprinted {output[-200:]!r}, but {oracle} {expected[-200:]!r}"
            )
        run.samples.append(sample)
    except RunError as error:
        run.error = str(error)
        print(f"FAILED: {run.benchmark.name} on {run.runner}: {error}", file=sys.stderr)


def as_json(run: Run) -> dict[str, object]:
    return {
        "program": run.benchmark.name,
        "encoding": run.encoding.value,
        "runner": run.runner,
        "command": str(run.command),
        "samples": [dataclasses.asdict(sample) for sample in run.samples],
        "error": run.error,
    }


def main() -> int:
    options = parse_options()
    finished: list[Run] = []
    for group in SETS:
        runs = list(plan(group, options))
        if options.commands:
            for run in runs:
                print(f"# {run.benchmark.name}, {run.encoding.value}, {run.runner}\n{run.command}")
        elif runs:
            for repeat in range(1, options.repeat + 1):
                print(f"{group.name}: pass {repeat} of {options.repeat}", file=sys.stderr)
                for run in runs:
                    if run.error is None:
                        take_sample(run, options)
            print(report.tables(group, runs, options.runners, options.metrics), flush=True)
            finished += runs
    if options.json:
        options.json.write_text(json.dumps(list(map(as_json, finished)), indent=1) + "\n")
    return 1 if any(run.error for run in finished) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (MissingError, BuildError) as error:
        sys.exit(f"bench/run: {error}")
