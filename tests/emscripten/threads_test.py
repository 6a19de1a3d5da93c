"""Programs built with -pthread and -sWASM_WORKERS, and the event loop that threads wait in."""

import os
import re
import shutil
from pathlib import Path

from scripts.lib.toolchain import (
    Encoding,
    Program,
    Release,
    Target,
    build,
    require_current_release,
)
from tests.emscripten.builds import FOLDER, GLUE, program
from tests.emscripten.programs_test import ABORTED, UNLINKABLE, ProgramCase
from tests.support.guest_case import TIERS, WASM_RUN, Outcome, run, wasm_run

SOURCES = FOLDER / "threads"
PROXIED = ("-sPROXY_TO_PTHREAD", "-sEXIT_RUNTIME")
GROWING = ("-sALLOW_MEMORY_GROWTH", "-sMAXIMUM_MEMORY=128MB", "-Wno-pthreads-mem-growth")
TIMED_OUT = 124


def threaded(source: str, *link_flags: str) -> Program:
    return Program(Path(source).stem, (SOURCES / source,), (), (), link_flags)


def target(
    encoding: Encoding = Encoding.INVOKE, level: str = "-O2", release: Release = Release.CURRENT
) -> Target:
    return Target(encoding, glue=True, flags=(level, "-pthread"), release=release)


setUpModule = require_current_release  # noqa: N816


class Threads(ProgramCase):
    def test_pthreads_behave_as_native_ones(self) -> None:
        self.assert_like_native(threaded("pthreads.c", *GROWING), [target()])

    def test_with_a_proxied_main_a_pool_and_minified_names(self) -> None:
        source = threaded("pthreads.c", *GROWING, *PROXIED, "-sPTHREAD_POOL_SIZE=2")
        self.assert_like_native(source, [target(level="-O3")])

    def test_older_releases(self) -> None:
        releases = [Release.DEBIAN]
        if os.environ.get("BACKSTOP_FULL_MATRIX"):
            releases.append(Release.OLDER)
        for flags in ((), PROXIED):
            targets = [target(release=release) for release in releases]
            self.assert_like_native(threaded("pthreads.c", *GROWING, *flags), targets)

    def test_exceptions_with_invoke(self) -> None:
        self.assert_like_native(threaded("throwing.cpp"), [target(Encoding.INVOKE)])

    def test_legacy_exceptions(self) -> None:
        self.assert_like_native(threaded("throwing.cpp"), [target(Encoding.LEGACY)])

    def test_exceptions_with_exnref(self) -> None:
        self.assert_like_native(threaded("throwing.cpp"), [target(Encoding.EXNREF)])

    def test_proxying(self) -> None:
        expected = (
            "first on the server\nsecond on the server\nthird on the main thread\n"
            "main on another\nserved\n"
        )
        script = build(threaded("proxying.c", *PROXIED), target())
        self.assertEqual(self.outcome(script), Outcome(0, expected, ""))
        self.assert_fails(self.outcome("--max-threads=0", script), UNLINKABLE, "--max-threads")

    def test_wasm_workers(self) -> None:
        workers = Target(Encoding.INVOKE, glue=True, flags=("-O2", "-sWASM_WORKERS"))
        script = build(threaded("wasm_workers.c"), workers)
        for tier in TIERS:
            outcome = wasm_run(tier, script)
            self.assertEqual((outcome.status, outcome.err), (0, ""))
            self.assertCountEqual(outcome.out.splitlines(), ["worker 1 got 10", "locked: 0, own 5"])

    def test_every_thread_gets_a_library_that_one_opens(self) -> None:
        movable = Target(Encoding.INVOKE, flags=("-O2", "-pthread", "-fPIC"))
        library = build(threaded("counter.c", "-sSIDE_MODULE"), movable)
        shutil.copy(library, self.folder / "counter.so")
        exports = "-sEXPORTED_FUNCTIONS=_main,_emscripten_builtin_memalign,_emscripten_builtin_free"
        opener = threaded("opener.c", "-sMAIN_MODULE=2", exports)
        script = build(opener, Target(Encoding.INVOKE, True, movable.flags))
        expected = "".join(
            f"{name}: {1101 + 2 * turn} {1202 + 2 * turn} 12\n"
            for turn, name in enumerate(("busy", "waiting", "reading", "main", "new"))
        )
        for on_main in ((), ("on the main thread",)):
            outcome = self.outcome(
                f"--dir={self.folder}::/lib", script, "/lib/counter.so", *on_main
            )
            self.assertEqual(outcome, Outcome(0, expected, ""))


class Endings(ProgramCase):
    def script(self, encoding: Encoding = Encoding.INVOKE) -> Path:
        return build(
            threaded("endings.cpp", "-sEXIT_RUNTIME", "--profiling-funcs"), target(encoding)
        )

    def test_the_end_of_main_stops_a_thread_that_spins(self) -> None:
        self.assertEqual(self.outcome(self.script(), "return"), Outcome(3, "at exit\n", ""))

    def test_exit_on_a_thread(self) -> None:
        self.assertEqual(self.outcome(self.script(), "exit"), Outcome(7, "at exit\n", ""))

    def test_abort_names_the_thread(self) -> None:
        outcome = self.outcome(self.script(), "abort")
        self.assert_fails(outcome, ABORTED, "wasm-run: aborted\nin thread 2:\n  #0 ", "finish")

    def test_an_exception_from_a_future_shows_its_throw_on_the_other_thread(self) -> None:
        for encoding in (Encoding.INVOKE, Encoding.LEGACY):
            script = build(threaded("failed_future.cpp", "--profiling-funcs"), target(encoding))
            for tier in TIERS:
                self.assertRegex(
                    wasm_run(tier, script).err,
                    r"(?s)runtime_error: lost\n.*#0 far_away .*thrown again:\n.*#\d \w*main",
                )

    def test_an_uncaught_exception_names_the_thread(self) -> None:
        for encoding in (Encoding.INVOKE, Encoding.LEGACY, Encoding.EXNREF):
            outcome = self.outcome(self.script(encoding), "throw")
            report = "uncaught C++ exception std::runtime_error: from a thread\nin thread 2:\n"
            self.assert_fails(outcome, ABORTED, report, "finish")
            self.assertEqual(outcome.err.count("wasm-run:"), 1)

    def test_a_timeout_shows_where_each_thread_stands(self) -> None:
        for tier in TIERS:
            outcome = wasm_run(tier, "--timeout=2s", self.script(), "deadlock")
            self.assertEqual(outcome.status, TIMED_OUT)
            places = r"in the main thread:.*main.*in thread 1:.*spin.*in thread 2:.*mutex_.*finish"
            self.assertRegex(outcome.err, re.compile(places, re.DOTALL))

    def test_threads_past_the_limit_are_refused(self) -> None:
        self.assertEqual(self.outcome("--max-threads=5", self.script(), "count").status, 5)


class Limits(ProgramCase):
    def script(self) -> Path:
        return build(threaded("greedy.c"), target())

    def test_promises_and_waits_count_against_the_memory_limit(self) -> None:
        for kind in ("promises", "waits"):
            outcome = wasm_run(TIERS[-1], "--max-memory=20M", "--timeout=60s", self.script(), kind)
            self.assert_fails(outcome, ABORTED, "no room for another timer")

    def test_there_is_one_main_thread(self) -> None:
        self.assert_fails(self.outcome(self.script(), "main"), ABORTED, "set up twice")

    def test_threads_that_wait_for_a_pipe_need_no_descriptors_of_the_host(self) -> None:
        limited = ("sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", WASM_RUN)
        self.assertEqual(run(*limited, self.script(), "pipe"), Outcome(100, "", ""))


class Events(ProgramCase):
    def test_timers_a_main_loop_and_promises(self) -> None:
        expected = (
            "soon\nawake\nstep 3\nstep 2\nstep 1\ntick 1\ntick 2\n"
            "fulfilled at last\nrejected again\n"
        )
        self.assertEqual(
            self.outcome(build(program("events.c", "-sASYNCIFY"), GLUE)), Outcome(0, expected, "")
        )
        script = build(program("events.c", "-sASYNCIFY", "-sEXIT_RUNTIME"), GLUE)
        self.assertEqual(self.outcome(script), Outcome(0, f"{expected}at exit\n", ""))


class Suspension(ProgramCase):
    def test_fibers_and_awaiting_a_promise(self) -> None:
        expected = "10 1\n11 2\n50000\n1 refused\nthe fiber returns\n"
        script = build(program("fibers.c", "-sASYNCIFY"), GLUE)
        self.assertEqual(self.outcome("--max-memory=64M", script), Outcome(0, expected, ""))

    def test_a_handler_sleeps_and_throws_again(self) -> None:
        expected = Outcome(0, "attempt 1\nattempt 2\nattempt 3\ngave up: busy\n", "")
        for flag, encoding in (("-sASYNCIFY", Encoding.INVOKE), ("-sJSPI", Encoding.LEGACY)):
            script = build(program("sleep_in_catch.cpp", flag), Target(encoding, glue=True))
            self.assertEqual(self.outcome(script), expected)
