"""Chooses the sequences of steps that the interpreter fuses, and rewrites their lists.

It runs real programs with BACKSTOP_STEP_COUNTS set, and keeps the sequences that score highest. The
score is meant to suit programs that were not run: it favours what runs at many places over what
runs often at one, and short sequences over long ones. Many of those overlap, so it then groups the
programs' steps as the translator would, and drops the sequences that are hardly ever chosen.
`bench/run` builds the wasm-run that it uses.
"""

import argparse
import dataclasses
import math
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.programs import SETS, Benchmark
from bench.runners import measure, prepare
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding

# The ray tracer and the vector kernels are absent: they are so small that their loops would be
# copied into the lists. Yosys has more code than all the others together.
PROGRAM_WEIGHTS = {
    "yosys-synth": 3,
    **dict.fromkeys(["lua", "duktape", "sqlite", "zlib", "json"], 1),
    **dict.fromkeys(["containers", "images", "images-simd", "numerics", "numerics-simd"], 1),
}
SCALE = 0.1
TIMEOUT_SECONDS = 600

# Each costs about a hundredth of a second to compile.
CANDIDATE_COUNT = 5000
# A candidate stays if its shares of each program's dispatches add up to this.
LEAST_USE = 1e-4
MAX_FUSED_STEPS = 4  # As in interp/handlers/catalogue.h.
DISPATCH_COST = 4  # In needless writes to a slot, as in interp/translator/fusion.cpp.
# A place counts as this power of how often it ran.
DAMPING = 0.4
DISCOUNT_PER_STEP = 0.2
# The gain from leaving a slot out, against that of fusing the sequence at all.
WORTH_OF_A_SLOT = 0.5

Sequence = tuple[str, ...]
Scores = defaultdict[Sequence, float]
# By the steps that they run when every slot is written.
Handlers = dict[Sequence, list[Sequence]]
Run = list[tuple[int, str]]


def substituted(sequence: Sequence, pattern: str, replacements: dict[str, str]) -> Sequence:
    text = re.sub(pattern, lambda match: replacements[match[0]], "\n".join(sequence), flags=re.M)
    return tuple(text.split("\n"))


def with_other_width(sequence: Sequence) -> Sequence:
    operation = r"(?=\.(add|sub|mul|div|min|max|abs|neg|sqrt|eq|ne|[lg][te]|load|store) )"
    pattern = rf"^f(32x4|64x2|32|64){operation}|(?<=^select_)f(32|64)"
    widths = {"f32": "f64", "f64": "f32", "f32x4": "f64x2", "f64x2": "f32x4"}
    relative = substituted(sequence, pattern, widths)
    unchanged = [shape for shape, other in zip(sequence, relative, strict=True) if shape == other]
    return sequence if any(re.search(r"f32|f64", shape) for shape in unchanged) else relative


def on_vectors(sequence: Sequence) -> Sequence:
    access = r"^f(32|64)(?=\.(load [sa][=+]|store [sa][sa])$)"
    arithmetic = r"^f(32|64)(?=\.(add|sub|mul|div) (ss|as|sa|pa)[=+])"
    relative = substituted(sequence, access, {"f32": "v128", "f64": "v128"})
    relative = substituted(relative, arithmetic, {"f32": "f32x4", "f64": "f64x2"})
    has_scalars_left = any(re.search(r"f(32|64)(?!x)", shape) for shape in relative)
    return sequence if has_scalars_left else relative


def with_other_sign(sequence: Sequence) -> Sequence:
    pattern = r"(?:(?<=^f\d\d\.)|(?<=^f\d\dx\d\.))(add|sub)(?= (ss|as|pa)[=+])"
    return substituted(sequence, pattern, {"add": "sub", "sub": "add"})


# Few programs use floats, so each sequence gives a share of its score to these relatives.
RELATIVES = [(with_other_width, 0.5), (on_vectors, 0.2), (with_other_sign, 0.2)]


def count_steps(benchmark: Benchmark, wasm_run: Path) -> Iterator[Run]:
    """Each run of steps that could be fused, as far as control ever got in it."""
    command = prepare("interp", benchmark, Encoding.EXNREF, wasm_run, SCALE)
    with tempfile.NamedTemporaryFile("r") as counts:
        words = ("env", f"BACKSTOP_STEP_COUNTS={counts.name}", *command.words)
        measure(dataclasses.replace(command, words=words), TIMEOUT_SECONDS)
        for paragraph in counts.read().strip().split("\n\n"):
            lines = (line.split(" ", 1) for line in paragraph.splitlines())
            yield [(int(count), shape) for count, shape in lines if count != "0"]


def add_program(scores: Scores, runs: list[Run], weight: float) -> None:
    total = sum(count**DAMPING for run in runs for count, _ in run)
    for run in runs:
        shapes = tuple(shape for _, shape in run)
        for end, (count, _) in enumerate(run, 1):
            share = weight * count**DAMPING / total
            for length in range(1, min(end, MAX_FUSED_STEPS) + 1):
                scores[shapes[end - length : end]] += share * DISCOUNT_PER_STEP**length


def share_with_relatives(scores: Scores) -> None:
    for relative_of, share in RELATIVES:
        for sequence, score in list(scores.items()):
            scores[sequence] -= share * score
            scores[relative_of(sequence)] += share * score


def writing_every_slot(sequence: Sequence) -> Sequence:
    return tuple(shape.replace("+", "=") for shape in sequence)


def choose(scores: Scores) -> list[Sequence]:
    """A handler that writes every slot serves for all the ways of leaving some out."""
    gains: Scores = defaultdict(float)
    for sequence, score in scores.items():
        if len(sequence) > 1:
            gains[writing_every_slot(sequence)] += score
        if left_out := "".join(sequence).count("+"):
            gains[sequence] += score * left_out * WORTH_OF_A_SLOT
    return sorted(gains, key=lambda sequence: (-gains[sequence], sequence))[:CANDIDATE_COUNT]


def needless_writes(handler: Sequence, steps: Sequence) -> float:
    """Infinite if the handler leaves out a slot that is needed."""
    differing = [own for own, step in zip(handler, steps, strict=True) if own != step]
    return math.inf if any("+" in own for own in differing) else len(differing)


def group_steps(steps: Sequence, handlers: Handlers) -> Iterator[tuple[int, Sequence]]:
    """The cheapest handlers for these steps, each with the position at which it begins."""
    writing = writing_every_slot(steps)
    best: dict[int, tuple[float, Sequence]] = {len(steps): (0, ())}
    for start in reversed(range(len(steps))):
        best[start] = (math.inf, ())
        ends = range(start + 1, min(start + MAX_FUSED_STEPS, len(steps)) + 1)
        fused = (handler for end in ends for handler in handlers.get(writing[start:end], []))
        for handler in (writing[start : start + 1], *fused):
            end = start + len(handler)
            cost = DISPATCH_COST + needless_writes(handler, steps[start:end]) + best[end][0]
            if cost <= best[start][0]:
                best[start] = (cost, handler)
    position = 0
    while handler := best[position][1]:
        yield position, handler
        position += len(handler)


def has_vectors(sequence: Sequence) -> bool:
    return any(re.search(r"v128|\dx\d|_vector|shuffle", shape) for shape in sequence)


def has_floats(sequence: Sequence) -> bool:
    return has_vectors(sequence) or any(re.search(r"f32|f64", shape) for shape in sequence)


def prune(candidates: list[Sequence], programs: list[list[Run]]) -> list[Sequence]:
    handlers: Handlers = {}
    for candidate in candidates:
        handlers.setdefault(writing_every_slot(candidate), []).append(candidate)
    use: Scores = defaultdict(float)
    for runs in programs:
        dispatches: Counter[Sequence] = Counter()
        for run in runs:
            for position, handler in group_steps(tuple(shape for _, shape in run), handlers):
                dispatches[handler] += run[position][0]
        total = dispatches.total()
        for handler, count in dispatches.items():
            use[handler] += count / total
    # Too few of the programs use floats for their choices to speak for others.
    return [each for each in candidates if use[each] >= LEAST_USE or has_floats(each)]


def write_list(name: str, sequences: list[Sequence]) -> None:
    lines = ["// Written by `python3 -m bench.fusion`. interp/shape_name.h has the notation."]
    for sequence in sorted(sequences):
        shapes = ", ".join(f'"{shape}"' for shape in sequence)
        lines.append(f"BACKSTOP_FUSE({shapes})")
    (ROOT / "interp/handlers" / name).write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.fusion", description=__doc__)
    parser.add_argument(
        "--without",
        choices=[group.name for group in SETS],
        help="leave out a set, to measure how programs fare that had no say",
    )
    parser.add_argument("--wasm-run", type=Path, default=ROOT / "build/bin/wasm-run")
    options = parser.parse_args()

    scores: Scores = defaultdict(float)
    programs = []
    for group in SETS:
        for benchmark in group.benchmarks:
            if benchmark.name in PROGRAM_WEIGHTS and group.name != options.without:
                programs.append(list(count_steps(benchmark, options.wasm_run)))
                add_program(scores, programs[-1], PROGRAM_WEIGHTS[benchmark.name])
    share_with_relatives(scores)

    best = prune(choose(scores), programs)
    write_list("fused_scalar.def", [sequence for sequence in best if not has_vectors(sequence)])
    write_list("fused_vector.def", [sequence for sequence in best if has_vectors(sequence)])


if __name__ == "__main__":
    main()
