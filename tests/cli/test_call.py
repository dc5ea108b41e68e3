import json
import signal
import subprocess

import pytest

from tests.support import MCP_DECK, is_gone, plain_server, recorded, run_deck, until, write_config


@pytest.fixture
def config(tmp_path):
    return write_config(
        tmp_path / "mcp.json",
        demo=plain_server("--page-size", 3),
        slow=plain_server("--wait-for", tmp_path / "never"),
        missing={"command": "no-such-program-anywhere"},
    )


def sent(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["params"]["arguments"]


def test_the_calculator_works_with_no_config(tmp_path):
    done = run_deck("call", "calculator", "add", "a=2", "b=3", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "5\n", "")


def test_tools_lists_every_page_as_sent(config):
    tools = json.loads(run_deck("tools", "demo", "--config", config, "--json").stdout)
    assert tools[-1] == {
        "name": "grow",
        "description": None,
        "inputSchema": {"type": "object", "properties": {}},
    }
    readable = run_deck("tools", "demo", "--config", config).stdout.splitlines()
    assert [line.split()[0] for line in readable] == [tool["name"] for tool in tools]


def test_values_take_their_types_from_the_schema_and_override_args(config):
    given = ["text=0123", "count=9007199254740993", "flag=false", "--args", '{"text": "x", "more": null}']
    done = run_deck("call", "demo", "echo", *given, "--config", config)
    assert sent(done) == {"text": "0123", "more": None, "count": 9007199254740993, "flag": False}


def test_args_come_from_a_file_or_stdin(config, tmp_path):
    (tmp_path / "args.json").write_text('{"text": "file"}')
    base = ["call", "demo", "echo", "--config", config, "--args"]
    assert sent(run_deck(*base, f"@{tmp_path / 'args.json'}")) == {"text": "file"}
    assert sent(run_deck(*base, "-", input='{"text": "stdin"}')) == {"text": "stdin"}


def test_a_tool_error_exits_1_and_still_prints_the_result(config):
    done = run_deck("call", "demo", "fail", "--config", config, "--json")
    assert (done.returncode, json.loads(done.stdout)["isError"]) == (1, True)


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["demo", "refuse"], 1, ["-32602", "not today", "closed"]),
        (["demo", "ecko"], 1, ["Did you mean echo?"]),
        (["demo", "echo", "count=many"], 2, ["count"]),
        (["demo", "echo", "--args", "{"], 2, ["JSON"]),
        (["demo", "echo", "--args", "@nowhere.json"], 2, ["nowhere.json"]),
        (["dmeo", "echo"], 2, ["Did you mean demo?"]),
        (["127.0.0.1:3000/mcp", "echo"], 2, ["start it with http://"]),
        (["missing", "echo"], 3, ["no-such-program-anywhere"]),
        (["demo", "crash", "message=disk full"], 3, ["code 7", "disk full"]),
        (["demo", "hang", "--timeout", "4"], 3, ["within 4 s"]),
        (["slow", "echo", "--timeout", "2"], 3, ["did not start", "Downloading packages"]),
        (["demo", "echo", "--protocol", "stateless"], 3, ["server/discover"]),
    ],
)
def test_failures_have_their_exit_status_and_say_why(config, args, status, words):
    done = run_deck("call", *args, "--config", config)
    assert (done.returncode, done.stdout) == (status, "")
    assert all(word in done.stderr for word in words) and "Traceback" not in done.stderr, done.stderr


def test_a_project_server_is_refused_until_it_is_trusted(tmp_path):
    write_config(tmp_path / ".vscode" / "mcp.json", demo=plain_server())
    refused = run_deck("tools", "demo", cwd=tmp_path)
    assert refused.returncode == 2 and "mcp-deck trust" in refused.stderr
    assert recorded() == []
    assert run_deck("tools", "demo", "--trust", cwd=tmp_path).returncode == 0
    assert run_deck("tools", "demo", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_cancels_the_call_and_ends_the_server(config, number):
    with subprocess.Popen([*MCP_DECK, "call", "demo", "hang", "--config", config]) as command:
        await until(lambda: "notifications/progress" in [r["method"] for r in recorded()])
        command.send_signal(number)
        assert command.wait(30) == 128 + number
    records = recorded()
    assert "notifications/cancelled" in [r["method"] for r in records]
    assert is_gone(int(records[0]["text"].split()[-1]))
