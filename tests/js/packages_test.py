"""Published packages, unmodified. The expected output of each job is what Node prints.

By default three run. For all nine:

    BACKSTOP_FULL_MATRIX=1 scripts/test -R js/Packages
"""

import os
from collections.abc import Sequence

from tests.js import jobs
from tests.js.support import ScriptCase
from tests.support.guest_case import TIERS


class Packages(ScriptCase):
    def check(self, job: str, tiers: Sequence[str]) -> None:
        folder = self.folder / job
        folder.mkdir()
        script = jobs.install(jobs.source_of(job), job, folder)
        for tier in tiers:
            with self.subTest(job=job, tier=tier):
                outcome = self.run_script(f"--tier={tier}", script)
                self.assertEqual(outcome.out, jobs.expected_output(job), outcome.err)
                self.assertEqual(outcome.status, 0, outcome.err)

    def test_sqljs(self) -> None:
        self.check("sqljs", TIERS)

    def test_qpdf(self) -> None:
        self.check("qpdf", TIERS)

    def test_large_packages(self) -> None:
        further = jobs.FURTHER if os.environ.get("BACKSTOP_FULL_MATRIX") else ()
        for job in ("pglite", *further):
            self.check(job, ["auto"])
