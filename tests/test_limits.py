"""Input past each stated limit is refused by name, under a cap on memory and on processor time."""

import asyncio
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton, QTabBar

from manager.base.limits import MAX_CONFIG_BYTES, MAX_MESSAGE_BYTES
from manager.ui.server_page import TABS
from manager.workspace.call import Answered
from tests.support import SERVERS, plain_server, run_deck, until, write_config

MOST_MEMORY = 1_000_000_000
MOST_CPU_SECONDS = 15
DEPTHS = [201, 450, 900, 5000]


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def excessive(*args):
    return {
        "command": sys.executable,
        "args": [str(SERVERS.parent / "soak" / "excessive.py"), *map(str, args)],
    }


@pytest.fixture
def capped(tmp_path):
    """Runs a command on the given entry, named `it`. The caps hold for its server too."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    def run(*args, entry=None, **options):
        config = ["--config", write_config(tmp_path / "mcp.json", it=entry)] if entry else []
        done = run_deck(*args, *config, preexec_fn=cap, **options)
        assert "Traceback" not in done.stderr and "recursion" not in done.stderr.lower(), done.stderr[-3000:]
        assert done.returncode in (0, 1, 2, 3)
        return done

    return run


@pytest.mark.parametrize("size", [MAX_MESSAGE_BYTES, 6 * MAX_MESSAGE_BYTES])
def test_a_message_past_the_limit(capped, size):
    done = capped("call", "it", "large", f"size={size}", entry=excessive(1))
    assert (done.returncode, "over the limit of 256 MB" in done.stderr) == (3, True), done.stderr
    assert "refused a line on stdout over 256 MB" in capped("traffic").stdout


@pytest.mark.parametrize("size", [MAX_CONFIG_BYTES + 1, 100 * MAX_CONFIG_BYTES])
def test_a_config_past_the_limit(capped, tmp_path, size):
    with (tmp_path / "large.json").open("wb") as file:
        file.truncate(size)
    done = capped("list", "--config", tmp_path / "large.json")
    assert (done.returncode, "large.json" in done.stderr, "64 MB" in done.stderr) == (2, True, True)


@pytest.mark.parametrize("depth", [201, 1_000_000])
@pytest.mark.parametrize(
    ("name", "start"), [("a.json", '{"x":%s}'), ("a.toml", "x=%s"), ("a.md", "---\nx: %s\n---")]
)
def test_a_config_nested_too_deeply(capped, tmp_path, name, start, depth):
    (tmp_path / name).write_text(start % ("[" * depth + "]" * depth))
    done = capped("list", "--config", tmp_path / name)
    assert (done.returncode, name in done.stderr, "200 levels" in done.stderr) == (2, True, True), done.stderr


@pytest.mark.parametrize("depth", [201, 1_000_000])
def test_arguments_nested_too_deeply(capped, depth):
    done = capped("call", "it", "echo", "--args", "-", entry=plain_server(), input=nested(depth))
    assert (done.returncode, "200 levels" in done.stderr) == (2, True), done.stderr


def test_arguments_at_the_limit_are_sent(capped):
    done = capped("call", "it", "anything", "--args", nested(199), entry=excessive(1))
    assert done.returncode == 0, done.stderr


def test_a_cursor_that_repeats(capped):
    done = capped("tools", "it", entry=plain_server("--endless-pages"))
    assert (done.returncode != 0, "cursor" in done.stderr) == (True, True), done.stderr
    assert capped("call", "it", "echo", entry=plain_server("--endless-pages")).returncode == 0


@pytest.mark.parametrize("depth", DEPTHS)
def test_commands_show_or_refuse_a_deep_message(capped, depth):
    entry = excessive(depth)
    for args in (["call", "it", "deep"], ["call", "it", "deep", "--json"], ["call", "it", "refuse"]):
        done = capped(*args, entry=entry)
        said = "".join((done.stdout + done.stderr).split())
        assert nested(depth) in said or "200levels" in said, said[:300]
    for args in (["traffic"], ["traffic", "--json"], ["traffic", "--filter", "deep"]):
        done = capped(*args)
        assert (done.returncode, "deep" in done.stdout) == (0, True)


@pytest.mark.parametrize("depth", DEPTHS)
def test_commands_show_or_refuse_a_deep_schema(capped, depth):
    entry = excessive(1, depth)
    for args in (["tools", "it"], ["tools", "it", "--json"], ["doctor", "it"]):
        done = capped(*args, entry=entry)
        assert "deep" in done.stdout or "200 levels" in done.stdout + done.stderr, done
    done = capped("call", "it", "deep", "a={}", entry=entry)
    assert done.returncode == 0 or "200 levels" in done.stderr, done.stderr


async def test_the_server_runs_on_after_a_deep_or_large_answer(open_workspace):
    server = (await open_workspace(it=excessive(5000))).find("it")
    await server.start()
    assert "200 levels" in (await server.call_tool("deep", {}).wait()).message
    assert isinstance(await server.call_tool("anything", {}).wait(), Answered)
    assert "256 MB" in (await server.call_tool("large", {"size": MAX_MESSAGE_BYTES}).wait()).reason
    await server.start()
    assert isinstance(await server.call_tool("anything", {}).wait(), Answered)


@pytest.mark.parametrize("depth", DEPTHS)
async def test_the_window_shows_or_refuses_what_is_deep(open_deck, depth):
    """`open_deck` fails on any exception that reaches the loop, and pytest-qt on any in a slot."""
    deck = await open_deck(it=excessive(depth, min(depth, 900)))
    await deck.start("it")
    for tool in ("deep", "refuse"):
        deck.select("tools", tool)
        deck.window.grab()
        call = deck.server("it").call_tool(tool, {})
        await call.wait()
        deck.select("tools", "anything")
        deck.select("tools", tool)
        assert await deck.result()
        for bar in deck.widget("result").findChildren(QTabBar):
            for tab in range(bar.count()):
                bar.setCurrentIndex(tab)
        for choice in deck.widget("result").findChildren(QAbstractButton):
            if choice.isCheckable() and choice.isVisible():
                choice.click()
                deck.window.grab()
    assert "done" in await deck.call("anything")
    await deck.sees_traffic("done")
    table = deck.widget("traffic")
    for row in range(table.model().rowCount()):
        table.setCurrentIndex(table.model().index(row, 0))
        await asyncio.sleep(0.02)
        deck.window.grab()
    await until(lambda: deck.server("it").offerings.memory.comparison)
    for tab in range(len(TABS)):
        deck.window.page.open_tab(tab)
        deck.window.grab()
