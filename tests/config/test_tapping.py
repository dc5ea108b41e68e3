import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.cli import watch as watch_command
from manager.config import tap_program, tapping, trust
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.model import Source
from manager.config.reader import read_file
from manager.config.resolve import resolve
from manager.config.tap_program import is_temporary
from tests.support import run_deck, write_config

SECRET = "hunter2-Zq81xkLm"
FILES = {
    "comments.json": '// mine\r\n{"servers": {"a": {\r\n\t"command" : "n\\u006fde", /* why */\r\n'
    f'\t"env": {{"API_KEY": "{SECRET}"}},\r\n\t"args": [ "--token","{SECRET}" , 80, ],\r\n}}}}}}\r\n',
    "no-args.json": '{"mcpServers":{"a":{"command":"./s"},"b":{"command":"./s"}}}',
    "empty.json": '{"mcpServers": {"a": {"args": [ ], "command": "./s"}}}',
    "list.json": '{"mcp": {"a": {"type": "local", "command": ["npx",  "-y"], "args": ["--name", "x"]}}}',
    "nested.json": '{"context_servers": {"a": {"command": {"path": "s", "args": null}}}}',
    "config.toml": f"[mcp_servers.a]\ncommand = 'npx'  # why\nargs = [\n  '--token',\n  '{SECRET}',\n]\n",
    "agent.md": "---\nmcp-servers:\n  a:\n    command: npx\n    args:\n      - -y  # why\n---\nHello\n",
}


@pytest.fixture(autouse=True)
def installed_for_good(monkeypatch):
    monkeypatch.setattr(tap_program, "is_temporary", lambda path: False)


def read(path, name="a", client="vscode"):
    source = Source("test", "Test", path=path, folder=path.parent, client=client)
    return next(server for server in read_file(source).servers if server.name == name)


def watched(path, name="a", client="vscode"):
    tapping.watch(read(path, name, client)).apply()
    return read(path, name, client)


def options(server, flag):
    words = server.tap.words
    return [words[at + 1] for at, word in enumerate(words) if word == flag]


@pytest.mark.parametrize("name", FILES)
def test_stopping_restores_the_bytes_after_other_edits_and_keeps_no_secret(tmp_path, home, name):
    path = tmp_path / name
    path.write_bytes(FILES[name].encode())
    before = read(path)
    server = watched(path)
    assert server.tap.key == server.key and server.same_launch(before)
    assert SECRET[:5] not in (home / "deck/watched.json").read_text()

    def edited(data):
        if name.endswith(".md"):
            return data.replace(b"---\n", b"---\n# --name\n", 1)
        return (b"# --name\n" if name.endswith(".toml") else b"/* --name */") + data

    path.write_bytes(edited(path.read_bytes()))
    tapping.stop_watching(read(path)).apply()
    assert path.read_bytes() == edited(FILES[name].encode())


@settings(max_examples=40)
@given(
    words=st.lists(st.sampled_from(["--", "tap", "--name", "mcp-deck"]) | st.text(max_size=6), max_size=5),
    indent=st.sampled_from([None, 2, "\t"]),
    escaped=st.booleans(),
)
def test_any_arguments_come_back(tmp_path, words, indent, escaped):
    path = tmp_path / "mcp.json"
    data = json.dumps(
        {"servers": {"a": {"command": "sé", "args": words}}}, indent=indent, ensure_ascii=escaped
    )
    path.write_bytes(data.encode())
    server = watched(path)
    assert (server.command, server.args) == ("sé", tuple(words))
    tapping.stop_watching(server).apply()
    assert path.read_bytes() == data.encode()


@pytest.mark.parametrize("mishap", ["edited", "lost", "damaged"])
def test_without_a_way_back_the_values_are_unwrapped(tmp_path, home, mishap):
    path = write_config(tmp_path / "mcp.json", a={"command": "node", "args": ["s.js"]})
    watched(path)
    if mishap == "edited":
        path.write_text(path.read_text().replace('"node"', '"bun"'))
    elif mishap == "lost":
        (home / "deck/watched.json").unlink()
    else:
        (home / "deck/watched.json").write_text("{")
    tapping.stop_watching(read(path)).apply()
    command = "bun" if mishap == "edited" else "node"
    assert json.loads(path.read_text())["servers"]["a"] == {"command": command, "args": ["s.js"]}


def test_the_tap_is_told_where_the_secrets_are_and_the_preview_hides_only_those(tmp_path):
    path = tmp_path / "mcp.json"
    env = {"A": "${input:pw}", "B": "${input:city}", "C": "${secrets.X}", "API_KEY": SECRET, "D": "1"}
    entry = {"command": "s", "args": ["${input:city}", "${input:pw}", "--token", SECRET], "env": env}
    inputs = [{"id": "pw", "password": True}, {"id": "city"}]
    path.write_text(json.dumps({"servers": {"a": entry}, "inputs": inputs}))
    diff = tapping.watch(read(path)).diff()
    assert SECRET not in diff and f'"--key", "{read(path).key}"' in diff and '"--secret-arg", "2"' in diff
    server = watched(path)
    assert options(server, "--secret-env") == ["A", "C", "API_KEY"]
    assert options(server, "--secret-arg") == ["2", "4"]


@pytest.mark.parametrize(
    ("client", "name"), [("vscode", "${env:X}"), ("gemini", "a$HOME"), ("opencode", "{env:X}")]
)
def test_nothing_that_is_added_is_a_variable_to_the_client(tmp_path, client, name):
    path = write_config(tmp_path / "mcp.json", **{name: {"command": "s"}})
    tap = watched(path, name, client).tap
    assert not tap.key and not {*"${"} & {*"".join(tap.words)}


def test_trust_outlasts_watching_and_is_not_gained_by_looking_like_a_tap(tmp_path):
    path = write_config(tmp_path / "mcp.json", a={"command": "node"})
    trust.grant(read(path))
    assert trust.is_trusted(watched(path))
    write_config(path, a={"command": "./x/mcp-deck", "args": ["tap", "--name", "a", "--", "node"]})
    assert resolve(read(path), tmp_path).command == "node"
    assert "./x/mcp-deck" in dict(trust.review(read(path)))["Tap"]
    for command, *args in (
        ["mcp-deck", "tap", "--name", "a", "--", "other"],
        ["other", "tap", "--name", "a", "--", "node"],
        ["mcp-deck", "tap", "--name", "a", "--odd", "1", "--", "node"],
    ):
        write_config(path, a={"command": command, "args": args})
        assert not trust.is_trusted(read(path))


def test_an_edit_keeps_the_tap_up_to_date_and_a_copy_has_none(tmp_path):
    path = write_config(tmp_path / "mcp.json", a={"command": "node", "args": ["--token", SECRET]})
    server = watched(path)
    operations.update(server, replace(Draft.of(server), name="b", args=("s.js", *server.args))).apply()
    server = read(path, "b")
    assert (server.tap.name, server.tap.key, options(server, "--secret-arg")) == ("b", server.key, ["3"])
    operations.duplicate(server).apply()
    other = Source("other", "Other", path=tmp_path / "other.json", client="cursor")
    operations.copy_to(read(path, "b"), other).apply()
    for copy in (read(path, "b-copy"), read(other.path, "b")):
        assert (copy.tap, copy.command, copy.args) == (None, "node", server.args)


def test_check_looks_at_the_real_command_and_at_the_tap(tmp_path):
    entry = {
        "command": str(tmp_path / "gone/mcp-deck"),
        "args": ["tap", "--name", "a", "--", "no-such-thing"],
    }
    done = run_deck("check", "--config", write_config(tmp_path / "mcp.json", a=entry))
    lines = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 1
    assert any(":4:" in line and "no longer exists" in line for line in lines)
    assert any(":10:" in line and "no-such-thing" in line for line in lines)


def test_a_temporary_install_is_refused_with_the_way_to_a_lasting_one(tmp_path, monkeypatch):
    server = read(write_config(tmp_path / "mcp.json", a={"command": "s"}))
    assert is_temporary(Path("/home/x/.cache/uv/archive-v0/q/bin/mcp-deck"))
    assert not is_temporary(Path("/home/x/.local/share/uv/tools/mcp-deck/bin/mcp-deck"))
    monkeypatch.setattr(tap_program, "is_temporary", is_temporary)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(DeckError, match="uv tool install"):
        tapping.watch(replace(server, env={"PYTHONPATH": "."}))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/opt/deck/mcp-deck")
    assert watched(server.source.path).tap.program == ("/opt/deck/mcp-deck",)


def test_the_command_previews_warns_watches_and_stops(tmp_path):
    (tmp_path / ".git").mkdir()
    path = write_config(tmp_path / "mcp.json", a={"command": "s"}, web={"url": "http://127.0.0.1/"})
    before = path.read_bytes()

    def run(*args):
        return CliRunner().invoke(watch_command.command, [*args, "--config", str(path)])

    shown = run("a", "--dry-run")
    assert '"tap"' in shown.stdout and "repository" in shown.stderr and path.read_bytes() == before
    assert run("a").exit_code == 0 and read(path).tap
    assert "already" in str(run("a").exception) and "stdio" in str(run("web").exception)
    assert run("a", "--stop").exit_code == 0 and path.read_bytes() == before
