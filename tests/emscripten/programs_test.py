"""Programs that use what emcc's script would provide, and builds that cannot do without it."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from scripts.lib.toolchain import (
    Encoding,
    Program,
    Release,
    Target,
    build,
    emscripten_environment,
    emscripten_tool,
    require_current_release,
    run_tool,
)
from tests.emscripten.builds import FOLDER, GLUE, program
from tests.support.guest_case import TIERS, GuestCase, Outcome, wasm_run

MINIFIED = Target(Encoding.INVOKE, glue=True, flags=("-Os",))
DEBUG = Target(Encoding.INVOKE, glue=True, flags=("-O0",))
UNLINKABLE = 1
ABORTED = 134


class ProgramCase(GuestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a folder ")))

    def outcome(self, *arguments: str | Path) -> Outcome:
        """What the tiers agree on."""
        first, *others = (wasm_run(tier, *arguments) for tier in TIERS)
        for other in others:
            self.assertEqual(other, first)
        return first

    def bare_clang(self, *arguments: str | Path) -> None:
        """Builds bare_setjmp.c without emcc."""
        flags = ["--target=wasm32", "-O2", "-nostdlib", "--no-wasm-opt", "-mexception-handling"]
        flags += ["-mllvm", "-wasm-enable-sjlj", "-Wl,--no-entry,--allow-undefined"]
        source = FOLDER / "bare_setjmp.c"
        run_tool([emscripten_tool("clang"), *flags, source, *arguments], emscripten_environment())

    def assert_fails(self, outcome: Outcome, status: int, *phrases: str) -> None:
        self.assertEqual(outcome.status, status, outcome.err)
        for phrase in phrases:
            self.assertIn(phrase, outcome.err)


class Exceptions(ProgramCase):
    def test_handlers_behave_as_native_ones(self) -> None:
        handlers = program("handlers.cpp", "-sSTACK_SIZE=256KB")
        self.assert_like_native(handlers, [Target(Encoding.INVOKE), DEBUG, MINIFIED])

    def test_setjmp_of_plain_clang(self) -> None:
        module = self.folder / "bare.wasm"
        for legacy in ("true", "false"):
            self.bare_clang("-mllvm", f"-wasm-use-legacy-eh={legacy}", "-o", module)
            self.assertEqual(self.outcome("--invoke=trace", module, "7"), Outcome(0, "90017\n", ""))


class GlueForm(ProgramCase):
    def process(self, *link_flags: str, target: Target = GLUE) -> Path:
        return build(program("process.c", *link_flags), target)

    def test_constructors_and_arguments(self) -> None:
        for target in (DEBUG, GLUE, MINIFIED):
            script = self.process(target=target)
            for path in (script, script.with_suffix(".wasm")):
                outcome = self.outcome(path, "arguments", "", "a b", "--é")
                self.assertEqual(outcome, Outcome(41, "[]\n[a b]\n[--é]\n", ""))

    def test_arguments_beyond_the_c_stack_are_refused(self) -> None:
        outcome = self.outcome(self.process(), "arguments", "x" * 100_000)
        self.assert_fails(outcome, UNLINKABLE, "-sSTACK_SIZE")
        outcome = self.outcome(self.process("-sSTACK_SIZE=1MB"), "arguments", "x" * 100_000)
        self.assertEqual(outcome, Outcome(41, f"[{'x' * 100_000}]\n", ""))

    def test_exit_handlers_run_with_exit_runtime(self) -> None:
        script = self.process("-sEXIT_RUNTIME", target=MINIFIED)
        self.assertEqual(self.outcome(script, "exit"), Outcome(5, "no newline", ""))
        self.assertEqual(self.outcome(script, "return"), Outcome(6, "no newline", ""))
        self.assertEqual(self.outcome(self.process(), "exit"), Outcome(5, "", ""))

    def test_heap_grows_as_it_was_linked_to(self) -> None:
        growing = self.process("-sALLOW_MEMORY_GROWTH", "-sIMPORTED_MEMORY", target=MINIFIED)
        self.assertEqual(self.outcome(growing, "allocate").out, "allocated\n")
        self.assertEqual(self.outcome("--max-memory=50M", growing, "allocate").out, "refused\n")
        lenient = self.process("-sABORTING_MALLOC=0")
        self.assertEqual(self.outcome(lenient, "allocate").out, "refused\n")
        for target in (DEBUG, GLUE, MINIFIED):
            outcome = self.outcome(self.process(target=target), "allocate")
            self.assert_fails(outcome, ABORTED, "out of memory", "-sALLOW_MEMORY_GROWTH")

    def test_signals_clocks_and_console(self) -> None:
        self.assertEqual(self.outcome(self.process(), "signal"), Outcome(0, "signal 10\n", ""))
        expected = Outcome(0, "after 2020: 1\n", "monotonic: 1\n")
        self.assertEqual(self.outcome(self.process(), "console"), expected)

    def test_stack_overflow_check(self) -> None:
        outcome = self.outcome(self.process("-sSTACK_OVERFLOW_CHECK=2"), "stack")
        self.assert_fails(outcome, ABORTED, "the C stack overflowed", "-sSTACK_SIZE")

    def test_minified_export_is_invoked_by_its_real_name(self) -> None:
        outcome = self.outcome("--invoke=constructed_plus", self.process(target=MINIFIED), "2")
        self.assertEqual(outcome, Outcome(0, "3\n", ""))

    def test_script_under_other_names_and_line_ends(self) -> None:
        script = self.process(target=MINIFIED)
        for stem, suffix in (("plain", ""), ("a", ".out"), ("module", ".mjs")):
            copy = self.folder / (stem + suffix)
            copy.write_bytes(b"\xef\xbb\xbf" + script.read_bytes().replace(b"\n", b"\r\n"))
            shutil.copy(script.with_suffix(".wasm"), self.folder / f"{stem}.wasm")
            self.assertEqual(self.outcome(copy, "arguments", "x"), Outcome(41, "[x]\n", ""))

    def test_symbolic_link_to_the_script(self) -> None:
        for name in ("linked", "linked.js"):
            link = self.folder / name
            link.symlink_to(self.process(target=MINIFIED))
            self.assertEqual(self.outcome(link, "arguments", "x"), Outcome(41, "[x]\n", ""))

    def test_other_layouts_of_the_script(self) -> None:
        for flags in (("-g2",), ("-sMODULARIZE", "-sEXPORT_ES6"), ("-sMINIMAL_RUNTIME",)):
            script = self.process(*flags, target=MINIFIED)
            outcome = self.outcome("--invoke=constructed_plus", script, "4")
            self.assertEqual(outcome, Outcome(0, "5\n", ""), flags)


class Releases(ProgramCase):
    def check(self, release: Release, *link_flags: str) -> None:
        targets = [replace(target, release=release) for target in (DEBUG, MINIFIED)]
        self.assert_like_native(program("wide_values.cpp", *link_flags), targets)

    def test_3_1_6(self) -> None:
        self.check(Release.DEBIAN)

    def test_3_1_58(self) -> None:
        self.check(Release.OLDER)

    def test_current_without_bigint(self) -> None:
        self.check(Release.CURRENT, "-sWASM_BIGINT=0")


class Forms(ProgramCase):
    def assert_runs(self, script: Path) -> None:
        self.assertEqual(self.outcome(script, "arguments", "x"), Outcome(41, "[x]\n", ""))

    def test_single_file_in_base64(self) -> None:
        for target in (DEBUG, MINIFIED):
            self.assert_runs(build(program("process.c", "-sSINGLE_FILE"), target))

    def test_single_file_with_a_character_for_each_byte(self) -> None:
        script = build(program("process.c"), MINIFIED)
        escapes = {ord("'"): "\\'", ord("\\"): "\\\\", ord("\n"): "\\n", ord("\r"): "\\r"}
        literal = script.with_suffix(".wasm").read_bytes().decode("latin-1").translate(escapes)
        start = f"#!/usr/bin/env node\n{script.read_text()};binaryDecode('"
        tool = self.folder / "tool"
        for spelling in (literal, literal.replace("\0", "\\x00").replace("\1", "\\x01")):
            tool.write_text(f"{start}{spelling}')", encoding="utf-8")
            self.assert_runs(tool)
        tool.write_text(start + literal[:500], encoding="utf-8")
        self.assert_fails(self.outcome(tool), UNLINKABLE, "the module inside", "cut off")
        tool.write_text(f"{start}{literal[:499].rstrip(chr(92))}')", encoding="utf-8")
        self.assert_fails(self.outcome(tool), UNLINKABLE, "the module inside")

    def test_the_script_names_its_module(self) -> None:
        script = build(program("process.c"), MINIFIED)
        shutil.copy(script.with_suffix(".wasm"), self.folder)
        shutil.copy(script, self.folder / "process.umd.js")
        self.assert_runs(self.folder / "process.umd.js")
        self.assert_runs(self.folder / "process.wasm")

    def test_a_small_module_inside_a_script_is_not_the_program(self) -> None:
        probe = 'var probe="AGFzbQEAAAABBAFgAAADAgEACgQBAgAL";'
        for flags in ((), ("-sSINGLE_FILE",)):
            script = build(program("process.c", *flags), MINIFIED)
            copy = shutil.copytree(script.parent, self.folder / str(len(flags))) / script.name
            copy.write_text(probe + script.read_text())
            self.assert_runs(copy)

    def test_text_that_speaks_of_webassembly_is_no_script(self) -> None:
        module = self.folder / "module"
        module.write_text(';; A test of WebAssembly.\n(func (export "_start"))')
        self.assertEqual(self.outcome(module), Outcome(0, "", ""))

    def test_a_stale_script_is_passed_over(self) -> None:
        script = build(program("process.c"), MINIFIED)
        shutil.copy(build(program("file_tool.c"), MINIFIED), self.folder / "process.js")
        shutil.copy(script, self.folder / "process.mjs")
        shutil.copy(script.with_suffix(".wasm"), self.folder)
        self.assert_runs(self.folder / "process.mjs")
        self.assert_runs(self.folder / "process.wasm")

    def test_constructors_alone(self) -> None:
        script = build(program("constructors.c"), MINIFIED)
        self.assertEqual(self.outcome(script), Outcome(0, "constructed\n", ""))
        self.assert_fails(self.outcome(script.with_suffix(".wasm")), UNLINKABLE, "not a program")

    def test_calls_of_the_wrong_type_and_a_third_parameter_of_main(self) -> None:
        for flags in ((), ("-sEMULATE_FUNCTION_POINTER_CASTS",)):
            script = build(program("loose_calls.c", *flags), GLUE)
            outcome = self.outcome("--env=A=b", "--argv0=name", script)
            self.assertEqual(outcome, Outcome(0, "none\n7\nname\nA=b\n", ""), flags)

    def test_timers(self) -> None:
        require_current_release()
        targets = [Target(encoding, glue=True) for encoding in (Encoding.INVOKE, Encoding.LEGACY)]
        self.assert_like_native(program("signals.c"), targets)


class Refusals(ProgramCase):
    def refused(self, source: Program, *phrases: str, target: Target = GLUE) -> Path:
        script = build(source, target)
        self.assert_fails(self.outcome(script), UNLINKABLE, *phrases)
        return script

    def test_javascript_fails_when_it_is_called(self) -> None:
        for define, cause in (("USE_EM_ASM", "EM_ASM"), ("USE_EM_JS", "EM_JS")):
            script = build(program("needs_javascript.cpp", defines=(define,)), MINIFIED)
            self.assertEqual(self.outcome(script), Outcome(0, "done\n", ""))
            self.assert_fails(self.outcome(script, "call it"), UNLINKABLE, cause)
            self.assertNotIn("--invoke", self.outcome(script, "call it").err)
            outcome = self.outcome("--trap-unknown-imports", script, "call it")
            self.assert_fails(outcome, ABORTED, "unknown import env.")

    def test_check_link_lists_what_is_missing_and_runs_nothing(self) -> None:
        script = build(program("needs_javascript.cpp", defines=("USE_EM_JS",)), MINIFIED)
        expected = f"{script} links, but fails if it calls any of these missing imports:\n"
        self.assertEqual(
            self.outcome("--check-link", script), Outcome(0, f"{expected}  env.greet\n", "")
        )
        script = build(program("process.c"), MINIFIED)
        self.assertEqual(self.outcome("--check-link", script), Outcome(0, f"{script} links\n", ""))

    def test_every_obstacle_is_listed(self) -> None:
        defines = ("USE_EMBIND", "USE_EM_ASM")
        script = self.refused(
            program("needs_javascript.cpp", "-lembind", defines=defines), "embind", "EM_ASM"
        )
        self.assert_fails(self.outcome("--check-link", script), UNLINKABLE, "embind", "EM_ASM")
        self.assertEqual(self.outcome("--check", script), Outcome(0, "", ""))

    def test_embind(self) -> None:
        source = program("needs_javascript.cpp", "-lembind", defines=("USE_EMBIND",))
        self.refused(source, "uses embind", "-lembind")

    def test_asyncify(self) -> None:
        source = program("needs_javascript.cpp", "-sASYNCIFY", defines=("USE_SUSPENSION",))
        self.assert_fails(self.outcome(build(source, GLUE), "call it"), UNLINKABLE, "-sASYNCIFY")

    def test_minified_names_without_their_script(self) -> None:
        script = build(program("process.c"), MINIFIED)
        module = Path(shutil.copy(script.with_suffix(".wasm"), self.folder))
        self.assert_fails(self.outcome(module), UNLINKABLE, "minified", ".js", "-sASSERTIONS")
        # Closure renames these objects, but this script does not supply the module's imports.
        module.with_suffix(".js").write_text("var Xa={a:()=>0},Y;WebAssembly.instantiate(b,{a:Xa})")
        self.assert_fails(self.outcome(module), UNLINKABLE, "minified", "--closure=1")
