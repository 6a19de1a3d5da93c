"""What wasm-run offers someone who is debugging a module that has no source."""

import json
import os
import pty
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts.lib.toolchain import installed
from tests.support.guest_case import TIERS, WASM_RUN, GuestCase, run, wasm_run

MODULE = Path(__file__).parent / "programs/troubles.wat"
COMPLETIONS = Path(__file__).parents[2] / "cli/completion"


class Tools(GuestCase):
    def assert_report(self, status: int, pattern: str, call: str, *options: str) -> None:
        name, *arguments = call.split()
        outcomes = [
            wasm_run(tier, *options, "--invoke", name, MODULE, *arguments) for tier in TIERS
        ]
        for outcome in outcomes:
            self.assertEqual(outcome, outcomes[0])
        self.assertEqual(outcomes[0].status, status)
        self.assertRegex(outcomes[0].err, pattern)

    def test_an_access_out_of_bounds_gives_the_address_and_the_size(self) -> None:
        for call, address in (("load 70000", "0x11174"), ("fill 131072 8", "0x20000")):
            self.assert_report(134, f"note: address {address} .* memory of 65536 bytes", call)

    def test_a_mismatch_names_the_callee_and_both_types(self) -> None:
        self.assert_report(134, r"expects .*f64.*, but load is .*i32", "miscall")

    def test_fuel_runs_out_at_one_place(self) -> None:
        self.assert_report(
            124, r"out of fuel after 1000 units\n  #0 spin", "busy 5000", "--fuel=1000"
        )
        self.assert_report(0, r"\A\Z", "busy 10", "--fuel=1000")
        self.assert_report(2, "is not a whole number", "busy 10", "--fuel=-1")

    def test_a_profile_has_the_stacks_of_every_tier(self) -> None:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "a profile.json"
        for tier in TIERS:
            outcome = wasm_run(
                tier, "--profile", path, "--timeout=300ms", "--invoke=busy", MODULE, "0"
            )
            self.assertEqual(outcome.status, 124)
            file = json.loads(path.read_text(encoding="utf-8"))
            (profile,) = file["profiles"]
            self.assertEqual(sum(profile["weights"]), profile["endValue"])
            _, stack = max(zip(profile["weights"], profile["samples"], strict=True))
            names = [file["shared"]["frames"][number]["name"] for number in stack]
            self.assertEqual(names, ["busy", r"spin\<b>"])
        self.assert_report(2, "--profile: cannot write", "busy 1", f"--profile={path}/below")

    def test_a_profile_does_not_overwrite_a_module_by_mistake(self) -> None:
        copy = Path(shutil.copy(MODULE, self.enterContext(tempfile.TemporaryDirectory())))
        self.assertEqual(run(WASM_RUN, "--profile", copy, "an argument").status, 1)
        self.assertEqual(run(WASM_RUN, "--profile", copy, copy).status, 2)
        self.assertEqual(copy.read_bytes(), MODULE.read_bytes())

    def test_frame_pointers_for_perf_change_no_report(self) -> None:
        expected = wasm_run(TIERS[0], "--invoke=miscall", MODULE)
        for tier in TIERS:
            command = [
                str(WASM_RUN),
                f"--tier={tier}",
                "--perf-map",
                "--invoke=miscall",
                str(MODULE),
            ]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as guest:
                _, err = guest.communicate(timeout=60)
            Path(f"/tmp/perf-{guest.pid}.map").unlink(missing_ok=True)
            self.assertEqual(err, expected.err)

    def on_a_terminal(self, **variables: str) -> bytes:
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        environment = {"TERM": "xterm", "BACKSTOP_CACHE": "off", **variables}
        command = [str(WASM_RUN), "--invoke=miscall", str(MODULE)]
        subprocess.run(command, stderr=terminal, env=environment, timeout=60, check=False)
        return os.read(reader, 4096)

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        self.assertIn(b"\x1b[31mwasm-run:", self.on_a_terminal())
        self.assertTrue(self.on_a_terminal(NO_COLOR="1").startswith(b"wasm-run: trap"))
        self.assertTrue(self.on_a_terminal(TERM="dumb").startswith(b"wasm-run: trap"))


class Completion(GuestCase):
    def assert_completes(self, complete: list[str | Path]) -> None:
        for typed, expected in (
            ("--max-s", "--max-stack"),
            ("--tier=j", "jit"),
            ("--stats tro", "troubles.wat"),
        ):
            outcome = run(*complete, f"wasm-run {typed}", cwd=MODULE.parent, timeout=60)
            self.assertIn(expected, outcome.out, outcome.err)
            self.assertNotIn("--max-memory", outcome.out)

    def test_fish(self) -> None:
        script = "function wasm-run; end; source $argv[1]; complete --do-complete $argv[2]"
        fish = installed("/usr/bin/fish")
        self.assert_completes([fish, "--no-config", "-c", script, COMPLETIONS / "wasm-run.fish"])

    def test_zsh(self) -> None:
        driver = Path(__file__).parent / "complete.zsh"
        self.assert_completes(
            [installed("/usr/bin/zsh"), "-f", driver, COMPLETIONS / "wasm-run.zsh"]
        )
