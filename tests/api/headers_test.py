"""The installed headers, as a compiler sees them."""

from scripts.lib.cache import ROOT
from tests.support.guest_case import GuestCase, run


class Headers(GuestCase):
    def test_an_older_cpp_is_told_what_to_do(self) -> None:
        folders = sorted(ROOT.glob("*/include"))
        headers = [header for folder in folders for header in folder.glob("backstop/*.h")]
        self.assertGreater(len(headers), 10)
        for header in headers:
            with self.subTest(header=header.name):
                options = ["-std=c++17", "-fsyntax-only", *(f"-I{folder}" for folder in folders)]
                source = f"#include <backstop/{header.name}>"
                result = run("c++", *options, "-xc++", "-", stdin=source)
                errors = [line for line in result.err.splitlines() if "error:" in line]
                self.assertIn("-std=c++20", errors[0])
                self.assertLessEqual(len(errors), 2)
