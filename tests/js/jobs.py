"""The jobs in packages/, each of which uses one published package. bench/ times them."""

import shutil
from pathlib import Path

from scripts.lib.toolchain import installed

FOLDER = Path(__file__).parent / "packages"
# scripts/lib/script_mode.sh says which packages each of the two trees has.
IN_CI = ("sqljs", "pglite", "qpdf")
FURTHER = ("pyodide", "z3", "ffmpeg", "stockfish", "clang_format", "duckdb")


def source_of(job: str) -> Path:
    return next(FOLDER.glob(f"{job}.?js"))


def expected_output(job: str) -> str:
    return (FOLDER / f"{job}.out").read_text()


def install(source: Path, package: str, folder: Path) -> Path:
    """Copies the script into an empty folder, from which it finds the package of that job."""
    tree = "tested" if package in IN_CI else "further"
    remedy = "scripts/test installs it" + ("" if package in IN_CI else " if BACKSTOP_FULL_MATRIX=1")
    (folder / "node_modules").symlink_to(installed(f"packages/{tree}/node_modules", remedy))
    return Path(shutil.copy(source, folder))
