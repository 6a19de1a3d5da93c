"""What wasm-run says when a C++ program fails. It is the same on every tier, in every encoding."""

import re
import tempfile
from collections.abc import Sequence

from scripts.lib.toolchain import (
    Encoding,
    Target,
    build,
    emscripten_environment,
    emscripten_tool,
    require_current_release,
    run_tool,
)
from tests.emscripten.builds import program
from tests.support.guest_case import TIERS, GuestCase, wasm_run

FAILURES = program("failures.cpp")
FAILED = 134

WITH_NAMES = ("-O1", "--profiling-funcs")
WASM_STYLE = (
    Target(Encoding.LEGACY, flags=WITH_NAMES),
    Target(Encoding.EXNREF, glue=True, flags=("-O0", "--profiling-funcs")),
    Target(Encoding.EXNREF, flags=(*WITH_NAMES, "-sMEMORY64")),
)
JAVASCRIPT_STYLE = (
    Target(Encoding.INVOKE, flags=WITH_NAMES),
    Target(Encoding.INVOKE, glue=True, flags=WITH_NAMES),
)
EVERY_STYLE = WASM_STYLE + JAVASCRIPT_STYLE
MINIFIED = Target(Encoding.INVOKE, glue=True, flags=("-O3",))

DISK_FULL = "uncaught C++ exception std::runtime_error: disk full"
FROM_ORIGIN = ["origin", "cleans_up", "does_not_match", "main"]


def frames_up_to_main(report: str) -> list[str]:
    names = re.findall(r"^  #\d+ (.*) at 0x[0-9a-f]+$", report, re.MULTILINE)
    return names[: names.index("main") + 1]


setUpModule = require_current_release  # noqa: N816


class Reports(GuestCase):
    def reports(self, how: str, targets: Sequence[Target] = EVERY_STYLE) -> list[str]:
        """For each target, wasm-run's part of stderr, on which the tiers must agree."""
        reports = []
        for target in targets:
            outcomes = [wasm_run(tier, build(FAILURES, target), how) for tier in TIERS]
            for tier, outcome in zip(TIERS, outcomes, strict=True):
                self.assertEqual(outcome.status, FAILED, f"{target} on {tier}: {outcome.err}")
                self.assertEqual(outcome.err, outcomes[0].err, f"{target} on {tier}")
            reports.append(outcomes[0].err.partition("wasm-run: ")[2])
        return reports

    def assert_report(
        self, how: str, cause: str, frames: list[str], targets: Sequence[Target] = EVERY_STYLE
    ) -> None:
        for report in self.reports(how, targets):
            self.assertEqual(report.partition("\n  #0")[0], cause)
            self.assertEqual(frames_up_to_main(report), frames, report)

    def test_backtrace_begins_at_the_throw_despite_cleanups_that_throw(self) -> None:
        self.assert_report("runtime-error", DISK_FULL, FROM_ORIGIN)

    def test_types_and_messages(self) -> None:
        for how, thrown in {
            "int": "int",
            "bases": "app::ParseError<3>: bad token",
            "trapping-what": "app::TrappingError",
            "control-characters": "std::logic_error: \\x1b[2Jfirst\n    | second",
        }.items():
            self.assert_report(how, f"uncaught C++ exception {thrown}", FROM_ORIGIN)

    def test_a_rethrown_exception_shows_its_first_throw_and_then_the_others(self) -> None:
        again = ["std::rethrow_exception(std::exception_ptr)", "rethrows_pointer", "main"]
        for how, frames in (("rethrow", ["rethrows", "main"]), ("rethrow-pointer", again)):
            for report in self.reports(how):
                first, _, second = report.partition("thrown again:\n")
                self.assertRegex(first, rf"\A{re.escape(DISK_FULL)}\n  #0 origin at \w+\n\Z")
                self.assertEqual(frames_up_to_main(second), frames, report)

    def test_an_earlier_exception_at_the_same_address_is_not_taken_for_the_first(self) -> None:
        for report in self.reports("second", (*EVERY_STYLE, MINIFIED, Target(Encoding.EXNREF))):
            self.assertEqual(report.count("thrown again"), 1, report)
            self.assertNotIn("throws_and_catches", report)

    def test_an_origin_that_is_forgotten_is_said_to_be(self) -> None:
        for report in self.reports("forgotten"):
            self.assertIn("the first throw was too long ago", report)
            self.assertNotIn("throws_and_catches", report)

    def test_nested_exceptions_show_their_chain(self) -> None:
        for report in self.reports("nested"):
            self.assertRegex(
                report,
                r"(?s)\Auncaught [^\n]*logic_error>: level 2\n.*"
                r"caused by [^\n]*logic_error>: level 1\n.* wraps at .*"
                r"caused by std::runtime_error: disk full\n  #0 origin at ",
            )

    def test_deep_backtrace_is_folded(self) -> None:
        for report in self.reports("deep"):
            self.assertLess(report.count("\n"), 15, report)
            self.assertIn("  #0 origin at ", report)
            self.assertIn("  #202 main at ", report)

    def test_abort_and_trap(self) -> None:
        self.assert_report("abort", "aborted", FROM_ORIGIN)
        self.assert_report("divide", "trap: integer divide by zero", FROM_ORIGIN)

    def test_failed_assert(self) -> None:
        for target, report in zip(EVERY_STYLE, self.reports("assert"), strict=True):
            self.assertTrue(report.startswith("aborted: assertion failed"), report)
            self.assertEqual(frames_up_to_main(report), FROM_ORIGIN)
            # A standalone module prints the condition itself.
            err = wasm_run(TIERS[0], build(FAILURES, target), "assert").err
            self.assertRegex(err, r'failed: how != "assert" \(.*failures.cpp:')

    def test_terminate_names_the_exception(self) -> None:
        self.assert_report(
            "noexcept", "aborted: std::terminate was called", ["must_not_throw", "main"]
        )
        for report in self.reports("noexcept"):
            self.assertIn(
                "exception was active: std::runtime_error: disk full\n  #0 origin", report
            )
            self.assertIn("could not leave must_not_throw, which is noexcept", report)

    def test_escaping_longjmp(self) -> None:
        cause = "longjmp found no active setjmp to return to"
        self.assert_report("longjmp", cause, FROM_ORIGIN)

    def test_exit_runs_no_destructors_of_locals(self) -> None:
        for target in EVERY_STYLE:
            for tier in TIERS:
                outcome = wasm_run(tier, build(FAILURES, target), "exit")
                self.assertEqual((outcome.status, outcome.out, outcome.err), (3, "", ""))

    def test_optimised_module_without_names(self) -> None:
        targets = [Target(Encoding.EXNREF), MINIFIED]
        for report in self.reports("bases", targets):
            self.assertIn("uncaught C++ exception app::ParseError<3>: bad token\n", report)
            self.assertIn("--profiling-funcs", report)
        self.assertIn("abort()", self.reports("abort", targets[:1])[0])

    def test_trace_names_substitutes_in_a_minified_module(self) -> None:
        module = build(FAILURES, MINIFIED)
        for tier in TIERS:
            trace = wasm_run(tier, "--trace-unwind", module, "int").err
            self.assertRegex(trace, r"throw .*backstop\.cpp_exception.* in .*__cxa_throw")
            self.assertIn("caught in invoke_v", trace)

    def test_build_without_handlers_names_the_flag(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            script = f"{folder}/plain.js"
            compiler = emscripten_tool("em++")
            run_tool([compiler, *FAILURES.sources, "-o", script], emscripten_environment())
            for tier in TIERS:
                report = wasm_run(tier, script, "rethrow").err
                self.assertIn(DISK_FULL, report)
                self.assertIn("-fwasm-exceptions or -fexceptions", report)
        for report in self.reports("rethrow"):
            self.assertNotIn("-fexceptions", report)


class LongAndDeep(GuestCase):
    def test_an_ordinary_long_name_is_demangled(self) -> None:
        mangled = program("long_name.cpp", "--profiling-funcs", "-Wl,--no-demangle")
        module = build(mangled, Target(Encoding.LEGACY, glue=True, flags=("-O0",)))
        for tier in TIERS:
            with self.subTest(tier=tier):
                self.assertIn("sprites::sparse::dispatch::respawn(", wasm_run(tier, module).err)

    def test_recursion_through_invoke_goes_as_deep_as_native_code(self) -> None:
        deep = program("deep_guards.cpp", "-sSTACK_SIZE=32MB")
        module = build(deep, Target(Encoding.INVOKE, glue=True, flags=("-O1",)))
        # Under `stress` each call changes tier, which takes far more stack.
        for tier in sorted(set(TIERS) - {"stress"}):
            with self.subTest(tier=tier):
                self.assertEqual(wasm_run(tier, module).out, "150001 guards ran\n")
