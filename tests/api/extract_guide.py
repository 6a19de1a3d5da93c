"""extract_guide.py OUTPUT GUIDE...: turns the C++ blocks of the embedding guides into tests.

The first block is a whole program, and each later one is the body of a function that begins as
that program does. A block that is followed by a text block is run and must print that text. The
others need files that the reader would bring, and are only compiled.
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(?P<code>.*?)^```\n(\n```text\n(?P<out>.*?)^```)?", re.M | re.S)

PRELUDE = """\
#include <backstop/budget.h>
#include <backstop/library.h>
#include <backstop/linked_module.h>
#include <backstop/object.h>
#include <gtest/gtest.h>

#include <thread>
"""

FUNCTION = """
void {name}() {{
  Engine engine;
  Store store{{engine}};
  Linker linker{{store}};
  {{
{code}  }}
}}
"""

TEST = """
TEST(Guide, Block{number}) {{
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW({name}());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), R"out({out})out");
}}
"""


def translate(guides: list[Path]) -> str:
    source = PRELUDE
    blocks = [
        (guide, block) for guide in guides for block in BLOCK.finditer(guide.read_text("utf-8"))
    ]
    for number, (guide, block) in enumerate(blocks, start=1):
        name = f"block_{number}"
        line = block.string.count("\n", 0, block.start("code")) + 1
        code = f'#line {line} "{guide.name}"\n{block["code"]}'
        if number == 1:
            source += code.replace("int main()", f"void {name}()")
        else:
            source += FUNCTION.format(name=name, code=code)
        if block["out"] is not None:
            source += TEST.format(number=number, name=name, out=block["out"])
    return source


if __name__ == "__main__":
    output, *pages = map(Path, sys.argv[1:])
    output.write_text(translate(pages), encoding="utf-8")
