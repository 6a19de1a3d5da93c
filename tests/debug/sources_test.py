"""Reports in the terms of the source: lines, quotations, names, and the guest's own tools."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from scripts.lib.toolchain import (
    Encoding,
    Program,
    Target,
    build,
    emscripten_environment,
    emscripten_tool,
    require_current_release,
    run_tool,
)
from tests.support.guest_case import TIERS, WASM_RUN, GuestCase, Outcome, run, wasm_run

FOLDER = Path(__file__).parent / "programs"
LOCATED = FOLDER / "located.cpp"
OWN_TOOLS = FOLDER / "own_tools.c"
ENCODINGS = (Encoding.LEGACY, Encoding.EXNREF, Encoding.INVOKE)
FAILED = 134

setUpModule = require_current_release  # noqa: N816


def line_of(source: Path, comment: str) -> int:
    lines = source.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


def built(
    source: Path, *flags: str, encoding: Encoding = Encoding.INVOKE, link: tuple[str, ...] = ()
) -> Path:
    # The folder is named as it is from the root, where the tests run.
    guest = Program(source.stem, (source,), (), ("-fdebug-compilation-dir=.",), link)
    return build(guest, Target(encoding, glue=True, flags=flags))


def frames_in(report: str) -> list[tuple[str, int]]:
    """The function, without its parameters, and the line of each frame that is in located.cpp."""
    pattern = r"^  #\d+ (?:\(anonymous namespace\)::)?(\w+).* at \S*located\.cpp:(\d+)"
    return [(name, int(line)) for name, line in re.findall(pattern, report, re.MULTILINE)]


def frames(*places: tuple[str, str]) -> list[tuple[str, int]]:
    return [(function, line_of(LOCATED, comment)) for function, comment in places]


FROM_THROW = (("check", "throw"), ("open_port", "check"), ("open_ports", "second call"))


class SourceCase(GuestCase):
    def outcome(self, *arguments: str | Path) -> Outcome:
        outcomes = [wasm_run(tier, *arguments) for tier in TIERS]
        for outcome in outcomes:
            self.assertEqual(outcome, outcomes[0])
        return outcomes[0]

    def folder(self) -> Path:
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with space ")))


class Lines(SourceCase):
    def test_each_frame_has_the_line_of_its_call_though_it_ran_a_cleanup(self) -> None:
        for encoding in ENCODINGS:
            # Linking at -O2 runs wasm-opt, which moves code out of its inlined function's range.
            for level, link in (("-O0", ()), ("-O2", ("-O1",))):
                with self.subTest(encoding=encoding, level=level):
                    script = built(LOCATED, level, "-g", encoding=encoding, link=link)
                    report = self.outcome(script, "once").err
                    self.assertEqual(frames_in(report), frames(*FROM_THROW, ("main", "main")))
                    self.assertRegex(report, r"check\(int\) at .* \(inlined\)\n")

    def test_a_first_throw_goes_as_far_as_its_handler(self) -> None:
        expected = frames(
            *FROM_THROW, ("retry", "guarded call"), ("retry", "rethrow"), ("main", "retry")
        )
        for encoding in ENCODINGS:
            report = self.outcome(built(LOCATED, "-O0", "-g", encoding=encoding), "rethrow").err
            self.assertEqual(frames_in(report), expected, report)

    def test_dwarf_5_and_dwarf_in_a_file_of_its_own(self) -> None:
        for flags in (("-gdwarf-5",), ("-g", "-gseparate-dwarf")):
            report = self.outcome(built(LOCATED, "-O0", *flags), "once").err
            self.assertEqual(frames_in(report), frames(*FROM_THROW, ("main", "main")), flags)

    def test_a_source_map_has_lines_but_no_inlined_functions(self) -> None:
        script = built(LOCATED, "-O0", "-gsource-map")
        expected = frames(("open_port", "throw"), FROM_THROW[-1], ("main", "main"))
        self.assertEqual(frames_in(self.outcome(script, "once").err), expected)

        copy = shutil.copytree(script.parent, self.folder() / "copy") / script.name
        source_map = copy.with_suffix(".wasm.map")
        source_map.write_text(json.dumps(json.loads(source_map.read_text()), indent=1), "utf-8-sig")
        self.assertEqual(frames_in(self.outcome(copy, "once").err), expected)
        source_map.unlink()
        os.mkfifo(source_map)
        self.assertRegex(self.outcome(copy, "once").err, r"#0 open_port\(int\) at 0x")

    def test_the_trace_of_unwinding_has_lines(self) -> None:
        script = built(LOCATED, "-O0", "-g", encoding=Encoding.LEGACY)
        inner, outer = line_of(LOCATED, "throw"), line_of(LOCATED, "check")
        self.assertRegex(
            self.outcome("--trace-unwind", script, "once").err,
            rf"caught in open_port\(int\) at \w+ \(.*check\(int\) at .*:{inner}:"
            rf"\d+, inlined at .*located.cpp:{outer}:",
        )

    def test_a_symbol_map_names_the_functions_of_its_own_build(self) -> None:
        script = built(LOCATED, "-O2", link=("--emit-symbol-map",))
        self.assertIn(" open_ports(int) at 0x", self.outcome(script, "once").err)

        copy = shutil.copytree(script.parent, self.folder() / "copy") / script.name
        symbols = copy.with_suffix(".js.symbols")
        lines = symbols.read_text().splitlines()
        symbols.write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
        self.assertIn(" open_ports(int) at 0x", self.outcome(copy, "once").err)
        symbols.write_text("\n".join(lines[:-1]))
        self.assertIn("no function names", self.outcome(copy, "once").err)

    def test_the_statistics_name_what_threw_most(self) -> None:
        for encoding in ENCODINGS:
            script = built(LOCATED, "-O0", "-g", encoding=encoding)
            for tier in TIERS:
                self.assertRegex(
                    wasm_run(tier, "--stats", script, "often").err,
                    r"\n +1000 +2\.0  std::out_of_range in open_port\(int\) at .*located.cpp:",
                )


class Quotations(SourceCase):
    def report_on(self, folder: Path, claimed: str, line: int = 1) -> str:
        """Of a program that says that it was built from `claimed`."""
        source = folder / "built.c"
        source.write_text(f'#line {line} "{claimed}"\nint main(void) {{ __builtin_trap(); }}\n')
        script = folder / "built.js"
        run_tool([emscripten_tool("emcc"), "-g", source, "-o", script], emscripten_environment())
        return self.outcome(script).err

    def test_the_failing_line_is_quoted(self) -> None:
        # A copy is newer than the source, however old the cached build is.
        script = built(LOCATED, "-O0", "-g")
        shutil.copytree(script.parent, copy := self.folder() / "copy", copy_function=shutil.copy)
        report = self.outcome(copy / script.name, "once").err
        self.assertRegex(
            report, r'\n  \d+ \|     throw std::out_of_range{"no such.*\n +\|     \^\n'
        )

    def test_windows_text_tabs_and_a_stale_source(self) -> None:
        source = self.folder() / "main.c"
        text = "// é\nint main(void) {\n\t/* é\x1b */ __builtin_trap();\n}\n"
        source.write_text(text, "utf-8-sig", newline="\r\n")
        report = self.report_on(source.parent, str(source), line=3)
        self.assertIn("  3 |  /* é\\x1b */ __builtin_trap();\n", report)

        os.utime(source, (0, source.stat().st_mtime + 3600))
        self.assertNotIn("__builtin_trap", self.outcome(source.with_name("built.js")).err)

    def test_a_module_cannot_have_another_file_quoted(self) -> None:
        folder = self.folder()
        (folder / "notes.txt").write_text("main() is where the secret is kept, in plain sight\n")
        (folder / "link.c").symlink_to("notes.txt")
        (folder / "keys.c").write_text('const char* key = "a secret, and not this program";\n')
        for name in ("notes.txt", "link.c", "keys.c"):
            report = self.report_on(folder, str(folder / name))
            self.assertIn(f"{name}:1:", report)
            self.assertNotIn("secret", report)


class OwnTools(SourceCase):
    def test_a_guest_sees_its_own_stack(self) -> None:
        out = self.outcome(built(OWN_TOOLS, "-O1", "-g"), "look").out
        self.assertIn("    at look_around 1\n", out)
        self.assertRegex(
            out,
            r"(?m)^  2.2\|a  \|1099511627776\|0xff\|z%\n    at look_around "
            rf"\(own_tools.c:{line_of(OWN_TOOLS, 'log') - 1}:3\)\n    at \w*main\w* \(own_tools.c:",
        )
        self.assertTrue(out.endswith("\n1\n"), out)

    def test_undefined_behavior_sanitizer(self) -> None:
        script = built(OWN_TOOLS, "-O1", "-g", "-fsanitize=undefined")
        err = self.outcome("--env=UBSAN_OPTIONS=print_stacktrace=1", script, "overflow").err
        self.assertIn("signed integer overflow", err)
        self.assertRegex(err, rf"in overflow .*own_tools.c:{line_of(OWN_TOOLS, 'sum')}:")

    def test_address_sanitizer(self) -> None:
        script = built(
            OWN_TOOLS, "-O1", "-g", "-fsanitize=address", link=("-sALLOW_MEMORY_GROWTH",)
        )
        outcome = self.outcome(script, "free")
        self.assertEqual(outcome.status, 1)
        stale = line_of(OWN_TOOLS, "stale")
        self.assertRegex(
            outcome.err,
            rf"(?s)heap-use-after-free.*#0 \w+ in use_after_free \S*own_tools.c:{stale}:"
            rf".*freed by.*#1 \w+ in use_after_free \S*own_tools.c:{stale - 1}:",
        )

    def test_an_overflow_of_the_c_stack_is_reported_as_one(self) -> None:
        with_room_below = ("-sASSERTIONS", "-sGLOBAL_BASE=100000")
        for flags, depth in (
            (("-O0",), "1000"),
            (("-O2",), "1000"),
            (("-O2", *with_room_below), "66"),
        ):
            script = built(OWN_TOOLS, flags[0], link=flags[1:])
            self.assertEqual(self.outcome(script, "50"), Outcome(0, "", ""))
            outcome = self.outcome(script, depth)
            self.assertEqual(outcome.status, FAILED, flags)
            self.assertRegex(outcome.err, r"\Awasm-run: .*the C stack overflowed.*-sSTACK_SIZE")

    def test_a_write_through_null_is_found_where_the_script_would(self) -> None:
        outcome = self.outcome(built(OWN_TOOLS, "-O0"), "null")
        self.assertEqual(outcome.status, FAILED)
        self.assertIn("null pointer", outcome.err)
        self.assertNotIn("C stack", run(WASM_RUN, built(LOCATED, "-O0", "-g"), "once").err)
