import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import MCP_DECK, plain_server, recorded, run_deck, write_config


@pytest.fixture
def run(tmp_path):
    write_config(
        tmp_path / ".vscode" / "mcp.json",
        demo=plain_server(),
        other=plain_server(),
        missing={"command": "no-such-program-anywhere"},
    )

    def run_with(calls, *args):
        (tmp_path / ".mcp-deck").mkdir(exist_ok=True)
        entries = [
            {"name": f"n{n}", "server": "demo", "tool": "echo", **call} for n, call in enumerate(calls)
        ]
        (tmp_path / ".mcp-deck" / "calls.json").write_text(json.dumps({"version": 1, "calls": entries}))
        return run_deck("test", *args, cwd=tmp_path)

    return run_with


def statuses(done):
    return done.returncode, [each["status"] for each in json.loads(done.stdout)]


def test_each_server_starts_once_and_names_choose(run):
    calls = [{}, {"server": "other"}, {"tool": "fail", "expect": {"error": True}}, {"tool": "fail"}]
    done = run(calls, "--trust", "n0", "n1", "n2")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "3 passed")
    assert [each["method"] for each in recorded() if each["kind"] == "request"].count("initialize") == 2


def test_a_failure_shows_the_difference_and_the_report_is_valid_xml(run, tmp_path):
    result = json.dumps({"content": [{"type": "text", "text": "a\0\x1b]<&\uffff\ud83d"}]})
    call = {"name": "x\x01", "tool": "verbatim", "arguments": {"result": result}}
    done = run(
        [call | {"expect": {"subset": {"content": [{"text": "b"}]}}}, {}], "--trust", "--junit", "o/r.xml"
    )
    assert done.returncode == 1
    assert 'expected "b"' in done.stdout
    report = ElementTree.parse(tmp_path / "o" / "r.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("2", "1")
    assert "/content/0/text" in report.find(".//failure").text


def test_a_dead_server_does_not_stop_the_others(run):
    done = run([{"server": "missing"}, {"tool": "crash"}, {}, {"server": "other"}], "--trust", "--json")
    assert statuses(done) == (3, ["error", "error", "error", "passed"])


def test_the_time_limit_still_gives_a_report(run):
    assert statuses(run([{"tool": "hang"}, {}], "--trust", "--json", "--timeout", 3)) == (3, ["error"] * 2)


@pytest.mark.parametrize(
    ("calls", "args", "cause"),
    [
        ([], [], "Nothing to test"),
        ([{}], ["nope"], 'is named "nope"'),
        ([{}], [], "not trusted"),
        ([{}, {"server": "nope"}], ["--trust"], "calls.json:1: No server is named"),
    ],
)
def test_bad_usage_calls_nothing(run, calls, args, cause):
    done = run(calls, *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_file_reads_the_environment_only_with_leave(run, monkeypatch):
    monkeypatch.setenv("PLAIN", "hunter2hunter2")
    calls = [{"arguments": {"text": "${secrets.PLAIN}"}, "expect": {"contains": "hunter2hunter2"}}]
    config = ("--config", ".vscode/mcp.json")
    assert "needs the secret PLAIN" in run(calls, *config).stderr
    done = run(calls, "--trust")
    assert (done.returncode, done.stderr) == (0, "The saved calls read from the environment: PLAIN\n")
    done = run(calls, *config, "--input", "PLAIN=swordfish99")
    assert done.returncode == 1
    for secret in ("hunter2", "swordfish"):
        assert secret not in str(recorded())
    assert "swordfish" not in done.stdout


def test_a_file_calls_the_persons_own_server_only_with_leave(run, home):
    (home / ".cursor").mkdir()
    own = {"mine": plain_server(), "demo": {"command": "no-such-program-anywhere"}}
    (home / ".cursor" / "mcp.json").write_text(json.dumps({"mcpServers": own}))
    done = run([{}, {"server": "mine"}], "--trust")
    assert (done.returncode, recorded()) == (2, [])
    assert "--allow" in done.stderr
    assert run([{}, {"server": "mine"}], "--trust", "--allow", "mine").returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupted_run_still_writes_its_report(run, tmp_path):
    run([{}, {"tool": "hang"}, {}], "--help")
    command = [*MCP_DECK, "test", "--trust", "--junit", "r.xml"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("pass")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    report = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (report.get("tests"), report.get("errors")) == ("3", "2")
