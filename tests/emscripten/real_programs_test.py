"""Lua, libpng and SQLite, built by emcc with no special flags, working on real files."""

import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from scripts.lib import libraries
from scripts.lib.toolchain import (
    Encoding,
    MissingError,
    Program,
    Target,
    build,
    require_current_release,
)
from tests.support.guest_case import TIERS, GuestCase, Outcome, run, wasm_run

PROGRAMS = Path(__file__).parent / "programs"
PLAIN_EMCC = Target(Encoding.INVOKE, glue=True)

LUA_SCRIPT = """
local counts, words = {}, {}
for line in io.lines(arg[1]) do
  for word in line:gmatch("%a+") do
    if not counts[word] then words[#words + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
end
table.sort(words)

local report = assert(io.open("report.new", "w"))
for _, word in ipairs(words) do report:write(word, " ", counts[word], "\\n") end
report:close()
assert(os.rename("report.new", arg[2]))
assert(os.remove(arg[1]))

print(pcall(io.lines, arg[1]))
print(require("helper").answer, os.date("!%F", 86400))
"""

SQL = """
CREATE TABLE squares(n INTEGER PRIMARY KEY, square INTEGER, name TEXT);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
  INSERT INTO squares SELECT n, n * n, 'row ' || n FROM numbers;
CREATE INDEX by_name ON squares(name);
BEGIN; DELETE FROM squares; ROLLBACK;
VACUUM;
SELECT count(*) FROM squares;
"""


def stock_program(library: Program, main: str) -> Program:
    return libraries.program_with(library.includes[0] / main, library, link_flags=())


def png_reader() -> Program:
    parts = (libraries.libpng(), libraries.zlib())
    return libraries.program_with(PROGRAMS / "png_reader.c", *parts, link_flags=())


def gray_png(size: int) -> bytes:
    """A square image in which each row is as bright as its number."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    header = struct.pack(">IIBBBBB", size, size, 8, 0, 0, 0, 0)
    rows = b"".join(b"\0" + bytes([row]) * size for row in range(size))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def each_tier_in_a_new_folder() -> Iterator[tuple[str, Path]]:
    for tier in TIERS:
        with tempfile.TemporaryDirectory() as folder:
            yield tier, Path(folder)


setUpModule = require_current_release  # noqa: N816


class RealPrograms(GuestCase):
    def test_lua_reads_and_writes_files(self) -> None:
        lua = build(stock_program(libraries.lua(), "lua.c"), PLAIN_EMCC)
        printed = (
            "false\tcannot open file 'in put.txt' (No such file or directory)\n42\t1970-01-02\n"
        )
        for tier, folder in each_tier_in_a_new_folder():
            with self.subTest(tier=tier):
                (folder / "count.lua").write_text(LUA_SCRIPT)
                (folder / "helper.lua").write_text("return {answer = 42}")
                (folder / "in put.txt").write_text("to be or\nnot to be\n")
                outcome = wasm_run(tier, "--dir", folder, lua, "count.lua", "in put.txt", "report")
                self.assertEqual(outcome, Outcome(0, printed, ""))
                self.assertEqual((folder / "report").read_text(), "be 2\nnot 1\nor 1\nto 2\n")
                self.assertFalse((folder / "in put.txt").exists())

    def test_libpng_recovers_from_damaged_files(self) -> None:
        reader = build(png_reader(), PLAIN_EMCC)
        image = gray_png(40)
        files = {"cut.png": image[:60], "changed.png": image[:17] + b"!" + image[18:]}
        files["good.png"] = image
        printed = (
            "libpng: Read Error\ncut.png: recovered\n"
            "libpng: IHDR: CRC error\nchanged.png: recovered\n"
            "good.png: 40x40, last row begins with 39\n"
        )
        for tier, folder in each_tier_in_a_new_folder():
            with self.subTest(tier=tier):
                for name, contents in files.items():
                    (folder / name).write_bytes(contents)
                outcome = wasm_run(tier, "--dir-ro", folder, reader, *files)
                self.assertEqual(outcome, Outcome(0, printed, ""))

    def test_sqlite_creates_a_database_that_native_sqlite_reads(self) -> None:
        if not shutil.which("sqlite3"):
            raise MissingError("sqlite3 was not found: scripts/test installs it")
        shell = build(stock_program(libraries.sqlite(), "shell.c"), PLAIN_EMCC)
        query = "PRAGMA integrity_check; SELECT sum(square), max(name) FROM squares"
        for tier, folder in each_tier_in_a_new_folder():
            with self.subTest(tier=tier):
                outcome = wasm_run(tier, "--dir", folder, shell, "squares.db", stdin=SQL)
                self.assertEqual(outcome, Outcome(0, "5000\n", ""))
                native = run("sqlite3", folder / "squares.db", query)
                self.assertEqual(native, Outcome(0, "ok\n41679167500|row 999\n", ""))
