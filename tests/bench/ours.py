"""One run of a case on MCP Deck, in a fresh process with a home folder of its own."""

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psutil

from tests.bench import large_store, over_http, tap
from tests.bench.cases import FLOODS, STORED, TAPPED, RunError, Sample

CHECKOUT = Path(__file__).parents[2]
MCP_DECK = str(Path(sys.executable).with_name("mcp-deck"))
INHERITED = ("PATH", "LANG", "DISPLAY")
CPU_SECONDS = 10
QUIT_SECONDS = 15


def measure(case, load_server, limit):
    with (
        tempfile.TemporaryDirectory(prefix="mcp-deck-bench-") as home,
        over_http.served(load_server) if case.over_http else nullcontext() as url,
    ):
        run = Run(case, load_server, Path(home), limit, url)
        if case.kind in TAPPED:
            return tap.measure(case.kind, MCP_DECK, load_server, run._env, run._config, limit)
        return (
            run.time_command()
            if case.kind in ("cli", "list", "traffic", "check", "help")
            else run.time_window()
        )


class Run:
    def __init__(self, case, load_server, home, limit, url):
        self._case, self._home, self._limit = case, home, limit
        self._env = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "HOME": str(home),
            "TMPDIR": str(home),
            "XAUTHORITY": os.environ.get("XAUTHORITY", str(Path.home() / ".Xauthority")),
            "QT_QPA_PLATFORM": "xcb",  # the driver reads pixels back, which Wayland does not allow
            "PYTHONPATH": str(CHECKOUT),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        tools = case.n if case.kind == "connect" else 0
        entry = {"command": sys.executable, "args": [str(load_server), "--tools", str(tools)]}
        if url:
            entry = {"type": "http", "url": url}
        others = [f"load{number}" for number in range(1, case.n)] if case.kind == "idle_cpu" else []
        config = home / "servers.json"
        config.write_text(json.dumps({"mcpServers": dict.fromkeys(["load", *others], entry)}))
        self._config = ["--config", str(config)]

    def time_command(self):
        call = ["call", *self._config, "load", "echo", "tag=cli"]
        arguments, expected = {
            "cli": (call, b"RESULTcli"),
            "list": (["list", *self._config], b"load"),
            "traffic": (["traffic"], b"RESULTcli"),
            "check": (["check", *self._config], b""),
            "help": (["--help"], b"Usage"),
        }[self._case.kind]
        if self._case.kind == "traffic":
            self._command(*call)
        start = time.monotonic()
        output = self._command(*arguments)
        elapsed = time.monotonic() - start
        if expected not in output:
            raise RunError(f"the output lacks {expected.decode()}")
        return Sample(elapsed * 1000)

    def time_window(self):
        kind = self._case.kind
        if kind in STORED:
            self._env["MCP_DECK_HOME"] = str(self._home / "deck")
            large_store.place(self._case.n, self._home / "deck")
        start = time.monotonic()
        with self._driven_window() as (app, figures):
            if kind in ("launch", "store_launch"):
                figures["value"] = (figures.pop("painted_at") - start) * 1000
            elif kind == "idle":
                figures["value"] = _total(app, lambda process: process.memory_full_info().pss) / 2**20
            elif kind == "store_memory":
                figures["value"] = _peak_bytes(app) / 2**20
            elif kind == "idle_cpu":
                figures["value"] = _cpu_percent(app)
        if kind in FLOODS:
            records = map(json.loads, self._command("traffic", "--json").splitlines())
            figures["kept"] = sum(record["method"] == FLOODS[kind] for record in records)
        return Sample(**figures)

    def _command(self, *arguments):
        try:
            done = subprocess.run(
                [MCP_DECK, *arguments],
                cwd=self._home,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self._limit,
            )
        except subprocess.TimeoutExpired:
            raise RunError(f"{arguments[0]} not finished within {self._limit:g} s") from None
        if done.returncode:
            raise RunError(f"{arguments[0]} ended with {done.returncode}: {_last_line(done.stderr)}")
        return done.stdout

    @contextmanager
    def _driven_window(self):
        """Gives the app, still open, and the figures of its script."""
        case, log = self._case, self._home / "stderr"
        with log.open("wb") as stderr:
            app = psutil.Popen(
                [sys.executable, "-m", "tests.bench.app", case.kind, str(case.n), *self._config],
                cwd=self._home,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        try:
            if not select.select([app.stdout], [], [], self._limit)[0]:
                raise RunError(f"not finished within {self._limit:g} s: {_last_line(log.read_bytes())}")
            if not (line := app.stdout.readline()):
                raise RunError(f"the app ended early: {_last_line(log.read_bytes())}")
            figures = json.loads(line)
            if "error" in figures:
                raise RunError(figures["error"])
            yield app, figures
        finally:
            status = _quit(app)
        if status:
            raise RunError(f"the app did not quit cleanly (status {status}): {_last_line(log.read_bytes())}")


def _quit(app):
    with app:
        app.terminate()
        try:
            return app.wait(QUIT_SECONDS)
        except psutil.TimeoutExpired:
            app.kill()
            return app.wait()


def _total(app, amount):
    """The sum over the app and all its descendants."""
    total = 0
    for process in (app, *app.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += amount(process)
    return total


def _peak_bytes(app):
    status = Path(f"/proc/{app.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def _cpu_percent(app):
    def used():
        return _total(app, lambda process: sum(process.cpu_times()[:4]))  # ended children count too

    before = used()
    time.sleep(CPU_SECONDS)
    return (used() - before) / CPU_SECONDS * 100


def _last_line(output):
    return output.decode(errors="replace").strip().rpartition("\n")[2]
