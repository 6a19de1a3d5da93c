"""Emscripten's own tests of exceptions and longjmp, read from its package.

Each case here is one build configuration. By default it runs a fixed ninth of the programs, so that
every program and every configuration is met; Emscripten 3.1.58 builds only with -fexceptions then,
since each encoding needs system libraries of its own. For the whole matrix:

    BACKSTOP_FULL_MATRIX=1 ctest --test-dir build -R emscripten/Upstream
"""

import itertools
import os
from pathlib import Path

from scripts.lib.toolchain import (
    Encoding,
    Program,
    Release,
    Target,
    build,
    emscripten_tests,
    require_current_release,
)
from tests.support.guest_case import TIERS, GuestCase, wasm_run

PATTERNS = ("test_longjmp*", "test_setjmp*", "test_siglongjmp*", "test_exceptions*")
PROGRAM_COUNTS = {Release.CURRENT: 36, Release.OLDER: 36, Release.DEBIAN: 35}
SHARES = 9
IS_FULL = bool(os.environ.get("BACKSTOP_FULL_MATRIX"))
# One calls emscripten_run_script; the others test the compiler's list of functions that may catch.
EXCLUDED = ("test_longjmp_exc.", "test_exceptions_allowed")

CONFIGURATIONS = {
    "legacy_o0": Target(Encoding.LEGACY, flags=("-O0",)),
    "legacy_o2": Target(Encoding.LEGACY),
    "exnref_o0": Target(Encoding.EXNREF, flags=("-O0",)),
    "exnref_o2": Target(Encoding.EXNREF),
    "invoke_o0": Target(Encoding.INVOKE, flags=("-O0",)),
    "invoke_o2": Target(Encoding.INVOKE),
    "glue_o0": Target(Encoding.INVOKE, glue=True, flags=("-O0",)),
    "glue_o2": Target(Encoding.INVOKE, glue=True),
    "glue_o3": Target(Encoding.INVOKE, glue=True, flags=("-O3",)),
}

# Single programs that differ from the rest.
STATUSES = {"test_longjmp_stacked": 12, "test_longjmp_unwind": 1, "test_longjmp_i64": 1}
NEEDS_STATIC_DESTRUCTORS = "test_exceptions_typed"
EXPECTS_ONLY_PART = ("test_exceptions_primary", "test_longjmp_unwind", "test_setjmp_noleak")


def sources(release: Release) -> list[Path]:
    folder = emscripten_tests(release) / "core"
    found = (path for pattern in PATTERNS for path in folder.glob(f"{pattern}.c*"))
    return sorted(path for path in found if not path.name.startswith(EXCLUDED))


def expected_output(source: Path) -> str:
    match source.stem:
        case "test_setjmp_noleak":
            return "ok."
        case "test_exceptions":
            return source.with_name("test_exceptions_caught.out").read_text()
    return source.with_suffix(".out").read_text()


def build_source(source: Path, target: Target) -> Path:
    exits_runtime = target.glue and source.stem == NEEDS_STATIC_DESTRUCTORS
    link_flags = ("-sEXIT_RUNTIME",) if exits_runtime else ()
    return build(Program(source.stem, (source,), link_flags=link_flags), target)


class Upstream(GuestCase):
    def check(self, configuration: str) -> None:
        require_current_release()
        self.check_share(CONFIGURATIONS[configuration], list(CONFIGURATIONS).index(configuration))

    def check_release(self, release: Release, *encodings: Encoding) -> None:
        for share, (encoding, level) in enumerate(itertools.product(encodings, ("-O0", "-O3"))):
            self.check_share(Target(encoding, glue=True, flags=(level,), release=release), share)

    def check_share(self, target: Target, share: int) -> None:
        chosen = sources(target.release)
        self.assertEqual(len(chosen), PROGRAM_COUNTS[target.release])
        if not IS_FULL:
            chosen = chosen[share::SHARES]
        for source in chosen:
            module = build_source(source, target)
            compare = self.assertIn if source.stem in EXPECTS_ONLY_PART else self.assertEqual
            for tier in TIERS:
                with self.subTest(module=str(module), tier=tier):
                    outcome = wasm_run(tier, module)
                    compare(expected_output(source).strip(), outcome.out.strip(), outcome.err)
                    self.assertEqual(outcome.status, STATUSES.get(source.stem, 0), outcome.err)

    def test_legacy_o0(self) -> None:
        self.check("legacy_o0")

    def test_legacy_o2(self) -> None:
        self.check("legacy_o2")

    def test_exnref_o0(self) -> None:
        self.check("exnref_o0")

    def test_exnref_o2(self) -> None:
        self.check("exnref_o2")

    def test_invoke_o0(self) -> None:
        self.check("invoke_o0")

    def test_invoke_o2(self) -> None:
        self.check("invoke_o2")

    def test_glue_o0(self) -> None:
        self.check("glue_o0")

    def test_glue_o2(self) -> None:
        self.check("glue_o2")

    def test_glue_o3(self) -> None:
        self.check("glue_o3")

    def test_release_3_1_6(self) -> None:
        self.check_release(Release.DEBIAN, Encoding.INVOKE, Encoding.LEGACY)

    def test_release_3_1_58(self) -> None:
        self.check_release(Release.OLDER, Encoding.INVOKE, *([Encoding.LEGACY] if IS_FULL else []))
