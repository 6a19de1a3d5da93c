"""The recipe of docs/emscripten.md: emcmake, GoogleTest and ctest with wasm-run as emulator."""

from pathlib import Path

from scripts.lib.cache import file_digest, key_of
from scripts.lib.toolchain import (
    cached,
    emscripten_environment,
    emscripten_root,
    emscripten_tool,
    installed,
    require_current_release,
    run_tool,
)
from tests.emscripten.builds import FOLDER
from tests.support.guest_case import TIERS, WASM_RUN, GuestCase, run

PROJECT = FOLDER / "cmake_project"


def configure(folder: Path, tier: str) -> None:
    settings = {
        "CMAKE_CROSSCOMPILING_EMULATOR": f"{WASM_RUN};--tier={tier}",
        "CMAKE_CXX_FLAGS": "-fexceptions -Wno-version-check",
        "GOOGLETEST_SOURCE": installed("/usr/src/googletest", "install the googletest package"),
    }
    command = ["cmake", f"-S{PROJECT}", f"-B{folder}", "-G", "Ninja"]
    command += [f"-D{name}={value}" for name, value in settings.items()]
    run_tool([emscripten_tool("emcmake"), *command], emscripten_environment())


def build_project(folder: Path) -> None:
    configure(folder, TIERS[0])
    run_tool(["cmake", "--build", folder], emscripten_environment())


setUpModule = require_current_release  # noqa: N816


class CMake(GuestCase):
    def test_ctest_runs_googletest(self) -> None:
        # A build folder belongs to one source folder, so the key names this checkout.
        inputs = [file_digest(path) for path in sorted(PROJECT.iterdir())]
        key = key_of(emscripten_root().name, PROJECT.as_posix().encode().hex(), inputs)
        folder = cached("cmake-project", key, build_project)
        for tier in TIERS:
            configure(folder, tier)
            ctest = ("ctest", "--test-dir", folder, "--verbose", "--no-tests=error", "-R")

            passing = run(*ctest, "Passing")
            self.assertEqual(passing.status, 0, passing.out)
            self.assertIn(f'Test command: {WASM_RUN} "--tier={tier}"', passing.out)
            self.assertIn("0 tests failed out of 3", passing.out)

            failing = run(*ctest, "Failing")
            self.assertNotEqual(failing.status, 0)
            self.assertIn("2 tests failed out of 2", failing.out)
            self.assertIn("Expected equality", failing.out)
            self.assertIn('C++ exception with description "nobody expects this"', failing.out)
