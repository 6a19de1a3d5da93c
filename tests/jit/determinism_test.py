"""The compiler's output depends on nothing but the module."""

import re
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, Target, build
from tests.support.guest_case import GuestCase, wasm_run


def listings(module: Path) -> list[str]:
    """One for each function. They are sorted, since several threads compile."""
    dump = wasm_run("jit", "--compile-all", "--dump=asm", module).err
    return sorted(re.split(r"(?m)^(?=function )", dump))


class Determinism(GuestCase):
    def test_two_processes_emit_the_same_code(self) -> None:
        # A listing shows the bytes before addresses are filled in.
        guests = ROOT / "tests/guests"
        program = libraries.program_with(guests / "lua_host.c", libraries.lua())
        for encoding in (Encoding.LEGACY, Encoding.EXNREF, Encoding.INVOKE):
            with self.subTest(encoding=encoding):
                module = build(program, Target(encoding, flags=("-O2",)))
                first, second = (listings(module) for _ in "ab")
                self.assertGreater(len(first), 100)
                self.assertTrue(first == second, "the listings differ")
