"""Golden listings: each file in golden/ holds a module, and then its expected IR and assembly.

After a change to the compiler, rewrite the expectations and read the difference:

    python3 -m tests.jit.golden && git diff tests/jit/golden
"""

import re
from pathlib import Path

from tests.support.guest_case import wasm_run

FILES = sorted((Path(__file__).parent / "golden").glob("*.wat"))
SEPARATOR = ";; ---- "
# Padding, and the encoding that follows each instruction, would only hide what has changed.
PADDING = re.compile(r"^\s*\.?(repeat|align|section)\b.*\n", re.MULTILINE)
ENCODING = re.compile(r" *; [0-9A-F.]*( *\| ?(?=\S)| *\|? *$)", re.MULTILINE)


def listing(file: Path, kind: str, options: list[str]) -> str:
    result = wasm_run("jit", f"--dump={kind}", *options, "--compile-all", file)
    if result.status != 0:
        raise RuntimeError(f"{file}: {result.err}")
    # Functions are compiled on all cores, in any order.
    functions = sorted(re.split(r"^(?=function \d)", result.err, flags=re.MULTILINE))
    text = "".join(each for each in functions if "(_start)" not in each.partition("\n")[0])
    text = ENCODING.sub(
        lambda match: "  ; " if match[0].endswith("| ") else "", PADDING.sub("", text)
    )
    return "".join(f";; {line}".rstrip() + "\n" for line in text.splitlines())


def with_current_listings(file: Path) -> str:
    """The module as it is, and what the compiler makes of it today."""
    module = file.read_text().partition(SEPARATOR)[0].rstrip()
    options = re.findall(r"^;; option: (\S+)", module, re.MULTILINE)
    parts = (f"\n{SEPARATOR}{kind}\n{listing(file, kind, options)}" for kind in ("ir", "asm"))
    return module + "\n" + "".join(parts)


if __name__ == "__main__":
    for path in FILES:
        path.write_text(with_current_listings(path))
