"""A guest whose standard input is a terminal."""

import os
import pty
import subprocess
import termios

from scripts.lib.toolchain import build
from tests.emscripten.builds import GLUE, program
from tests.support.guest_case import TIERS, WASM_RUN, GuestCase

LOCAL_FLAGS = 3
CHARACTERS = 6


class Terminal(GuestCase):
    def test_echo_is_off_only_while_it_runs_and_it_can_still_be_stopped(self) -> None:
        script = build(program("password.c"), GLUE)
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        before = termios.tcgetattr(terminal)
        for tier in TIERS:
            command = [str(WASM_RUN), f"--tier={tier}", "--timeout=60s", str(script)]
            with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as guest:
                assert guest.stdout is not None
                answer = guest.stdout.readline()
                during = termios.tcgetattr(terminal)
                os.write(keyboard, b"secret\n")
            self.assertEqual((answer, guest.returncode), (b"0\n", 0))
            self.assertEqual(during[LOCAL_FLAGS], before[LOCAL_FLAGS] & ~termios.ECHO)
            self.assertEqual(during[CHARACTERS], before[CHARACTERS])
            self.assertEqual(termios.tcgetattr(terminal), before)
