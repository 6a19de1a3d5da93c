"""Builds the C and C++ programs in programs/.

Run as a module, it builds a library for a GoogleTest program and prints its path:

    python3 -m tests.emscripten.builds SOURCE ENCODING wasm|js [LINK_FLAG...]
"""

import sys
from pathlib import Path

from scripts.lib.toolchain import Encoding, Program, Target, build, require_current_release

FOLDER = Path(__file__).parent / "programs"

GLUE = Target(Encoding.INVOKE, glue=True)


def program(source: str, *link_flags: str, defines: tuple[str, ...] = ()) -> Program:
    compile_flags = tuple(f"-D{name}" for name in defines)
    return Program(Path(source).stem, (FOLDER / source,), (), compile_flags, link_flags)


def build_library(source: str, encoding: str, form: str, *link_flags: str) -> Path:
    require_current_release()
    library = program(source, "--no-entry", "-sERROR_ON_UNDEFINED_SYMBOLS=0", *link_flags)
    return build(library, Target(Encoding(encoding), glue=form == "js"))


if __name__ == "__main__":
    print(build_library(*sys.argv[1:]), end="")
