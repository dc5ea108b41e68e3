"""A server that starts the relatives named in its arguments. Each prints `NAME PID` when it is ready.

It exits the instant its stdin closes. A line of input names one more relative, or is `crash`.
"""

import os
import signal
import sys
import time


def say(name):
    os.write(1, f"{name} {os.getpid()}\n".encode())


def start(kind):
    ready, announce = os.pipe()
    if child := os.fork():
        os.close(announce)
        os.read(ready, 1)
        if kind in ("orphan", "browser"):
            os.waitpid(child, 0)
        return
    if kind == "group":
        os.setpgid(0, 0)
    if kind in ("session", "quiet", "browser"):
        os.setsid()
    if kind in ("orphan", "browser") and os.fork():
        os._exit(0)
    if kind == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    say(kind)
    if kind == "quiet":
        os.closerange(0, 3)
    os.close(announce)
    time.sleep(120)
    os._exit(0)


for kind in sys.argv[1:]:
    start(kind)
say("server")
for line in sys.stdin:
    for word in line.split():
        if word == "crash":
            os._exit(7)
        start(word)
os._exit(0)
