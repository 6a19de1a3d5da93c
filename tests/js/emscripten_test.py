"""Programs whose script, as emcc wrote it, has to run."""

from pathlib import Path

from scripts.lib.toolchain import Encoding, Program, Target, build, require_current_release
from tests.js.support import HERE, ScriptCase
from tests.support.guest_case import TIERS, wasm_run

INLINE_OUTPUT = """the script got 20
the guest got 21
caught 21
the script cleans up
caught from the guest
the script cleans up
jumped
"""


def build_guest(name: str, encoding: Encoding, *flags: str, link: tuple[str, ...] = ()) -> Path:
    require_current_release()
    source = HERE / "guests" / name
    return build(Program(source.stem, (source,), link_flags=link), Target(encoding, True, flags))


class Emscripten(ScriptCase):
    def check(self, script: Path, out: str, status: int = 0) -> None:
        for tier in TIERS:
            with self.subTest(script=str(script), tier=tier):
                self.assert_prints(self.run_script(f"--tier={tier}", script), out, status)

    def check_inline_script(self, encoding: Encoding) -> None:
        for level in ("-O0", "-O3"):
            script = build_guest("inline_script.cpp", encoding, level)
            self.check(script, INLINE_OUTPUT, status=3)
            report = r"uncaught C\+\+ exception std::runtime_error: from the guest\n"
            frames = r"[^$]*\(wasm:0x[^$]*inline_script\.js:"
            self.assert_fails(self.run_script(script, "uncaught"), report + frames)

    def test_inline_script_legacy(self) -> None:
        self.check_inline_script(Encoding.LEGACY)

    def test_inline_script_exnref(self) -> None:
        self.check_inline_script(Encoding.EXNREF)

    def test_inline_script_invoke(self) -> None:
        self.check_inline_script(Encoding.INVOKE)

    def test_embind(self) -> None:
        script = build_guest("bound.cpp", Encoding.LEGACY, "-O1", link=("-lembind",))
        self.check(script, "true\nGrüß dich, Zoë\n")
        self.assertRegex(wasm_run("auto", script).err, "embind[^.]*\\. Run its script with --js")

    def test_threads(self) -> None:
        link = ("-sPROXY_TO_PTHREAD", "-sEXIT_RUNTIME")
        script = build_guest("threads.c", Encoding.INVOKE, "-O1", "-pthread", link=link)
        self.check(script, "total 6000\n")

    def test_waiting(self) -> None:
        for flag in ("-sASYNCIFY", "-sJSPI"):
            self.check(build_guest("waiting.c", Encoding.INVOKE, "-O1", link=(flag,)), "got 3\n")
