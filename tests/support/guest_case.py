"""The base of the Python tests, which build guest programs and run them on wasm-run.

CTest registers every test method of tests/*/*_test.py. To run one by hand, from the root:

    python3 -m tests.support.guest_case tests.guests.guests_test.Exceptions.test_rethrow

BACKSTOP_WASM_RUN names the program under test, and BACKSTOP_TIERS its tiers, separated by commas.
"""

import os
import subprocess
import sys
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.lib.cache import ROOT
from scripts.lib.toolchain import NATIVE, MissingError, Program, Target, build

WASM_RUN = Path(os.environ.get("BACKSTOP_WASM_RUN", ROOT / "build/bin/wasm-run"))
TIERS = os.environ.get("BACKSTOP_TIERS", "interp,jit,auto,stress").split(",")
HAS_UBSAN = "BACKSTOP_HAS_UBSAN" in os.environ  # CMake says so.
SKIPPED_STATUS = 77

os.environ["BACKSTOP_CACHE"] = "off"  # A test never touches the user's code cache.


@dataclass(frozen=True)
class Outcome:
    status: int  # Negative for a signal.
    out: str
    err: str


def run(
    *command: str | Path, stdin: str = "", cwd: Path | None = None, timeout: float = 120
) -> Outcome:
    result = subprocess.run(
        command,
        input=stdin,
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        check=False,
    )
    return Outcome(result.returncode, result.stdout, result.stderr)


def wasm_run(tier: str, *arguments: str | Path, stdin: str = "") -> Outcome:
    return run(WASM_RUN, f"--tier={tier}", *arguments, stdin=stdin)


class GuestCase(unittest.TestCase):
    maxDiff = None

    def assert_like_native(
        self,
        program: Program,
        targets: Sequence[Target],
        arguments: Sequence[str] = (),
        stdin: str = "",
        status: int = 0,
    ) -> None:
        """Each target, on each tier, prints what the native build prints and ends with `status`."""
        expected = run(build(program, NATIVE), *arguments, stdin=stdin)
        self.assertEqual(expected.status, status, expected.err)
        self.assertTrue(expected.out, "the native build printed nothing to compare")
        for target in targets:
            module = build(program, target)
            for tier in TIERS:
                with self.subTest(target=str(target), tier=tier, module=str(module)):
                    actual = wasm_run(tier, module, *arguments, stdin=stdin)
                    self.assertEqual(actual.err, expected.err)
                    self.assertEqual(actual.out, expected.out)
                    self.assertEqual(actual.status, status)


def main() -> int:
    """Runs the named tests. One whose tool or data is absent is skipped, or in CI has failed."""
    result = unittest.main(module=None, exit=False).result
    if result.wasSuccessful():
        return SKIPPED_STATUS if result.skipped else 0
    missing = f"{MissingError.__name__}: "
    only_missing = not result.failures and all(missing in trace for _, trace in result.errors)
    return SKIPPED_STATUS if only_missing and os.environ.get("CI") != "true" else 1


if __name__ == "__main__":
    sys.exit(main())
