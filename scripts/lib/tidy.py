"""Runs clang-tidy on all cores, skipping each source that passed before with the same inputs.

Usage: python3 -m scripts.lib.tidy CLANG_TIDY BUILD_FOLDER FILE...
Files that the build does not compile, such as headers and guest programs, are ignored.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scripts.lib.cache import CACHE, ROOT, file_digest, key_of

VERDICTS = CACHE / "tidy"
# These do not change what a source means, and clang refuses those that only g++ knows.
OPTIMISER_FLAG = re.compile(r"-f(?!(no-)?(exceptions|rtti|PIC|PIE|sanitize))")
# Without it, a source that lacks an include fails here.
PRECOMPILED_HEADER = re.compile(r" -Winvalid-pch -include .*?cmake_pch\.hxx\"?")
INCLUDED_SOURCE = re.compile(r'^#include "(.*)"$', re.MULTILINE)
FINDING_START = re.compile(r"^(?=\S+:\d+:\d+: (?:warning|error):)", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    compiler: str
    flags: tuple[str, ...]


def output_of(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def sources_in(compiled: Path) -> list[Path]:
    """A unity build compiles a file that only includes the real ones. Each is read by itself."""
    if compiled.parent.name != "Unity":
        return [compiled.resolve()]
    return [Path(path).resolve() for path in INCLUDED_SOURCE.findall(compiled.read_text())]


def read_units(build: Path, files: set[Path]) -> list[Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for source in files.intersection(sources_in(Path(entry["file"]))):
            compiler, *words = shlex.split(PRECOMPILED_HEADER.sub("", entry["command"]))
            flags = tuple(w for w in words[: words.index("-o")] if not OPTIMISER_FLAG.match(w))
            units[source] = Unit(source, Path(entry["directory"]), compiler, flags)
    return list(units.values())


def inputs_of(unit: Unit) -> list[Path]:
    """The source, everything that it includes, and the configuration files above it."""
    rule = output_of(unit.compiler, *unit.flags, "-M", unit.source, cwd=unit.directory)
    included = [unit.directory / word for word in shlex.split(rule.replace("\\\n", " "))[1:]]
    configurations = [folder / ".clang-tidy" for folder in unit.source.parents]
    return included + [path for path in configurations if path.exists()]


def findings_in(unit: Unit, clang_tidy: str, version: str) -> list[str]:
    verdict = VERDICTS / key_of(version, unit.flags, *map(file_digest, inputs_of(unit)))
    if verdict.exists():
        return []
    # conda-forge's clang would look for the headers of conda's own compiler. Warnings are the
    # business of the compiler that builds.
    target = output_of(unit.compiler, "-dumpmachine").strip()
    system = ["--no-default-config", f"--target={target}", "--sysroot=/", "-w"]
    result = subprocess.run(
        [clang_tidy, "--quiet", unit.source, "--", *unit.flags, *system],
        cwd=unit.directory,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        return FINDING_START.split(result.stdout or f"{unit.source}: {result.stderr}")
    verdict.touch()
    return []


def main() -> int:
    clang_tidy, build, *files = sys.argv[1:]
    units = read_units(Path(build), {Path(file).resolve() for file in files})
    version = file_digest(Path(clang_tidy))
    VERDICTS.mkdir(parents=True, exist_ok=True)

    # A finding in a header comes back from every source that includes it.
    reported: set[str] = set()
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(lambda unit: findings_in(unit, clang_tidy, version), units):
            for finding in findings:
                if finding not in reported:
                    reported.add(finding)
                    print(finding, end="", flush=True)
    return 1 if reported else 0


if __name__ == "__main__":
    sys.exit(main())
