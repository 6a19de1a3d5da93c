"""A main module with a library that it is linked against, and one that it opens."""

import os
import shutil
from pathlib import Path

from scripts.lib.toolchain import Encoding, Program, Target, build, require_current_release
from tests.emscripten.builds import FOLDER
from tests.emscripten.programs_test import UNLINKABLE, ProgramCase
from tests.support.guest_case import Outcome

SOURCES = FOLDER / "dylink"
EXPECTED = """base constructed
41
84 relocated
one address: 1
local: 1
undefined symbol count
main caught from base
plugin caught from main
plugin cleaned up
main caught from main
3, 4
"""


def module(name: str, target: Target, *link_flags: str | Path) -> Path:
    flags = tuple(map(str, link_flags))
    return build(Program(name, (SOURCES / f"{name}.cpp",), (), ("-fPIC",), flags), target)


setUpModule = require_current_release  # noqa: N816


class Libraries(ProgramCase):
    def install(self, encoding: Encoding) -> tuple[Path, ...]:
        """Returns the arguments that run it."""
        base = module("base", Target(encoding), "-sSIDE_MODULE")
        plugin = module("plugin", Target(encoding), "-sSIDE_MODULE", base)
        main = module("main", Target(encoding, glue=True), "-sMAIN_MODULE=1", base)
        (self.folder / "plugins").mkdir()
        shutil.copy(plugin, self.folder / "plugins")
        for path in (base, main, main.with_suffix(".wasm")):
            shutil.copy(path, self.folder)
        grant = Path(f"--dir-ro={self.folder}/plugins::/plugins")
        return grant, self.folder / "main.js", Path("/plugins/plugin.wasm")

    def check(self, encoding: Encoding) -> None:
        self.assertEqual(self.outcome(*self.install(encoding)), Outcome(0, EXPECTED, ""))

    def test_invoke(self) -> None:
        self.check(Encoding.INVOKE)

    def test_legacy(self) -> None:
        self.check(Encoding.LEGACY)

    def test_exnref(self) -> None:
        self.check(Encoding.EXNREF)

    def test_dlerror_names_the_cause(self) -> None:
        arguments = self.install(Encoding.INVOKE)
        plugin = self.folder / "plugins/plugin.wasm"
        whole = plugin.read_bytes()
        causes = {
            whole[:-5]: "cannot load the library /plugins/plugin.wasm",
            whole.replace(b"dylink.0", b"dylink.9"): "link it with -sSIDE_MODULE",
            whole.replace(b"main_buffer", b"lost_buffer"): "undefined symbol lost_buffer",
            whole.replace(b"base.wasm", b"gone.wasm"): "gone.wasm: No such file",
        }
        for contents, cause in causes.items():
            plugin.write_bytes(contents)
            self.assertIn(cause, self.outcome(*arguments).out)

    def test_a_failed_dlopen_leaves_nothing_behind(self) -> None:
        arguments = self.install(Encoding.INVOKE)
        whole = (self.folder / "plugins/plugin.wasm").read_bytes()
        (self.folder / "plugins/bad.wasm").write_bytes(
            whole.replace(b"main_buffer", b"lost_buffer")
        )
        self.assertEqual(self.outcome(*arguments, "/plugins/bad.wasm"), Outcome(0, EXPECTED, ""))

    def test_a_library_from_the_guests_files_counts_against_the_limit(self) -> None:
        arguments = self.install(Encoding.INVOKE)
        plugin = self.folder / "plugins/plugin.wasm"
        plugin.write_bytes(plugin.read_bytes().replace(b"base.wasm", b"huge.wasm"))
        os.truncate(shutil.copy(plugin, plugin.with_name("huge.wasm")), 100 << 20)
        self.assertIn("memory limit", self.outcome("--max-memory=64M", *arguments).out)

    def test_dlopen_sees_only_the_guests_files(self) -> None:
        _, main, _ = self.install(Encoding.INVOKE)
        outcome = self.outcome(main, self.folder / "plugins/plugin.wasm")
        self.assertIn("No such file", outcome.out)
        self.assert_fails(outcome, 1, "--dir")

    def test_a_needed_library_must_lie_beside_the_program(self) -> None:
        arguments = self.install(Encoding.INVOKE)
        (self.folder / "base.wasm").unlink()
        self.assert_fails(self.outcome(*arguments), UNLINKABLE, "base.wasm", "beside the program")
        base = module("base", Target(Encoding.INVOKE), "-sSIDE_MODULE")
        (self.folder / "base.wasm").symlink_to(base)
        self.assert_fails(self.outcome(*arguments), UNLINKABLE, "base.wasm")

    def test_a_side_module_links_by_itself(self) -> None:
        base = module("base", Target(Encoding.INVOKE), "-sSIDE_MODULE")
        self.assertIn("env.puts", self.outcome("--check-link", base).out)
