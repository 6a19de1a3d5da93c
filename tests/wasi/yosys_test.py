"""Yosys, a large WASI program that throws, does on wasm-run what it does on Node."""

import json
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from scripts.lib.cache import file_digest
from scripts.lib.libraries import yosys
from scripts.lib.toolchain import Release, cached, emscripten_tool
from tests.support.guest_case import TIERS, GuestCase, Outcome, run, wasm_run

RUN_ON_NODE = Path(__file__).parent / "programs/run_on_node.mjs"

COUNTER = """
module counter(input clock, input reset, output reg [7:0] count);
  always @(posedge clock) count <= reset ? 0 : count + 1;
endmodule
"""

Runner = Callable[[Path, Sequence[str]], Outcome]


def share_folder() -> Path:
    """The cell libraries that Yosys looks for in /share."""
    archive = yosys().with_name("yosys-resources.0.tar")

    def unpack(folder: Path) -> None:
        with tarfile.open(archive) as files:
            files.extractall(folder)

    return cached("yosys-share", file_digest(archive), unpack)


def on_node(folder: Path, arguments: Sequence[str]) -> Outcome:
    preopens = json.dumps({"/": str(folder), "/share": str(share_folder())})
    # Debian's Node knows no exnref.
    node = emscripten_tool("node", Release.CURRENT)
    return run(node, "--no-warnings", RUN_ON_NODE, preopens, yosys(), *arguments)


def on_tier(tier: str) -> Runner:
    def runner(folder: Path, arguments: Sequence[str]) -> Outcome:
        grants = ("--dir", f"{folder}::/", "--dir-ro", f"{share_folder()}::/share")
        return wasm_run(tier, *grants, yosys(), *arguments)

    return runner


def observe(runner: Runner, design: str, *arguments: str) -> tuple[Outcome, dict[str, str]]:
    """What a run prints, and the files that it leaves."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        (folder / "design.v").write_text(design)
        outcome = runner(folder, arguments)
        files = {path.name: path.read_text() for path in folder.glob("*.v")}
    return outcome, files


class Yosys(GuestCase):
    def test_synthesises_verilog(self) -> None:
        script = "read_verilog design.v; synth -top counter; write_verilog gates.v"
        # Quietly: Node cannot undo Yosys's redirection of its log, which then lands in gates.v.
        _, expected_files = observe(on_node, COUNTER, "-q", "-p", script)
        self.assertIn("module counter(", expected_files["gates.v"])
        for tier in TIERS:
            with self.subTest(tier=tier):
                outcome, files = observe(on_tier(tier), COUNTER, "-p", script)
                self.assertEqual((outcome.status, outcome.err, files), (0, "", expected_files))
                self.assertRegex(outcome.out, r"8 +\$_SDFF_PP0_")

    def assert_fails_like_node(self, design: str, script: str, message: str) -> None:
        expected, _ = observe(on_node, design, "-p", script)
        self.assertEqual(expected.status, 1)
        self.assertIn(message, expected.err)
        for tier in TIERS:
            with self.subTest(tier=tier):
                self.assertEqual(observe(on_tier(tier), design, "-p", script)[0], expected)

    def test_reports_an_unknown_command(self) -> None:
        self.assert_fails_like_node(COUNTER, "frobnicate", "No such command: frobnicate")

    def test_reports_a_syntax_error(self) -> None:
        message = "design.v:1: ERROR: syntax error"
        self.assert_fails_like_node("module broken(;\n", "read_verilog design.v", message)
