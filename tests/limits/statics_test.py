"""Nothing of the library is destroyed at exit, when other threads may still be running guests."""

from tests.support.guest_case import WASM_RUN, GuestCase, run


class Statics(GuestCase):
    def test_no_object_registers_a_destructor(self) -> None:
        library = WASM_RUN.parent.parent / "libbackstop.a"
        symbols = run("nm", "--print-file-name", "--undefined-only", library).out.splitlines()
        self.assertGreater(len(symbols), 1000)
        self.assertEqual([line for line in symbols if line.endswith(" __cxa_atexit")], [])
