"""Builds a program with debug information for lines_test.cpp, and prints the module's path.

python3 -m tests.debug.builds PROGRAM FLAG...
"""

import sys
from collections.abc import Callable
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.cache import ROOT
from scripts.lib.toolchain import Encoding, Program, Target, build, require_current_release

PROGRAMS: dict[str, Callable[[], Program]] = {
    "located": lambda: libraries.program_with(Path(__file__).parent / "programs/located.cpp"),
    "lua": lambda: libraries.program_with(ROOT / "tests/guests/lua_host.c", libraries.lua()),
    "zlib": lambda: libraries.program_with(
        ROOT / "bench/guests/zlib_round_trip.c", libraries.zlib()
    ),
    "json": lambda: libraries.program_with(
        ROOT / "bench/guests/json_errors.cpp", libraries.nlohmann_json()
    ),
}

if __name__ == "__main__":
    require_current_release()
    name, *flags = sys.argv[1:]
    target = Target(Encoding.LEGACY, glue=True, flags=tuple(flags))
    print(build(PROGRAMS[name](), target).with_suffix(".wasm"), end="")
