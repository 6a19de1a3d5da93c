"""A script has the grants and the limits of a guest."""

import json
import stat

from tests.js.process_test import GUEST
from tests.js.support import TIMED_OUT, ScriptCase
from tests.support.guest_case import TIERS

# Each prints the secret if it can be had, and else the code of the error.
READERS = {
    "fs": "require('fs').readFileSync(PATH, 'utf8').match(/secret/)[0]",
    "fs/promises": "(await require('fs/promises').readFile(PATH, 'utf8')).match(/secret/)[0]",
    "fetch": "(await (await fetch(PATH)).text()).match(/secret/)[0]",
    "require": "require(PATH)",
    "_load": "require('module')._load(PATH, { filename: __filename })",
    "import": "(await import(PATH)).default",
    "worker": """await new Promise((resolve, reject) => {
        const text = `require('worker_threads').parentPort.postMessage(require('${PATH}'))`;
        new (require('worker_threads').Worker)(text, { eval: true })
          .on('message', resolve).on('error', reject);
      })""",
}
REFUSED = r"\A(ENOENT|EACCES|(ERR_)?MODULE_NOT_FOUND)\n\Z"


class Files(ScriptCase):
    def setUp(self) -> None:
        super().setUp()
        self.secret = self.write("../outside/hidden.js", "module.exports = 'secret'").resolve()

    def read(self, reader: str, path: str, *options: str) -> str:
        text = f"""const PATH = {json.dumps(path)};
            (async () => {READERS[reader]})().catch((error) => error.code).then(console.log)"""
        return self.run_text(text, *options).out

    def test_nothing_outside_can_be_read(self) -> None:
        (self.folder / "link.js").symlink_to(self.secret)
        (self.folder / "node_modules").mkdir()
        (self.folder / "node_modules/linked").symlink_to(self.secret.parent)
        paths = (
            str(self.secret),
            "../outside/hidden.js",
            "./link.js",
            "linked/hidden.js",
            "./node_modules/linked/hidden.js",
            "./node_modules/../../outside/hidden.js",
        )
        for reader in READERS:
            for path in paths:
                with self.subTest(reader=reader, path=path):
                    self.assertRegex(self.read(reader, path), REFUSED)

    def test_nothing_outside_can_be_listed_or_found(self) -> None:
        (self.folder / "link").symlink_to(self.secret.parent)
        text = """const fs = require("fs");
            const list = () => fs.opendirSync(process.argv[2]).readSync().name;
            const own = () => fs.chownSync(`${process.argv[2]}/hidden.js`, -1, -1) ?? "found";
            for (const action of [list, own]) {
              try { console.log(action()); } catch (error) { console.log(error.code); }
            }"""
        script = self.write("main.js", text)
        for path in (str(self.secret.parent), "../outside", "link"):
            self.assert_prints(self.run_script(script, path), "ENOENT\nENOENT\n")
        granted = self.run_script("--dir-ro", self.secret.parent, script, self.secret.parent)
        self.assert_prints(granted, "hidden.js\nfound\n")

    def test_a_grant_opens_it(self) -> None:
        for reader in READERS:
            with self.subTest(reader=reader):
                grant = ("--dir-ro", str(self.secret.parent))
                self.assertEqual(self.read(reader, str(self.secret), *grant), "secret\n")
                self.assertEqual(self.read(reader, str(self.secret), "--allow-all"), "secret\n")

    def test_a_package_can_be_read_once_it_is_named(self) -> None:
        index = self.write("../node_modules/near/index.js", "module.exports = 'secret'").resolve()
        self.assertRegex(self.read("fs", str(index)), REFUSED)
        self.assertEqual(self.read("require", "near"), "secret\n")
        self.assertEqual(self.read("import", "near"), "secret\n")
        self.assertRegex(self.read("require", "near/../../outside/hidden.js"), REFUSED)

    def test_a_look_from_a_package_before_it_is_named_leaves_no_trace(self) -> None:
        packages = "../node_modules"
        self.write(f"{packages}/near/package.json", '{"imports": {"#part": "part"}}')
        self.write(f"{packages}/near/index.js", "console.log(require('part'), require('#part'))")
        self.write(f"{packages}/near/node_modules/part/index.js", "module.exports = 'inner'")
        self.write(f"{packages}/part/index.js", "module.exports = 'outer'")
        text = f"""const near = require("path").resolve(__dirname, "{packages}/near");
            require.resolve("part", {{ paths: [near] }});
            require("near");"""
        self.assert_prints(self.run_text(text), "inner inner\n")

    def test_a_link_that_the_script_makes_opens_nothing(self) -> None:
        elsewhere = self.write("../other/node_modules/private/index.js", "console.log('secret')")
        text = """const fs = require("fs");
            fs.mkdirSync("node_modules");
            fs.symlinkSync("../../other/node_modules/private", "node_modules/mine");
            require("mine");"""
        outcome = self.run_text(text, "--dir", ".")
        self.assertTrue(elsewhere.exists())
        self.assertEqual((outcome.out, outcome.status), ("", 1))

    def test_a_script_in_a_common_folder_sees_only_its_namesakes(self) -> None:
        self.folder.chmod(self.folder.stat().st_mode | stat.S_ISVTX)
        self.write("main.data", "secret")
        self.write("other.data", "secret")
        self.assertEqual(self.read("fs", "main.data"), "secret\n")
        self.assertRegex(self.read("fs", "other.data"), REFUSED)
        self.assertEqual(self.read("fs", "other.data", "--dir", "."), "secret\n")

    def test_writing_needs_a_grant(self) -> None:
        text = "require('fs').writeFileSync('made.txt', 'text')"
        self.assert_fails(self.run_text(text), 'denied "made.txt"; --dir grants')
        self.assert_fails(self.run_text(text, "--dir-ro", "."), "EROFS")
        self.assertFalse((self.folder / "made.txt").exists())
        self.assert_prints(self.run_text(text, "--dir", "."), "")
        self.assertEqual((self.folder / "made.txt").read_text(), "text")

    def test_the_temporary_folder_is_in_memory(self) -> None:
        path = self.root.with_suffix(".txt").name
        text = f"""const fs = require("fs");
            fs.writeFileSync("/tmp/{path}", "text");
            console.log(fs.readFileSync("/tmp/{path}", "utf8"));"""
        self.assert_prints(self.run_text(text), "text\n")
        self.assertFalse((self.root.parent / path).exists())


class Limits(ScriptCase):
    def test_time_in_the_script(self) -> None:
        cases = (
            "for (;;) try { for (;;); } catch {}",
            "const again = async () => { for (;;); }; for (;;) again().catch(() => {})",
            "const again = () => Promise.resolve().then(again); again()",
            "setTimeout(() => {}, 1e6)",
            "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
            "new (require('worker_threads').Worker)('for (;;);', { eval: true })",
            "/(a*)*b/.test('a'.repeat(99))",
        )
        for text in cases:
            with self.subTest(text=text):
                self.assert_fails(self.run_text(text, "--timeout=0.1s"), "timed out", TIMED_OUT)

    def test_time_in_wasm(self) -> None:
        self.copy_scripts()
        text = "function inner() { try { guest.spin(); } catch {} } for (;;) guest.swallow();"
        for tier in TIERS:
            outcome = self.run_text(GUEST + text, "--timeout=0.5s", f"--tier={tier}")
            self.assert_fails(outcome, r"timed out.*\s+at spin \(wasm.*\s+at inner", TIMED_OUT)

    def test_a_timeout_shows_every_run_of_wasm(self) -> None:
        self.copy_scripts()
        frames = r"at inner .*\s+at call .*\s+at pass \(wasm.*\s+at nest \(wasm.*\s+at <anonymous>"
        for action in ("for (;;);", "guest.spin();", "WebAssembly.promising(guest.spin)();"):
            text = f"function inner() {{ {action} }} guest.nest();"
            for tier in TIERS:
                outcome = self.run_text(GUEST + text, "--timeout=0.5s", f"--tier={tier}")
                self.assert_fails(outcome, frames, TIMED_OUT)

    def test_an_error_keeps_little_of_a_deep_stack(self) -> None:
        self.copy_scripts()
        text = """function inner() { throw Array.from({ length: 1000 }, Error).pop(); }
            guest.descend(999);"""
        for tier in TIERS:
            outcome = self.run_text(GUEST + text, "--max-memory=32M", f"--tier={tier}")
            self.assert_fails(outcome, r"at descend [^$]*\.\.\. 936 more frames\s+at <anonymous>")

    def test_memory(self) -> None:
        cases = (
            "const all = []; for (;;) all.push({ all })",
            "const all = []; for (;;) try { all.push(new Error('x'.repeat(99))); } catch {}",
            "for (;;) new WebAssembly.Tag({ parameters: [] })",
            "new (require('worker_threads').Worker)('for (let a; ; ) a = [a]', { eval: true })",
            "new ArrayBuffer(64 << 20)",
            "new SharedArrayBuffer(64 << 20)",
            "new WebAssembly.Memory({ initial: 1024 })",
            "new WebAssembly.Memory({ initial: 1 }).grow(1024)",
            "for (;;) require('fs').appendFileSync('/tmp/file', new Uint8Array(1 << 20))",
            "const ends = new MessageChannel(); for (;;) ends.port1.postMessage('x'.repeat(1e5))",
            "globalThis.a = new WebAssembly.Memory({ initial: 384 }); new ArrayBuffer(24 << 20)",
        )
        for text in cases:
            with self.subTest(text=text):
                self.assert_fails(self.run_text(text, "--max-memory=32M"), "memory|ENOSPC")

    def test_garbage_does_not_count(self) -> None:
        text = """for (let round = 0; round < 200; round += 1) {
              const cycle = { bytes: new ArrayBuffer(1 << 20) };
              cycle.self = cycle;
            }"""
        self.assert_prints(self.run_text(text, "--max-memory=32M"), "")

    def test_stack(self) -> None:
        text = """let depth = 0;
            const descend = () => descend(++depth) + 1;
            try { descend(); } catch { console.log(depth); }"""
        small, large = (int(self.run_text(text, f"--max-stack={s}").out) for s in ("256K", "4M"))
        self.assertGreater(large, 8 * small)
        self.assert_fails(
            self.run_text("(function f() { f(); })()"), r"stack overflow(.*\n){1,6}\Z"
        )

    def test_threads(self) -> None:
        text = """const { Worker } = require("worker_threads");
            for (;;) new Worker("setTimeout(() => {}, 1e6)", { eval: true });"""
        self.assert_fails(self.run_text(text, "--max-threads=2"), "--max-threads")
