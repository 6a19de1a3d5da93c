"""Finds the shared library of the build under test, and reads the C headers as a compiler does."""

import re
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from scripts.lib.cache import ROOT
from scripts.lib.toolchain import MissingError, run_tool
from tests.support.guest_case import WASM_RUN

BUILD = WASM_RUN.parent.parent
C_INCLUDES = [f"-I{folder}" for folder in sorted(ROOT.glob("*/c/include"))]
PROTOTYPE = re.compile(r"\*/ extern (.+?) ?\b((?:wasm|backstop)_\w+) \((.*)\);$", re.MULTILINE)


def shared_library() -> Path:
    if "BACKSTOP_BUILD_SHARED:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text():
        raise unittest.SkipTest("this preset has no shared library")
    library = BUILD / "libbackstop.so"
    if not library.exists():
        raise MissingError("the shared library was left out: scripts/test builds it")
    return library


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: str


def c_functions() -> list[Function]:
    """What the C headers declare and do not define."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "prototypes"
        header = ROOT / "emscripten/c/include/backstop/c_hosts.h"
        run_tool(["gcc", "-fsyntax-only", "-aux-info", listing, *C_INCLUDES, "-xc", header])
        return [Function(*parts) for parts in PROTOTYPE.findall(listing.read_text())]
