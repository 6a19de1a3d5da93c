"""Programs linked with --closure=1, whose script has lost the names of its functions.

Such a link is slow, so the tests share five.
"""

import shutil
import tempfile
from pathlib import Path

from scripts.lib.toolchain import NATIVE, Encoding, Target, build, require_current_release
from tests.emscripten import files_test, threads_test
from tests.emscripten.builds import program
from tests.support.guest_case import TIERS, Outcome, run

CLOSURE = "--closure=1"
UNLINKABLE = 1


def minified(*flags: str) -> Target:
    return Target(Encoding.INVOKE, glue=True, flags=flags)


class Closure(files_test.FilesCase):
    def setUp(self) -> None:
        super().setUp()
        require_current_release()  # It comes with the Closure compiler.

    def packaged_tool(self) -> Path:
        flags = (CLOSURE, "-sSINGLE_FILE", "-sMODULARIZE")
        return files_test.tool_with_assets("--preload-file", minified("-O3"), *flags)

    def process(self) -> Path:
        flags = (CLOSURE, "-sEXIT_RUNTIME", "-sALLOW_MEMORY_GROWTH")
        return build(program("process.c", *flags), minified("-Oz"))

    def copy_of(self, script: Path) -> Path:
        return Path(shutil.copytree(script.parent, self.folder / "copy")) / script.name

    def test_file_calls(self) -> None:
        calls = program("file_calls.c", CLOSURE)
        expected = run(build(calls, NATIVE), cwd=Path(tempfile.mkdtemp(dir=self.folder)))
        self.assertIn("by name", expected.out)
        self.assert_prints(expected.out, "--cwd=/tmp", build(calls, minified("-O3")))

    def test_exceptions(self) -> None:
        handlers = program("handlers.cpp", CLOSURE, "-sSTACK_SIZE=256KB")
        self.assert_like_native(handlers, [minified("-Os")])

    def test_threads(self) -> None:
        flags = (CLOSURE, *threads_test.GROWING, *threads_test.PROXIED)
        threaded = threads_test.threaded("pthreads.c", *flags)
        self.assert_like_native(threaded, [minified("-O3", "-pthread")])

    def test_the_process(self) -> None:
        script = self.process()
        expectations = {
            ("arguments", "a b"): Outcome(41, "[a b]\n", ""),
            ("exit",): Outcome(5, "no newline", ""),
            ("return",): Outcome(6, "no newline", ""),
            ("allocate",): Outcome(0, "allocated\n", ""),
            ("signal",): Outcome(0, "signal 10\n", ""),
            ("console",): Outcome(0, "after 2020: 1\n", "monotonic: 1\n"),
        }
        for tier in TIERS:
            for arguments, expected in expectations.items():
                with self.subTest(tier=tier, arguments=arguments):
                    self.assertEqual(self.guest(tier, script, *arguments), expected)
        self.assert_prints("allocated\n", script.with_suffix(".wasm"), "allocate")

    def test_a_package_and_a_module_inside_the_script(self) -> None:
        steps = ("cat", f"/a/{files_test.AWKWARD_NAME}", "cat", "/z.txt", "getenv", "NO_SUCH")
        self.assert_prints("named\nlast\nunset\n", self.packaged_tool(), *steps)

    def test_a_function_that_cannot_be_told_is_not_guessed(self) -> None:
        # Without this word, rmdir has the type and the look of chdir.
        script = self.copy_of(self.packaged_tool())
        text = script.read_text()
        self.assertIn(".rmdir(", text)
        script.write_text(text.replace(".rmdir(", ".other("))
        for tier in TIERS:
            outcome = self.guest(tier, script, "cd", "/a", "rmdir", "/tmp")
            self.assertEqual((outcome.status, outcome.out), (UNLINKABLE, "/a\n"))
            self.assertIn("Link without --closure=1", outcome.err)

    def test_a_damaged_script_is_refused(self) -> None:
        script = self.copy_of(self.process())
        text = script.read_text()
        repeats = 200_000
        damaged = {
            "cut off": text[: len(text) // 3],
            "of another build": self.packaged_tool().read_text(),
            "nested": "a={" * repeats + "}" * repeats,
            "unclosed": "a=({[`" * repeats,
            "chained": "a.b=" * repeats,
            "too long": text + ";" * 20 * repeats,
        }
        for name, replacement in damaged.items():
            with self.subTest(name):
                script.write_text(replacement)
                outcome = self.guest("auto", script.with_suffix(".wasm"), "exit")
                self.assertEqual(outcome.status, UNLINKABLE, outcome.err)
                self.assertIn("does not give the real ones", outcome.err)
