"""extract_guide.py GUIDE OUTPUT: turns the C++ blocks of the embedding guide into tests.

The first block is a whole program, and each later one is the body of a function that begins as
that program does. A block that is followed by a text block is run and must print that text. The
others need files that the reader would bring, and are only compiled.
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(?P<code>.*?)^```\n(\n```text\n(?P<out>.*?)^```)?", re.M | re.S)

PRELUDE = """\
#include <backstop/emscripten.h>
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


def translate(guide: Path) -> str:
    text = guide.read_text(encoding="utf-8")
    source = PRELUDE
    for number, block in enumerate(BLOCK.finditer(text), start=1):
        name = f"block_{number}"
        line = text.count("\n", 0, block.start("code")) + 1
        code = f'#line {line} "{guide.name}"\n{block["code"]}'
        if number == 1:
            source += code.replace("int main()", f"void {name}()")
        else:
            source += FUNCTION.format(name=name, code=code)
        if block["out"] is not None:
            source += TEST.format(number=number, name=name, out=block["out"])
    return source


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(translate(Path(sys.argv[1])), encoding="utf-8")
