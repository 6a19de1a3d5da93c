"""The code of docs/c-api.md compiles, and prints what the page shows."""

import re
import tempfile
from pathlib import Path

from scripts.lib.cache import ROOT
from tests.c_api.library import C_INCLUDES, shared_library
from tests.support.guest_case import GuestCase, Outcome, run


def blocks(language: str) -> list[str]:
    page = (ROOT / "docs/c-api.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


class Manual(GuestCase):
    def test_its_code_works(self) -> None:
        library = shared_library()
        source = "\n".join(["#include <backstop/c_hosts.h>", *blocks("c")])
        options = ["-Wall", "-Werror", *C_INCLUDES, f"-Wl,-rpath,{library.parent}"]
        with tempfile.TemporaryDirectory() as folder:
            host = Path(folder) / "host"
            built = run("gcc", *options, "-o", host, "-xc", "-", "-xnone", library, stdin=source)
            self.assertEqual(built, Outcome(0, "", ""))
            self.assertEqual(run(host), Outcome(0, blocks("text")[0], ""))
