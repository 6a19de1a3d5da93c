"""The WebAssembly namespace and the part of Node's library: each script in scripts/ checks itself.

Node runs them too, which shows that what they expect is its behaviour.
"""

from collections.abc import Sequence

from scripts.lib.toolchain import Release, emscripten_tool
from tests.js.support import ScriptCase
from tests.support.guest_case import TIERS, run


class Library(ScriptCase):
    def check(self, script: str, tiers: Sequence[str] = TIERS) -> None:
        self.copy_scripts()
        for tier in tiers:
            with self.subTest(tier=tier):
                outcome = self.run_script(f"--tier={tier}", "--dir", ".", script)
                self.assert_prints(outcome, "passed\n")
        node = run(emscripten_tool("node", Release.CURRENT), script, cwd=self.folder)
        self.assertEqual((node.out, node.status), ("passed\n", 0), node.err)

    def test_entities(self) -> None:
        self.check("entities.cjs")

    def test_exceptions(self) -> None:
        self.check("exceptions.cjs")

    def test_stacks(self) -> None:
        self.check("stacks.cjs")

    def test_suspension(self) -> None:
        self.check("suspension.cjs")

    def test_invokes(self) -> None:
        self.check("invokes.cjs")

    def test_clock(self) -> None:
        self.check("clock.cjs")

    def test_strings(self) -> None:
        self.check("strings.cjs")

    def test_workers(self) -> None:
        self.check("workers.cjs")

    def test_wasi(self) -> None:
        self.check("wasi.cjs")

    # These have no Wasm in them.

    def test_idioms(self) -> None:
        self.check("idioms.cjs", ["auto"])

    def test_byte_arrays(self) -> None:
        self.check("byte_arrays.cjs", ["auto"])

    def test_events(self) -> None:
        self.check("events.cjs", ["auto"])

    def test_data(self) -> None:
        self.check("data.cjs", ["auto"])

    def test_locale(self) -> None:
        self.check("locale.cjs", ["auto"])

    def test_files(self) -> None:
        self.check("files.cjs", ["auto"])

    def test_range_checks(self) -> None:
        self.check("range_checks.cjs", ["auto"])

    def test_loops(self) -> None:
        self.check("loops.cjs", ["auto"])

    def test_buffers(self) -> None:
        self.check("buffers.cjs", ["auto"])

    def test_modules(self) -> None:
        self.check("modules.mjs", ["auto"])
