"""Golden listings: each file in golden/ holds a module, and then its expected IR and assembly.

That assembly is for x86-64. AArch64's is in golden/arm64/, where NAME.lse.s is the one for a
processor with the atomic instructions of ARMv8.1, if they make a difference.

A file with the line `;; profiled` is run by the interpreter, and shows the functions that its
`_start` makes hot, as they are compiled with their profiles.

After a change to the compiler, rewrite the expectations and read the difference:

    python3 -m tests.jit.golden && git diff tests/jit/golden
    scripts/check-aarch64 --update-golden
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from tests.support.guest_case import wasm_run

FILES = sorted((Path(__file__).parent / "golden").glob("*.wat"))
SEPARATOR = ";; ---- "
PROFILED = ";; profiled"
# Padding, and the encoding that follows each instruction, would only hide what has changed.
PADDING = re.compile(r"^\s*\.?(repeat|align|section)\b.*\n", re.MULTILINE)
ENCODING = re.compile(r" *; [0-9A-F.]*( *\| ?(?=\S)| *\|? *$)", re.MULTILINE)
ARM64_ENTRY = "cmp x17, x27"
LSE = re.compile(r"\b(ld(add|clr|set|eor)|swp|cas)al")


def runnable(file: Path, folder: Path) -> Path:
    """A cross build has Debian's wabt, so BACKSTOP_WAT2WASM may name a newer one to help it."""
    assembler = os.environ.get("BACKSTOP_WAT2WASM")
    if not assembler:
        return file
    module = folder / f"{file.stem}.wasm"
    features = ("exceptions", "memory64", "multi-memory", "tail-call", "threads", "wide-arithmetic")
    options = ["--debug-names", *(f"--enable-{feature}" for feature in features)]
    subprocess.run([assembler, *options, file, "-o", module], check=True)
    return module


def is_shown(heading: str) -> bool:
    return "(_start)" not in heading and "entered at the loop" not in heading


def listing(file: Path, kind: str, options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        module = runnable(file, Path(folder))
        if PROFILED in file.read_text().splitlines():
            with mock.patch.dict(os.environ, BACKSTOP_WAIT_FOR_JIT="1"):
                result = wasm_run("auto", f"--dump={kind}", *options, module)
        else:
            result = wasm_run("jit", f"--dump={kind}", *options, "--compile-all", module)
    if result.status != 0:
        raise RuntimeError(f"{file}: {result.err}")
    # Functions are compiled on all cores, in any order.
    functions = sorted(re.split(r"^(?=function \d)", result.err, flags=re.MULTILINE))
    text = "".join(each for each in functions if is_shown(each.partition("\n")[0]))
    text = ENCODING.sub(
        lambda match: "  ; " if match[0].endswith("| ") else "", PADDING.sub("", text)
    )
    return "".join(f";; {line}".rstrip() + "\n" for line in text.splitlines())


def current_listings(file: Path) -> dict[Path, str]:
    """What the files for this module would hold, given what the compiler makes of it today."""
    recorded = file.read_text()
    module = recorded.partition(SEPARATOR)[0].rstrip()
    options = re.findall(r"^;; option: (\S+)", module, re.MULTILINE)
    ir, assembly = (listing(file, kind, options) for kind in ("ir", "asm"))
    heading = f"\n{SEPARATOR}asm\n"
    common = f"{module}\n\n{SEPARATOR}ir\n{ir}{heading}"
    if ARM64_ENTRY not in assembly:
        return {file: common + assembly}
    name = file.stem + (".lse.s" if LSE.search(assembly) else ".s")
    return {
        file: common + recorded.partition(heading)[2],
        file.parent / "arm64" / name: re.sub(r"(?m)^;; ?", "", assembly),
    }


if __name__ == "__main__":
    for source in FILES:
        for path, text in current_listings(source).items():
            path.write_text(text)
