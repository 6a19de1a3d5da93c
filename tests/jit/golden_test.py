"""The compiler makes of each module in golden/ what that file says."""

from tests.jit.golden import FILES, current_listings
from tests.support.guest_case import GuestCase


class Golden(GuestCase):
    def test_listings_are_as_recorded(self) -> None:
        self.assertGreater(len(FILES), 5)
        for file in FILES:
            for path, text in current_listings(file).items():
                with self.subTest(file=path.name):
                    hint = "if the change is meant, see tests/jit/golden.py"
                    self.assertEqual(path.read_text(), text, hint)
