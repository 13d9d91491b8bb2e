#!/usr/bin/env python3
"""outside_wine.py PROGRAM ARGUMENT...

Run by Windows's Python under Wine, it stands for a program of Linux's: it has that program's
output and exit status, and the program ends with it. Wine can start such a program, but cannot
wait for it. So it starts this file again, in Linux's Python, and the two talk over loopback.
"""

import contextlib
import ctypes
import json
import os
import socket
import subprocess
import sys
import threading
from typing import BinaryIO


def on_linux(path: str) -> str:
    return path[2:].replace("\\", "/") if path[:3].upper() in ("Z:/", "Z:\\") else path


def stand_in(command: list[str]) -> int:
    system = ctypes.windll.kernel32
    stop_event = system.CreateEventW(None, False, False, f"Global\\Weir.Stop.{os.getpid()}")
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(60)
    order = [listener.getsockname()[1], on_linux(os.getcwd()), [on_linux(word) for word in command]]
    line = subprocess.list2cmdline([os.path.abspath(__file__), "--linux", json.dumps(order)])
    system.WinExec(line.encode(), 0)  # subprocess would want a handle.
    link = listener.accept()[0]

    def pass_on_stop() -> None:
        system.WaitForSingleObject(stop_event, -1)
        link.send(b"T")

    def end_with_test() -> None:
        may_wait = 0x100000
        system.WaitForSingleObject(system.OpenProcess(may_wait, False, os.getppid()), -1)
        os._exit(1)

    for watch in (pass_on_stop, end_with_test):
        threading.Thread(target=watch, daemon=True).start()
    for line in link.makefile("rb"):
        kind, content = json.loads(line)
        if kind == "exit":
            return content
        stream = getattr(sys, kind).buffer
        stream.write(bytes.fromhex(content))
        stream.flush()
    return 1


def run(port: int, folder: str, command: list[str]) -> None:
    link = socket.create_connection(("127.0.0.1", port))
    child = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                             stderr=subprocess.PIPE)
    turn = threading.Lock()

    def tell(kind: str, content: str | int) -> None:
        with turn, contextlib.suppress(ConnectionError):  # Its stand-in may have been killed.
            link.sendall(json.dumps([kind, content]).encode() + b"\n")

    def copy(kind: str, stream: BinaryIO) -> None:
        while piece := os.read(stream.fileno(), 65536):
            tell(kind, piece.hex())

    def obey() -> None:
        try:
            while link.recv(1):
                child.terminate()
        finally:
            child.kill()

    copies = [threading.Thread(target=copy, args=(kind, getattr(child, kind)), daemon=True)
              for kind in ("stdout", "stderr")]
    for thread in (*copies, threading.Thread(target=obey, daemon=True)):
        thread.start()
    status = child.wait()
    for thread in copies:
        thread.join(5)
    tell("exit", status)


if sys.argv[1] == "--linux":
    run(*json.loads(sys.argv[2]))
else:
    sys.exit(stand_in(sys.argv[1:]))
