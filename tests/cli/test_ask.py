import json
import os
import subprocess
import sys

import pytest

from tests.servers.chat_model import ChatModel, calls, cut_short, fails, refuses, says
from tests.support import MCP_DECK, plain_server, recorded, run_deck, write_config


def ask(model, *args):
    return "ask", "Please calculate 2+3.", "--base-url", model.url, "--model", "scripted", *args


def run(*args):
    return run_deck(*args, stdin=subprocess.DEVNULL)


def called():
    return [
        json.loads(row["text"])["params"] for row in recorded("--filter", "method:tools/call kind:request")
    ]


@pytest.fixture
def config(tmp_path):
    return "--config", str(write_config(tmp_path / "mcp.json", one=plain_server(), two=plain_server()))


def test_two_plus_three():
    with ChatModel() as model:
        done = run(*ask(model, "--server", "calculator", "--allow", "calculator/add"))
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "The result is 5.\n",
        "calculator/add done: 5\n",
    )


def test_without_a_terminal_only_allowed_calls_run(config):
    script = calls(("one_echo", {}), ("two_echo", {}), ("crash", {})), says("Done.")
    offered = "--tool", "one/echo", "--tool", "two/echo", "--allow", "two/echo", "--allow", "one/crash"
    with ChatModel(*script) as model:
        done = run(*ask(model, *config, *offered, "--json"))
    report = json.loads(done.stdout)
    assert [row["state"] for row in report["entries"][1:4]] == ["skipped", "done", "failed"]
    assert (report["answer"], report["usage"]) == ("Done.", {"input": 200, "output": 20})
    assert "--allow one/echo" in done.stderr
    assert len(called()) == 1


@pytest.mark.parametrize(
    ("turn", "status", "words"),
    [(fails(429), 3, "429"), (cut_short(), 3, "cut short"), (refuses(), 1, "refused")],
)
def test_no_answer(turn, status, words):
    with ChatModel(turn) as model:
        done = run(*ask(model))
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr


def test_the_answer_cannot_steer_the_terminal(monkeypatch):
    monkeypatch.setenv("MCP_DECK_API_KEY", "a-key-for-this-run")
    with ChatModel(says("a\x1b]0;title\x07b"), api_key="a-key-for-this-run") as model:
        assert run(*ask(model)).stdout == "a\\x1b]0;title\\x07b\n"


@pytest.mark.parametrize(("tool", "words"), [("one/nope", "no tool"), ("echo", "SERVER/TOOL"), ("x/y", "x")])
def test_a_wrong_tool_sends_nothing(config, tool, words):
    with ChatModel() as model:
        done = run(*ask(model, *config, "--tool", tool))
    assert (done.returncode, model.headers) == (2, [])
    assert words in done.stderr


def test_no_model():
    done = run("ask", "Hello")
    assert done.returncode == 2
    assert "--base-url" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_approves(config):
    dialogue = [("Run it?", "n"), ("Run it?", "e"), ("JSON:", '{"count": 22}'), ("Run it?", "a")]
    ours, theirs = os.openpty()
    with ChatModel(calls(*[("echo", {"count": number}) for number in (1, 2, 3)]), says("Done.")) as model:
        command = [*MCP_DECK, *ask(model, *config, "--server", "one", "--timeout", "60")]
        with subprocess.Popen(
            command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, text=True
        ) as deck:
            os.close(theirs)
            for prompt, answer in dialogue:
                screen = ""
                while prompt not in screen:
                    screen += os.read(ours, 4096).decode()
                os.write(ours, f"{answer}\n".encode())
            assert deck.communicate(timeout=60)[0] == "Done.\n"
    os.close(ours)
    assert [params["arguments"] for params in called()] == [{"count": 22}, {"count": 3}]
