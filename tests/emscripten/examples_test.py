"""The embedding example that needs a guest built for it."""

from scripts.lib.cache import ROOT
from scripts.lib.lua_library import build_lua_library
from tests.support.guest_case import WASM_RUN, GuestCase, Outcome, run


class Examples(GuestCase):
    def test_lua_host(self) -> None:
        expected = (ROOT / "examples/embed/lua_host.expected").read_text(encoding="utf-8")
        outcome = run(WASM_RUN.with_name("lua_host"), build_lua_library())
        self.assertEqual(outcome, Outcome(0, expected, ""))
