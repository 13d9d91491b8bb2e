#!/usr/bin/env python3
"""console.py WEIRCTL WEIR: types into the Windows programs, on a terminal that Wine makes their console."""

import os
import pty
import re
import select
import sys
import time
from collections.abc import Sequence

WEIRCTL, WEIR = sys.argv[1:]
ESCAPES = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]")


class Session:
    def __init__(self, *arguments: str, program: Sequence[str] = (WEIRCTL,)) -> None:
        self.shown = b""
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.execvp(program[0], [*program, "--data", "console", *arguments])

    def text(self) -> str:
        return ESCAPES.sub(b" ", self.shown).decode(errors="replace")

    def read(self, deadline: float) -> bool:
        assert select.select([self.terminal], [], [], deadline - time.time())[0], self.text()
        try:
            self.shown += os.read(self.terminal, 65536)
        except OSError:
            return False
        return True

    def answer(self, prompt: str, typed: str) -> "Session":
        deadline = time.time() + 60
        while not re.search(prompt, self.text()):
            assert self.read(deadline), self.text()
        time.sleep(0.5)
        os.write(self.terminal, typed.encode())
        return self

    def end(self, status: int) -> str:
        deadline = time.time() + 60
        while self.read(deadline):
            pass
        assert os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1]) == status, self.text()
        return self.text()


def main() -> None:
    Session("compose", "worker-queue", "Grüße→Ω").end(0)
    shown = Session("peek", "worker-queue").end(0)
    assert "Grüße→Ω" in shown, shown
    print("ok  the console shows UTF-8")

    open("old.jsonl", "w").close()
    export = ("dlq", "export", "worker-queue", "old.jsonl")
    assert "Exported" in Session(*export).answer(r"y/N", "y\r").end(0)
    assert "Exported" not in Session(*export).answer(r"y/N", "\x03").end(1)
    print("ok  a question takes y, and Ctrl+C")

    assert "Duplicate" in Session("run").answer("Running", "\x03").end(0)
    print("ok  Ctrl+C stops the engine, which gives its counts")

    host = Session("sandbox", "--port", "0").answer(r"UseDevelopmentEmulator", "")
    connection = open("console/sandbox/connection").readline().strip()
    key = re.search(r"SharedAccessKey=([^;]*)", connection)[1]
    shown = Session("profile", "add", "typed").answer("onnection", connection + "\r").end(0)
    assert key[:8] not in shown and "Endpoint=" not in shown, shown
    assert "Sent" in Session("--bus", "typed", "compose", "worker-queue", "x").end(0)
    host.answer("", "\x03").end(0)
    print("ok  a connection string is typed unseen")

    # Through "start" the window gets no streams, as from any shell on Windows itself.
    window = ("wine", "start", "/wait", WEIR)
    assert "--demo" in Session("--help", program=window).end(0)
    shown = Session("--config", "Ω.toml", "--screenshot", "none.png", program=window).end(2)
    assert "Ω.toml: there is no such file" in shown, shown
    print("ok  the window shows its help, and why it cannot start, on its parent's console")


main()
