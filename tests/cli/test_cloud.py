import json
import os
import shlex
import sys
from contextlib import closing

import pytest

from tests.servers.canned import canned
from tests.servers.guarded import Guarded
from tests.sign_in import browser
from tests.support import SERVERS, run_deck, write_config


def test_a_config_as_guides_print_it_is_flagged_runs_here_and_exports_clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    npx = tmp_path / "bin" / "npx"
    npx.parent.mkdir()
    npx.write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\nexec '{sys.executable}' '{SERVERS / 'plain.py'}'\n")
    npx.chmod(0o755)
    monkeypatch.setenv("PATH", f"{npx.parent}{os.pathsep}{os.environ['PATH']}")
    with canned() as remote:
        servers = {
            "db": {"command": "npx", "args": ["-y", "db"], "env": {"DB": "${secrets.DB_CONNECTION_STRING}"}},
            "api": {"url": f"{remote.url}/mcp", "headers": {"Authorization": "Bearer ${secrets.API_TOKEN}"}},
        }
        (tmp_path / "repo.json").write_text(json.dumps({"mcpServers": servers}))
        done = run_deck("cloud", "--config", "repo.json", "--json")
        found = json.loads(done.stdout)
        assert done.returncode == 1
        assert [(each["name"], each["origin"]) for each in found["servers"][2:]] == [
            ("db", "repository"),
            ("api", "repository"),
        ]
        assert found["secrets"] == ["DB_CONNECTION_STRING", "API_TOKEN"]
        assert (
            "API_TOKEN: rename it to COPILOT_MCP_API_TOKEN"
            in run_deck("cloud", "--config", "repo.json").stdout
        )
        for words in (
            'no "type"',
            'no "tools"',
            "not a form that GitHub documents",
            "start with COPILOT_MCP_",
        ):
            assert {each["server"] for each in found["problems"] if words in each["message"]} == {"db", "api"}
        assert not remote.requests
        assert not (tmp_path / "ran").exists()

        exported = run_deck("cloud", "--config", "repo.json", "--export", "db", "api", "--tool", "db/getenv")
        (tmp_path / "new.json").write_text(exported.stdout)
        after = json.loads(run_deck("cloud", "--config", "new.json", "--json").stdout)
        assert [each["tools"] for each in after["servers"][2:]] == [["getenv"], ["*"]]
        assert after["secrets"] == ["COPILOT_MCP_DB_CONNECTION_STRING", "COPILOT_MCP_API_TOKEN"]
        assert ["private address" in each["message"] for each in after["problems"]] == [True]

        assert run_deck("tools", "db", "--config", "repo.json").returncode == 2
        for file, prefix in (("repo.json", ""), ("new.json", "COPILOT_MCP_")):
            given = ("--config", file, "--input", f"{prefix}DB_CONNECTION_STRING=db-{file}")
            assert f"db-{file}" in run_deck("call", "db", "getenv", "name=DB", *given).stdout
            given = ("--config", file, "--input", f"{prefix}API_TOKEN=token-{file}")
            assert run_deck("call", "api", "echo", *given).returncode == 0
            assert remote.requests[-1][2]["Authorization"] == f"Bearer token-{file}"

    ran = json.loads(run_deck("cloud", "--config", "repo.json", "--json").stdout)
    assert ran["servers"][3]["known_tools"] == ["echo"]


def test_a_server_that_wanted_a_sign_in_here_is_flagged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BROWSER", f"{shlex.join([sys.executable, browser.__file__])} %s")

    def is_flagged():
        found = json.loads(run_deck("cloud", "--config", "repo.json", "--json").stdout)
        return any("OAuth" in each["message"] for each in found["problems"])

    with closing(Guarded()) as guarded, canned() as public:
        for url, signs_in, status, flagged in (
            (guarded.url, False, 3, True),
            (public.url, False, 0, False),
            (guarded.url, True, 0, True),
        ):
            entry = {"type": "http", "url": url, "tools": ["*"]}
            (tmp_path / "repo.json").write_text(json.dumps({"mcpServers": {"s": entry}}))
            if signs_in:
                monkeypatch.setenv("MCP_DECK_LOGIN", "1")
            assert run_deck("tools", "s", "--config", "repo.json").returncode == status
            assert is_flagged() == flagged


def test_an_exported_agent_is_clean(tmp_path):
    write_config(
        tmp_path / ".vscode/mcp.json", s={"command": "npx", "args": ["--token", "canary-0123456789"]}
    )
    made = run_deck("cloud", "--export", "s", "--as-agent", "Helper", "--tool", "s/get", cwd=tmp_path)
    assert ".github/agents/helper.agent.md" in made.stderr
    assert "canary" not in made.stdout + made.stderr
    (tmp_path / ".github/agents").mkdir(parents=True)
    (tmp_path / ".github/agents/helper.agent.md").write_text(made.stdout)
    done = run_deck("cloud", tmp_path, "--agent", "helper")
    assert done.returncode == 0
    assert ["s", "agent", "get"] in [line.split() for line in done.stdout.splitlines()]
    assert "COPILOT_MCP_S_TOKEN" in done.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--config", "absent.json"), "absent.json:1: cannot read"),
        (("--config", "broken.json"), "broken.json:2:"),
        (("--agent", "nobody"), '"nobody"'),
        (("absent",), "not a folder"),
        (("--tool", "a/b"), "go with --export"),
        (("--export", "calculator", "--tool", "other/add"), "not SERVER/TOOL"),
    ],
)
def test_bad_input_is_named(tmp_path, words, cause):
    (tmp_path / "broken.json").write_text('{"mcpServers":\n{"a": ]')
    done = run_deck("cloud", *words, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_secret_inside_the_command_is_not_exported(tmp_path):
    write_config(tmp_path / ".vscode/mcp.json", s={"command": "npx db --token canary-0123456789"})
    made = run_deck("cloud", "--export", "s", cwd=tmp_path)
    assert json.loads(made.stdout)["mcpServers"]["s"]["command"] == "npx db --token ${COPILOT_MCP_S_TOKEN}"
    assert "canary" not in made.stderr
