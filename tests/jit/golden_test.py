"""The compiler makes of each module in golden/ what that file says."""

from tests.jit.golden import FILES, with_current_listings
from tests.support.guest_case import GuestCase


class Golden(GuestCase):
    def test_listings_are_as_recorded(self) -> None:
        self.assertGreater(len(FILES), 5)
        for file in FILES:
            with self.subTest(file=file.name):
                hint = "if the change is meant, run: python3 -m tests.jit.golden"
                self.assertEqual(file.read_text(), with_current_listings(file), hint)
