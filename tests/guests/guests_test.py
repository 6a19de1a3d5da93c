"""Programs compiled by Emscripten print what their native builds print, on every tier."""

import os
from collections.abc import Iterable
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, Program, Target, require_current_release
from tests.support.guest_case import TIERS, GuestCase, Outcome, wasm_run

# These programs are small enough for the IR verifier and the allocation checker.
os.environ["BACKSTOP_CHECK_JIT"] = "1"

HERE = Path(__file__).resolve().parent
WASM_ENCODINGS = (Encoding.LEGACY, Encoding.EXNREF)
ALL_ENCODINGS = (*WASM_ENCODINGS, Encoding.INVOKE)


def targets(*flags: str, encodings: Iterable[Encoding] = ALL_ENCODINGS) -> list[Target]:
    return [Target(encoding, flags=flags) for encoding in encodings]


def guest(file: str) -> Program:
    return libraries.program_with(HERE / file, link_flags=())


OPTIMISED_OR_NOT = targets("-O2") + targets("-O0")


setUpModule = require_current_release  # noqa: N816


class Exceptions(GuestCase):
    def test_rethrow(self) -> None:
        self.assert_like_native(guest("rethrow.cpp"), OPTIMISED_OR_NOT)

    def test_exception_ptr(self) -> None:
        self.assert_like_native(guest("exception_ptr.cpp"), OPTIMISED_OR_NOT)

    def test_destructors(self) -> None:
        self.assert_like_native(guest("destructors.cpp"), OPTIMISED_OR_NOT)

    def test_bad_cast(self) -> None:
        self.assert_like_native(guest("bad_cast.cpp"), OPTIMISED_OR_NOT)


class Longjmp(GuestCase):
    def test_plain_c(self) -> None:
        self.assert_like_native(guest("setjmp.c"), OPTIMISED_OR_NOT, status=3)

    def test_with_cpp_cleanups(self) -> None:
        self.assert_like_native(guest("setjmp_cleanups.cpp"), OPTIMISED_OR_NOT)

    def test_across_cpp_frames(self) -> None:
        self.assert_like_native(guest("longjmp_across_cpp.cpp"), OPTIMISED_OR_NOT)


class RealPrograms(GuestCase):
    def test_lua_errors_and_coroutines(self) -> None:
        program = libraries.program_with(HERE / "lua_host.c", libraries.lua())
        script = (HERE / "lua_errors.lua").read_text()
        self.assert_like_native(program, targets("-O2"), stdin=script)

    def test_json_on_broken_input(self) -> None:
        program = libraries.program_with(HERE / "json_errors.cpp", libraries.nlohmann_json())
        self.assert_like_native(program, targets("-O2"))


class Features(GuestCase):
    def test_simd(self) -> None:
        self.assert_like_native(guest("vectors.cpp"), targets("-O2", "-msimd128"))

    def test_memory64_with_invoke(self) -> None:
        glue = Target(Encoding.INVOKE, glue=True, flags=("-O2", "-sMEMORY64"))
        for file in ("rethrow.cpp", "exception_ptr.cpp", "longjmp_across_cpp.cpp"):
            self.assert_like_native(guest(file), [glue])
        self.assert_like_native(guest("setjmp.c"), [glue], status=3)

    def test_memory64_exceptions(self) -> None:
        memory64 = targets("-O2", "-sMEMORY64", encodings=WASM_ENCODINGS)
        for file in ("exception_ptr.cpp", "setjmp_cleanups.cpp"):
            self.assert_like_native(guest(file), memory64)

    def test_wasi_with_both_pointer_widths(self) -> None:
        self.assert_like_native(
            guest("arguments.cpp"),
            targets("-O2") + targets("-O2", "-sMEMORY64", encodings=WASM_ENCODINGS),
            arguments=["12", "two words", "9" * 30],
            stdin="5000000000 x\n-7\n",
        )


class Examples(GuestCase):
    def test_first_command_of_the_readme(self) -> None:
        printed = "dividing 1 by 0\ncleaning up\ncaught: division by zero\n"
        for tier in TIERS:
            with self.subTest(tier=tier):
                outcome = wasm_run(tier, ROOT / "examples/throw.wat")
                self.assertEqual(outcome, Outcome(0, printed, ""))
