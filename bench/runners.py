"""How each runtime is started on a benchmark, and how one run is measured."""

import os
import resource
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.programs import Benchmark
from scripts.lib.cache import CACHE, ROOT, file_digest, key_of
from scripts.lib.toolchain import Encoding, cached, emscripten_tool, installed, run_tool

# "cached" is auto with the code cache, which the others run without.
TIERS = ("auto", "jit", "interp", "stress", "cached")
WASMER_BACKENDS = ("cranelift", "llvm")


class RunError(Exception):
    """A run failed, took too long or printed the wrong thing."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    stdin: Path | None

    def __str__(self) -> str:
        return shlex.join(self.words) + (f" < {shlex.quote(str(self.stdin))}" if self.stdin else "")


@dataclass(frozen=True)
class Sample:
    wall: float  # Seconds.
    cpu: float  # Seconds, of all threads.
    memory: float  # Peak resident MiB.


def is_wasm_run(runner: str) -> bool:
    """A tier, or TIER@PROGRAM for another build of wasm-run."""
    return runner.partition("@")[0] in TIERS


def can_run(runner: str, benchmark: Benchmark, encoding: Encoding) -> bool:
    if runner in WASMER_BACKENDS and encoding is not Encoding.EXNREF:
        return False
    return is_wasm_run(runner) or runner in benchmark.others


def _folder_options(option: str, benchmark: Benchmark) -> list[str]:
    return [word for folder in benchmark.folders() for word in (option, folder)]


def _wasm_run(runner: str, default: Path, benchmark: Benchmark, module: Path) -> list[str | Path]:
    tier, _, program = runner.partition("@")
    tier, cache = ("auto", CACHE / "bench-code") if tier == "cached" else (tier, "off")
    options = [f"--tier={tier}", *_folder_options("--dir-ro", benchmark)]
    if benchmark.compile_all:
        options.append("--compile-all")
    return ["env", f"BACKSTOP_CACHE={cache}", program or default, *options, module]


def _node(benchmark: Benchmark, encoding: Encoding) -> list[str | Path]:
    node = emscripten_tool("node")
    # Only Emscripten's glue provides invoke_* there.
    module = benchmark.build(encoding, encoding is Encoding.INVOKE)
    if module.suffix == ".js":
        return [node, module]
    script = ROOT / "bench/node_wasi.mjs"
    return [node, "--no-warnings", script, *_folder_options("--dir", benchmark), module]


def _wasmer(backend: str, benchmark: Benchmark, module: Path) -> list[str | Path]:
    """Unless compilation is what is timed, Wasmer runs code that it compiled beforehand."""
    wasmer = installed("wasmer/bin/wasmer", "bench/run installs it")
    options = [f"--{backend}", "--enable-exceptions"]
    if benchmark.compile_all:
        return [wasmer, "run", *options, "--disable-cache", module, "--"]
    folder = cached(
        f"{module.stem}-{backend}",
        key_of(file_digest(module), run_tool([wasmer, "--version"])),
        lambda to: run_tool([wasmer, "compile", *options, module, "-o", to / "module.wasmu"]),
    )
    return [wasmer, "run", *options, folder / "module.wasmu", "--"]


def prepare(
    runner: str, benchmark: Benchmark, encoding: Encoding, wasm_run: Path, scale: float
) -> Command:
    """Builds what this run needs, and returns its command."""
    launcher: list[str | Path]
    if runner == "native":
        launcher = [benchmark.build(Encoding.NATIVE, False)]
    elif runner == "node":
        launcher = _node(benchmark, encoding)
    elif runner in WASMER_BACKENDS:
        launcher = _wasmer(runner, benchmark, benchmark.build(encoding, False))
    else:
        launcher = _wasm_run(runner, wasm_run, benchmark, benchmark.build(encoding, False))
    rounds = [max(1, round(benchmark.rounds * scale))] if benchmark.rounds else []
    return Command(tuple(map(str, [*launcher, *benchmark.arguments, *rounds])), benchmark.stdin)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, timeout: float) -> tuple[Sample, bytes]:
    """Runs the command once, and returns what that cost and what it printed."""
    with (
        tempfile.NamedTemporaryFile("r") as peak,
        Path(command.stdin or os.devnull).open() as stdin,
    ):
        # A direct child's peak memory would start at Python's own. GNU time is small.
        meter = ["time", "--quiet", "--format=%M", f"--output={peak.name}"]
        limit = ["timeout", "--verbose", "--kill-after=1", str(timeout)]
        cpu, start = _cpu_of_children(), time.perf_counter()
        result = subprocess.run(
            [*limit, *meter, *command.words], stdin=stdin, capture_output=True, check=False
        )
        wall, cpu = time.perf_counter() - start, _cpu_of_children() - cpu
        if result.returncode != 0:
            message = result.stderr.decode(errors="replace")[:1000]
            raise RunError(f"status {result.returncode} from {command}\n{message}")
        return Sample(wall, cpu, int(peak.read()) / 1024), result.stdout


def reference_output(command: Command, timeout: float) -> bytes:
    """What the command prints. It runs once, and again only when a file that it reads changes."""
    guests = sorted((ROOT / "bench/guests").iterdir())
    folder = cached(
        "output",
        key_of(command, *map(file_digest, guests)),
        lambda to: (to / "stdout").write_bytes(measure(command, timeout)[1]),
    )
    return (folder / "stdout").read_bytes()
