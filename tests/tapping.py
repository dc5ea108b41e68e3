"""Running real taps."""

import json
import subprocess
import sys
import time

from tests.support import MCP_DECK

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
ECHO = "import os\nwhile data := os.read(0, 65536): os.write(1, data)"


def python(code, *args):
    return [sys.executable, "-I", "-S", "-c", code, *map(str, args)]


def tapped(command, *options, name="tapped"):
    return [*MCP_DECK, "tap", "--name", name, *map(str, options), "--", *map(str, command)]


def run(command, data=b"", **options):
    return subprocess.run(command, input=data, capture_output=True, timeout=150, **options)


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def exchange(process, data):
    process.stdin.write(data)
    process.stdin.flush()
    return process.stdout.readline()


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def finished_traffic(*args, runs=1):
    """The records, once that many runs have ended."""

    def when_ended():
        records = [
            json.loads(row) for row in run([*MCP_DECK, "traffic", "--json", *args]).stdout.splitlines()
        ]
        ends = sum(each["kind"] == "event" and each["method"] in ("exited", "failed") for each in records)
        return records if ends >= runs else None

    return eventually(when_ended)
