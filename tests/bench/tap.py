"""What a tap adds to a start and to a round trip, and how soon its calls show in an open window."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median

from tests.bench.cases import RunError, Sample

STARTS = 15
TRIPS = 3000
SHOWN_CALLS = 15
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def measure(kind, mcp_deck, load_server, env, config, limit):
    direct = [sys.executable, str(load_server)]
    tapped = [mcp_deck, "tap", "--name", "load", "--key", f"{config[1]}#/mcpServers/load", "--", *direct]
    if kind == "tap_shown":
        return _shown(tapped, env, config, limit)
    timed, rounds = (_start, STARTS) if kind == "tap_start" else (_round_trip, 3)
    return Sample(median(timed(tapped, env) - timed(direct, env) for _ in range(rounds)))


@contextmanager
def _initialized(command, env=None):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as server:
        _ask(server, 0, "initialize", HELLO)
        yield server


def _ask(server, number, method, params):
    request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    if b'"result"' not in server.stdout.readline():
        raise RunError(f"{method} got no result")


def _echo(server, number):
    _ask(server, number, "tools/call", {"name": "echo", "arguments": {"tag": f"<{number}>"}})


def _start(command, env):
    began = time.monotonic()
    with _initialized(command, env):
        return (time.monotonic() - began) * 1000


def _round_trip(command, env):
    spans = []
    with _initialized(command, env) as server:
        for number in range(1, TRIPS):
            began = time.monotonic()
            _echo(server, number)
            spans.append(time.monotonic() - began)
    return median(spans) * 1e6


def _shown(tapped, env, config, limit):
    window = [sys.executable, "-m", "tests.bench.tap", json.dumps(tapped), *config]
    try:
        done = subprocess.run(window, env=env, cwd=env["HOME"], capture_output=True, timeout=limit)
    except subprocess.TimeoutExpired:
        raise RunError(f"not finished within {limit:g} s") from None
    figures = json.loads(done.stdout or b'{"error": "the app ended early"}')
    if "error" in figures:
        raise RunError(figures["error"])
    return Sample(**figures)


def _watch(person, tapped):
    """The slowest of the calls, from its sending to the frame that has its row."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QWidget

    def showing(number):
        model = table.model()
        rows, columns = range(model.rowCount())[-4:], range(model.columnCount())
        cells = (str(model.index(row, column).data()) for row in rows for column in columns)
        return table if any(f"RESULT<{number}>" in cell for cell in cells) else None

    try:
        yield from person.launch()
        table = yield from person.until("the table", lambda: person.window.findChild(QWidget, "traffic"))
        spans = []
        with _initialized(tapped) as server:
            yield from person.rest(2)
            for number in range(1, SHOWN_CALLS + 1):
                yield from person.rest(0.2 + number * 0.013)  # out of step with the window's polling
                began = time.monotonic()
                _echo(server, number)
                end = yield from person.painted("the call", lambda number=number: showing(number))
                spans.append(end - began)
        return {"value": max(spans) * 1000}
    finally:
        QTimer.singleShot(0, person.window.close)


if __name__ == "__main__":
    from PySide6.QtWidgets import QApplication

    from manager.cli.main import main
    from tests.bench import scripts
    from tests.bench.app import AwaitQt

    scripts.Person.play = lambda person, *_: _watch(person, json.loads(sys.argv[1]))
    AwaitQt("tap_shown", 0)._wrap(QApplication)
    main(sys.argv[2:], prog_name="mcp-deck")
