"""What the tests of script mode share."""

import functools
import shutil
import tempfile
from pathlib import Path

from scripts.lib.toolchain import MissingError, installed, run_tool
from tests.support.guest_case import WASM_RUN, GuestCase, Outcome, run

HERE = Path(__file__).parent
TIMED_OUT = 124


@functools.cache
def require_script_mode() -> None:
    refusal = run(WASM_RUN, "--js", HERE / "absent.js").err
    if "has no script mode" in refusal:
        raise MissingError(refusal)


class ScriptCase(GuestCase):
    """Each test has an empty `folder`, which is the working directory of its scripts."""

    def setUp(self) -> None:
        require_script_mode()
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder = self.root / "the project"
        self.folder.mkdir()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def copy_scripts(self) -> None:
        """Copies scripts/, and assembles its modules."""
        shutil.copytree(HERE / "scripts", self.folder, dirs_exist_ok=True)
        features = ["--enable-exceptions", "--enable-threads", "--debug-names"]
        for source in self.folder.glob("*.wat"):
            output = source.with_suffix(".wasm")
            run_tool([installed("wabt/bin/wat2wasm"), *features, source, "-o", output])

    def run_script(self, *arguments: str | Path, stdin: str = "") -> Outcome:
        return run(WASM_RUN, "--js", *arguments, stdin=stdin, cwd=self.folder)

    def run_text(self, text: str, *options: str, name: str = "main.js") -> Outcome:
        return self.run_script(*options, self.write(name, text))

    def assert_prints(self, outcome: Outcome, out: str, status: int = 0) -> None:
        self.assertEqual(outcome, Outcome(status, out, ""))

    def assert_fails(self, outcome: Outcome, pattern: str, status: int = 1) -> None:
        self.assertRegex(outcome.err, pattern)
        self.assertEqual(outcome.status, status, outcome.err)
