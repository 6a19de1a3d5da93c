"""repeat_code.py IN.wasm TIMES OUT.wasm

Writes a module with TIMES copies of each function of a real one, to measure how loading scales.
"""

import sys
from pathlib import Path

PREAMBLE_SIZE = 8
FUNCTION_SECTION = 3
CODE_SECTION = 10
DIGIT_BITS = 7
CONTINUATION = 1 << DIGIT_BITS


def read_number(data: bytes, position: int) -> tuple[int, int]:
    """Gives the LEB128 number at `position`, and the position after it."""
    value = shift = 0
    while True:
        byte = data[position]
        position += 1
        value |= (byte % CONTINUATION) << shift
        shift += DIGIT_BITS
        if byte < CONTINUATION:
            return value, position


def number(value: int) -> bytes:
    rest, digit = divmod(value, CONTINUATION)
    return bytes([digit + CONTINUATION]) + number(rest) if rest else bytes([digit])


def repeat_code(module: bytes, times: int) -> bytes:
    parts = [module[:PREAMBLE_SIZE]]
    position = PREAMBLE_SIZE
    while position < len(module):
        section = module[position]
        size, start = read_number(module, position + 1)
        position = start + size
        contents = module[start:position]
        if section in (FUNCTION_SECTION, CODE_SECTION):
            count, first_entry = read_number(contents, 0)
            contents = number(count * times) + contents[first_entry:] * times
        parts += [bytes([section]), number(len(contents)), contents]
    return b"".join(parts)


if __name__ == "__main__":
    source, copies, target = sys.argv[1:]
    Path(target).write_bytes(repeat_code(Path(source).read_bytes(), int(copies)))
