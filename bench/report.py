"""Turns samples into Markdown tables. Each cell is the least of its repeats."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bench.programs import PEERS, Benchmark, BenchmarkSet
from bench.runners import Command, Sample, is_wasm_run
from scripts.lib.toolchain import Encoding


@dataclass
class Run:
    """One benchmark, in one encoding, on one runner."""

    benchmark: Benchmark
    encoding: Encoding
    runner: str
    command: Command
    samples: list[Sample] = field(default_factory=list)
    error: str | None = None


# A program's name and its encoding.
Row = tuple[str, Encoding]
Column = Callable[[Row], float | None]


class Figures:
    """One metric of the runs that succeeded."""

    def __init__(self, runs: Iterable[Run], metric: str) -> None:
        self._least: dict[tuple[str, Encoding, str], float] = {
            (run.benchmark.name, run.encoding, run.runner): min(
                getattr(sample, metric) for sample in run.samples
            )
            for run in runs
            if run.error is None
        }

    def of(self, runner: str) -> Column:
        if runner == "native":
            return self.best([runner], [Encoding.NATIVE])
        return lambda row: self._least.get((*row, runner))

    def best(self, runners: Iterable[str], encodings: Iterable[Encoding]) -> Column:
        """The least figure for the row's program, whatever the row's own encoding."""

        def column(row: Row) -> float | None:
            keys = [(row[0], encoding, runner) for encoding in encodings for runner in runners]
            return min((self._least[key] for key in keys if key in self._least), default=None)

        return column


def _ratio(numerator: Column, denominator: Column) -> Column:
    def column(row: Row) -> float | None:
        above, below = numerator(row), denominator(row)
        return above / below if above and below else None

    return column


def _only_for(encoding: Encoding, column: Column) -> Column:
    return lambda row: column(row) if row[1] is encoding else None


def _markdown(lines: list[list[str]]) -> str:
    """The first line is the heading, and all but two columns hold numbers."""
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < 2 else ":") for i, width in enumerate(widths)]

    def render(line: list[str]) -> str:
        cells = [c.ljust(widths[i]) if i < 2 else c.rjust(widths[i]) for i, c in enumerate(line)]
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(render, [lines[0], rule, *lines[1:]]))


def _table(rows: list[Row], values: dict[str, Column], ratios: dict[str, Column], form: str) -> str:
    """A geometric mean is given only for a ratio that every program has."""
    values, ratios = (
        {title: column for title, column in group.items() if any(map(column, rows))}
        for group in (values, ratios)
    )

    def text(number: float | None, form: str = ".2f") -> str:
        return "" if number is None else format(number, form)

    def mean(column: Column, encoding: Encoding) -> float | None:
        numbers = [column(row) or 0 for row in rows if row[1] is encoding]
        return statistics.geometric_mean(numbers) if all(numbers) else None

    lines = [["program", "encoding", *values, *ratios]]
    for row in rows:
        cells = [text(column(row), form) for column in values.values()]
        lines.append([row[0], row[1].value, *cells, *(text(c(row)) for c in ratios.values())])
    if ratios and len({name for name, _ in rows}) > 1:
        for encoding in dict.fromkeys(encoding for _, encoding in rows):
            means = [text(mean(column, encoding)) for column in ratios.values()]
            lines.append(["geometric mean", encoding.value, *[""] * len(values), *means])
    return _markdown(lines)


def _comparison(group: BenchmarkSet, runs: list[Run], runners: list[str], metric: str) -> str:
    figures = Figures(runs, metric)
    in_wasm = [run for run in runs if run.encoding is not Encoding.NATIVE] or runs
    rows = list(dict.fromkeys((run.benchmark.name, run.encoding) for run in in_wasm))
    first, *rest = runners
    subject = figures.of(first)
    ratios = {f"{first} / {other}": _ratio(subject, figures.of(other)) for other in rest}
    if is_wasm_run(first):
        if len(group.encodings) > 1:
            ratios[f"best peer / {first}"] = _ratio(figures.best(PEERS, Encoding), subject)
        wasm_exceptions = figures.best([first], [Encoding.LEGACY, Encoding.EXNREF])
        ratios["invoke / Wasm EH"] = _only_for(Encoding.INVOKE, _ratio(subject, wasm_exceptions))

    unit, form = ("peak MiB", ".0f") if metric == "memory" else (f"{metric} seconds", ".3f")
    table = _table(rows, {runner: figures.of(runner) for runner in runners}, ratios, form)
    return f"## {group.name}: {unit}\n\n{table}\n"


def tables(group: BenchmarkSet, runs: list[Run], runners: list[str], metrics: list[str]) -> str:
    """Compares the first runner with each of the others."""
    if group.shows_memory and "memory" not in metrics:
        metrics = [*metrics, "memory"]
    return "\n".join(_comparison(group, runs, runners, metric) for metric in metrics)
