"""What libbackstop.so exports, and what it leaves behind when it is unloaded."""

import re
import sys
from pathlib import Path

from scripts.lib.cache import ROOT
from scripts.lib.toolchain import run_tool
from tests.c_api.library import BUILD, C_INCLUDES, c_functions, shared_library
from tests.support.guest_case import TIERS, GuestCase, Outcome, run

# At the start of a line, so directly in a namespace.
CLASS = re.compile(r"^(?:class|struct) (?:\[\[\w+\]\] )?(\w+)[^;\n]*\{$", re.MULTILINE)
FUNCTION = re.compile(r"^[\w\[][^(\n]*?\b(\w+|operator<<)\(", re.MULTILINE)
# The class or the function that a symbol belongs to. A class within a class is private.
OWNER = re.compile(
    r"(?:(?:vtable|typeinfo|typeinfo name) for )?"
    r"backstop::(?:detail::)?(operator<<|\w+\b)(?!::\w+::)"
)
VERSION_NODE = "BACKSTOP_0"


def symbols(file: Path, *options: str) -> list[tuple[str, str]]:
    """The letter that nm has for each one's type, and its name."""
    lines = run_tool(["nm", "--demangle", "--without-symbol-versions", *options, file])
    return re.findall(r"^[0-9a-f ]{16} (\w) (.*)$", lines, re.MULTILINE)


def exports() -> list[tuple[str, str]]:
    return symbols(shared_library(), "--dynamic", "--defined-only")


def public_cpp_names() -> set[str]:
    text = "".join(header.read_text() for header in ROOT.glob("*/include/backstop/**/*.h"))
    return {*CLASS.findall(text), *FUNCTION.findall(text)}


def is_public(symbol: str, names: set[str]) -> bool:
    owner = OWNER.match(symbol)
    return owner is not None and owner[1] in names


class Exports(GuestCase):
    def test_the_soname_has_a_version(self) -> None:
        self.assertIn("soname: [libbackstop.so.0]", run_tool(["readelf", "-d", shared_library()]))

    def test_nothing_but_the_public_api_is_exported(self) -> None:
        names = public_cpp_names()
        others = {name for _, name in exports() if not is_public(name, names)}
        self.assertEqual(others - {VERSION_NODE}, {function.name for function in c_functions()})

    def test_all_of_the_cpp_api_is_exported(self) -> None:
        names = public_cpp_names()
        defined = symbols(BUILD / "libbackstop.a", "--defined-only")
        public = {name for kind, name in defined if kind == "T" and is_public(name, names)}
        self.assertGreater(len(public), 100)
        missing = public - {name for _, name in exports()}
        self.assertEqual(missing, set(), "add these to cmake/exports.map")

    def test_the_c_headers_are_strict_c_and_cpp(self) -> None:
        source = "#include <backstop/c_hosts.h>"
        strict = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *C_INCLUDES]
        for language in ("-xc -std=c99", "-xc -std=c17", "-xc++ -std=c++11"):
            with self.subTest(language):
                result = run("gcc", *strict, *language.split(), "-", stdin=source)
                self.assertEqual(result, Outcome(0, "", ""))


class Unloading(GuestCase):
    def assert_leaves_nothing(self, *options: str) -> None:
        host = ROOT / "tests/c_api/programs/reload.py"
        # Or freed blocks that malloc keeps at hand would count as being in use.
        python = ("env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0", sys.executable)
        for tier in TIERS:
            with self.subTest(tier):
                result = run(*python, host, shared_library(), tier, *options)
                self.assertEqual(result, Outcome(0, "unloaded\n" * 3, ""))

    def test_no_handler_or_thread_is_left(self) -> None:
        self.assert_leaves_nothing()

    def test_the_hosts_handler_is_put_back(self) -> None:
        self.assert_leaves_nothing("--with-handler")

    def test_nothing_can_pin_the_library(self) -> None:
        """Each of these makes dlclose do nothing, the second only once it has been used."""
        self.assertEqual([name for kind, name in exports() if kind == "u"], [])
        imports = {name for _, name in symbols(shared_library(), "--dynamic", "--undefined-only")}
        self.assertIn("sigaction", imports)
        self.assertNotIn("__cxa_thread_atexit", imports, "a thread_local has a destructor")
