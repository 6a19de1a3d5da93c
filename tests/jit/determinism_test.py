"""The compiler's output depends on nothing but the module."""

from scripts.lib import libraries
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, Target, build
from tests.support.guest_case import GuestCase, wasm_run


class Determinism(GuestCase):
    def test_two_processes_emit_the_same_code(self) -> None:
        # A listing shows the bytes before addresses are filled in.
        guests = ROOT / "tests/guests"
        program = libraries.program_with(guests / "lua_host.c", libraries.lua())
        script = (guests / "lua_errors.lua").read_text()
        for encoding in (Encoding.LEGACY, Encoding.EXNREF, Encoding.INVOKE):
            with self.subTest(encoding=encoding):
                module = build(program, Target(encoding, flags=("-O2",)))
                first, second = (wasm_run("jit", "--dump=asm", module, stdin=script) for _ in "ab")
                self.assertEqual(first.status, 0)
                self.assertGreater(first.err.count("\nfunction "), 100)
                self.assertTrue(first == second, "the listings differ")
