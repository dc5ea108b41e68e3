"""Failures that the real package tools produce."""

import json

import pytest

from tests.support import run_deck, write_config

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

OLD_SERVER = ["python", "-c", "from mcp.server.fastmcp import FastMCP; FastMCP('old').run()"]


@pytest.fixture
def doctor(tmp_path):
    def run(command, *args):
        config = write_config(tmp_path / "mcp.json", demo={"command": command, "args": args})
        return json.loads(run_deck("doctor", "demo", "--json", "--config", config, cwd=tmp_path).stdout)

    return run


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        (["uvx", "mcp-server-time==0.0.99"], "unknown-package"),
        (["npx", "-y", "@modelcontextprotocol/server-memory@99.0.0"], "unknown-package"),
        (["npx", "-y", "@modelcontextprotocol/server-brave-search"], "missing-variable"),
    ],
)
def test_the_cause_is_named(doctor, words, kind):
    assert doctor(*words)["diagnosis"]["kind"] == kind


@pytest.mark.parametrize(("package", "kind"), [("mcp==1.9.4", "pydantic-too-new"), ("mcp", "mcp-1-under-2")])
def test_the_offered_fix_makes_the_server_start(doctor, package, kind):
    start = ["run", "--isolated", "--no-project", "--with", package]
    diagnosis = doctor("uv", *start, *OLD_SERVER)["diagnosis"]
    assert diagnosis["kind"] == kind
    assert doctor("uv", *start, *json.loads(f"[{diagnosis['command']}]"), *OLD_SERVER)["started"]
