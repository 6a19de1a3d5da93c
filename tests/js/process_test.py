"""A script as a process: its arguments, streams and status, and the reports of its failures."""

import os
from unittest import mock

from scripts.lib.toolchain import MissingError
from tests.js.support import TIMED_OUT, ScriptCase
from tests.support.guest_case import TIERS

GUEST = """
const { instantiate } = require("./check.cjs");
const tag = new WebAssembly.Tag({ parameters: ["i64"] });
const guest = instantiate("exceptions", { call: () => inner(), tag, JSTag: WebAssembly.JSTag });
"""


class Process(ScriptCase):
    def test_arguments_and_variables(self) -> None:
        script = self.write("main.js", "console.log(process.argv.slice(2), process.env)")
        outcome = self.run_script("--env", "A=b=c", script, "one", "--two")
        self.assert_prints(outcome, "[ 'one', '--two' ] { A: 'b=c' }\n")

    def test_node_options(self) -> None:
        text = """
            const registry = new FinalizationRegistry(console.log);
            (() => { const cycle = {}; cycle.self = cycle; registry.register(cycle, "gone"); })();
            console.log(Error.stackTraceLimit);
            globalThis.gc?.();"""
        self.assert_prints(self.run_text(text), "10\n")
        options = "NODE_OPTIONS=--expose-gc --no-warnings --stack-trace-limit=3"
        self.assert_prints(self.run_text(text, "--env", options), "3\ngone\n")

    def test_standard_input(self) -> None:
        by_lines = """require("readline").createInterface(process.stdin)
                        .on("line", (line) => console.log(line.length))"""
        at_once = """console.log(require("fs").readFileSync(0).length)"""
        for text, out in ((by_lines, "3\n100000\n"), (at_once, "100004\n")):
            outcome = self.run_script(self.write("main.js", text), stdin="abc\n" + "x" * 100000)
            self.assert_prints(outcome, out)

    def test_statuses(self) -> None:
        self.assert_prints(self.run_text(""), "")
        listening = "process.on('exit', (status) => console.log(status)); process.exitCode = 4"
        self.assert_prints(self.run_text(listening), "4\n", status=4)
        stuck = self.run_text("await new Promise(() => {})")
        self.assert_fails(stuck, "a promise that nothing will settle", status=13)

    def test_exit_passes_every_handler(self) -> None:
        self.copy_scripts()
        text = """
            const inner = async () => process.exit(5);
            setTimeout(console.log, 0, "timer");
            try { guest.swallow(); } finally { console.log("finally"); }"""
        for tier in TIERS:
            self.assert_prints(self.run_text(GUEST + text, f"--tier={tier}"), "", status=5)

    def test_first_line_and_line_ends(self) -> None:
        for name in ("a b.cjs", "a b.mjs"):
            text = "\ufeff#!/usr/bin/env node\r\nconsole.log(1)\r\n"
            self.assert_prints(self.run_text(text, name=name), "1\n")

    def test_a_large_script_is_cached_until_it_changes(self) -> None:
        try:
            os.setxattr(self.root, "user.test", b"")
        except OSError as error:
            raise MissingError("the code cache needs a TMPDIR with extended attributes") from error
        cache = self.root / "cache"
        self.enterContext(mock.patch.dict(os.environ, BACKSTOP_CACHE=str(cache)))
        padding = "// " + "x" * 100_000
        self.write("part.mjs", "export default 'imported'")
        self.write("large.cjs", f"module.exports = (text) => text.length; {padding}")
        for count, word in enumerate(("first", "other"), start=2):
            text = f"""import part from "./part.mjs"; import size from "./large.cjs"; {padding}
                console.log("{word}", size(part), `${{size}}`, import.meta.main);"""
            for _ in range(2):
                outcome = self.run_text(text, name="main.mjs")
                self.assert_prints(outcome, f"{word} 8 (text) => text.length true\n")
            self.assertEqual(len(list(cache.iterdir())), count)
        (self.folder / "part.mjs").unlink()
        self.assert_fails(self.run_script("main.mjs"), "Cannot find module './part.mjs'")

    def test_a_rewritten_module_fails_with_its_import(self) -> None:
        self.write("circle.mjs", "import './rewritten.mjs';")
        self.write("part.mjs", "")
        self.write(
            "rewritten.mjs",
            """import "./circle.mjs"; import "./part.mjs";
            for (let i = 0; i < 1; i++) { () => i; continue; }""",
        )
        text = """const decode = decodeURIComponent;
            globalThis.decodeURIComponent = (name) => {
              if (name !== "./part.mjs") return decode(name);
              globalThis.decodeURIComponent = decode;
              throw new Error("just once");
            };
            await import("./rewritten.mjs").catch((error) => console.log(error.message));"""
        self.assert_prints(self.run_text(text, name="main.mjs"), "just once\n")

    def test_what_a_timer_was_given_is_freed_at_once(self) -> None:
        for timer in ("setImmediate(done, ", "setTimeout(done, 1, "):
            text = f"""const report = () => console.log(process.memoryUsage().heapUsed >> 23);
                const done = () => void setTimeout(report, 1);
                {timer}new ArrayBuffer(8 << 20));"""
            with self.subTest(timer=timer):
                self.assert_prints(self.run_text(text), "0\n")


class Reports(ScriptCase):
    def test_one_backtrace_has_both_languages(self) -> None:
        self.copy_scripts()
        outer = r"\s+at inner .*main\.js:5.*\s+at call .*\s+at pass \(wasm:0x.*\s+at outer .*js:6"
        cases = {
            "throw new RangeError('mine')": r"uncaught RangeError: mine" + outer,
            "absent": r"uncaught ReferenceError: absent is not defined" + outer,
            "guest.trap()": r"uncaught RuntimeError: unreachable.*\s+at trap \(wasm:.*" + outer,
            "guest.raise()": r"uncaught WebAssembly.Exception .*\(5\)\s+at raise \(wasm:[^$]*outer",
        }
        for action, pattern in cases.items():
            text = f"function inner() {{ {action}; }}\nfunction outer() {{ guest.pass(); }} outer()"
            for tier in TIERS:
                with self.subTest(action=action, tier=tier):
                    self.assert_fails(self.run_text(GUEST + text, f"--tier={tier}"), pattern)

    def test_a_report_has_more_than_the_stack(self) -> None:
        self.copy_scripts()
        text = "function inner() { throw Error('deep'); } Error.stackTraceLimit = 1; guest.pass();"
        frames = r"Error: deep\s+at inner .*\s+at call .*\s+at pass \(wasm:0x"
        self.assert_fails(self.run_text(GUEST + text, name="failing.js"), frames)
        in_worker = "new (require('worker_threads').Worker)('./failing.js')"
        self.assert_fails(self.run_text(in_worker), frames)
        endless = r"at recurse \(wasm:.*\s+\.\.\. the frame above[^$]*at .*main\.js:5"
        self.assert_fails(self.run_text(GUEST + "guest.recurse()"), endless)

    def test_a_script_cannot_spoil_the_report_by_accident(self) -> None:
        exhausted = "(function f() { try { f(); } catch { new Error().stack; } })()"
        cases = (
            exhausted,
            "Error = class extends Error {}",
            "globalThis.Error = undefined",
            "Error.prepareStackTrace = () => null.absent",
            "Error.stackTraceLimit = Symbol()",
        )
        for text in cases:
            with self.subTest(text=text):
                outcome = self.run_text(f"{text};\nthrow new TypeError('mine')")
                self.assert_fails(outcome, r"uncaught TypeError: mine\s+at .*main\.js:2")

    def test_a_name_stays_text(self) -> None:
        self.copy_scripts()
        text = r"""
            function inner() { throw Error("\x1b[2J\n    at <wasm> (native)\n"); }
            Object.defineProperty(inner, "name", { value: "\x1b[2J    at <wasm> (native)\n" });
            guest.pass();"""
        outcome = self.run_text(GUEST + text)
        self.assert_fails(outcome, r"at call .*\s+at pass \(wasm:")
        self.assertNotIn("\x1b", outcome.err)

    def test_a_site_can_have_parentheses_in_its_path(self) -> None:
        text = """Error.prepareStackTrace = (_, [site]) => site;
            const site = new Error().stack;
            console.log(site.getFunctionName(), site.getFileName() === __filename)"""
        self.assert_prints(self.run_text(text, name="tool (copy)/main.js"), "null true\n")

    def test_a_memory_too_large_to_see_is_named(self) -> None:
        text = "new WebAssembly.Memory({ initial: 33000 }).buffer; process.exitCode = 1"
        self.assert_fails(self.run_text(text), "a memory is larger than 2 GiB")

    def test_what_is_not_a_function_is_named(self) -> None:
        cases = {
            "'é😀'; Math.PI.grow (1)": r"Math\.PI\.grow is ",
            "export {};\nconst größe = 1; true?größe():0": "größe is ",
            "[...Math?.absent()]": r"Math\?\.absent is ",
            "Math.abs(1).absent()": r"\(\.\.\.\)\.absent is ",
            "Math['absent']()": "",
            "[1].map(Math.absent)": "",
            "eval('Math.absent()')": "",
        }
        for text, subject in cases.items():
            with self.subTest(text=text):
                self.assert_fails(self.run_text(text), f"TypeError: {subject}not a function\n")

    def test_the_first_line_has_its_own_columns(self) -> None:
        for name in ("main.cjs", "main.mjs"):
            outcome = self.run_text("console.log(Error().stack); throw Error()", name=name)
            self.assertRegex(outcome.out, rf"{name}:1:18\n")
            self.assert_fails(outcome, rf"{name}:1:40\)")
        outcome = self.run_text("function f() { Math.abs(1); for (;;); } f()", "--timeout=0.5s")
        self.assert_fails(outcome, r"main\.js:1:42\)", status=TIMED_OUT)
        threads = "const { Worker, isMainThread } = require('worker_threads');"
        text = threads + "if (isMainThread) new Worker(__filename); else throw Error()"
        self.assert_fails(self.run_text(text), rf"main\.js:1:{len(text) - 1}\)")

    def test_other_uncaught_values(self) -> None:
        self.assert_fails(self.run_text("Promise.reject({ a: 1 })"), r"uncaught \{ a: 1 \}")
        self.assert_fails(self.run_text("throw new Error('\\x1b[2J')"), r"Error: \\.*\[2J")
        self.assert_fails(self.run_text("export {}; null.a"), r"TypeError.*\s+at .*main\.js:1")
        in_worker = "new (require('worker_threads').Worker)('throw Error(`far`)', { eval: true })"
        self.assert_fails(self.run_text(in_worker), "uncaught Error: far")

    def test_a_listener_gets_an_error_for_any_rejection(self) -> None:
        text = """
            process.on("uncaughtException", (e) => console.log(e.code, e.message.includes("why")));
            Promise.reject("why");
            Promise.reject(new Error("why"));"""
        self.assert_prints(self.run_text(text), "ERR_UNHANDLED_REJECTION true\nundefined true\n")

    def test_bad_scripts(self) -> None:
        self.assert_fails(self.run_text("\nlet 1"), r"SyntaxError.*\s+at .*main\.js:2")
        self.assert_fails(self.run_text("\0asm\1\0\0\0"), "no script: run it without --js")
        self.assertRegex(self.run_script("absent.js").err, "absent.js: cannot read the file")
        self.assertRegex(self.run_text("", "--check").err, "--check .* cannot be used with --js")

    def test_what_is_missing_is_named(self) -> None:
        cases = {
            "require('node:absent')": "no module node:absent",
            "require('absent')": "Cannot find module 'absent'",
            "import { absent } from 'fs'": "node:fs has no export named 'absent'",
            "require('fs').watch('.')": "fs.watch is not available",
            "require('net').connect()": "net.connect is not available.*no network",
            "import { spawn } from 'child_process'; spawn()": "spawn .*no child processes",
            "import('child_process').then((all) => all.spawnSync())": "spawnSync .*no child",
            "import * as http from 'http'; http.get()": "http.get .*no network",
            "new Intl.PluralRules()": "Intl.PluralRules is not available",
            "Intl.NumberFormat('en', { style: 'unit' })": "NumberFormat with the style 'unit'",
            "new Intl.NumberFormat('de-DE')": "NumberFormat with the locale 'de-DE'",
            "Intl.NumberFormat().formatToParts(1)": "NumberFormat.formatToParts is not available",
            "1.5.toLocaleString('en', { notation: 'compact' })": "with the notation 'compact'",
            "'a'.localeCompare('b', 'sv')": "Collator with the locale 'sv'",
            "new Date().toLocaleDateString('en-GB')": "DateTimeFormat with the locale 'en-GB'",
            "new Date().toLocaleString([], { timeZone: 'Asia/Tokyo' })": "timeZone 'Asia/Tokyo'",
            "Intl.DateTimeFormat('en', { year: 'numeric', day: 'numeric' })": "fields 'year day'",
            "fetch('absent://nowhere')": "fetch of absent://nowhere .*no network",
            "require('./addon.node')": "addon.node .*no native add-ons",
        }
        self.write("addon.node", "")
        for text, pattern in cases.items():
            with self.subTest(text=text):
                self.assert_fails(self.run_text(text), pattern)
