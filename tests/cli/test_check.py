import json
import sys

import pytest
from click.testing import CliRunner

from manager.cli.main import main
from tests.support import run_deck, write_config

SECRET = "canary-0123456789"
PYTHON = sys.executable


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Gives the exit status and, for each finding, the text of its line and its message."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bin").mkdir()
    for name in ("docker", "uv", "npx", "my server"):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\n")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "server.py").touch()

    def run(entry, file=".vscode/mcp.json", key="servers", **beside):
        text = entry if isinstance(entry, str) else json.dumps({**beside, key: {"s": entry}}, indent=1)
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(text)
        done = CliRunner().invoke(main, ["check", "--json"], catch_exceptions=False)
        assert SECRET not in done.output
        assert not (tmp_path / "ran").exists()
        found = json.loads(done.stdout)
        assert done.exit_code == bool(found)
        return [(text.splitlines()[each["line"] - 1], each["message"]) for each in found]

    return run


@pytest.mark.parametrize(
    ("entry", "on_line", "message"),
    [
        ({"args": [], "command": "nowhere"}, '"command"', "not found"),
        ({"command": "./server.py"}, '"command"', "cannot be run"),
        ({"command": "uv", "cwd": "gone"}, '"cwd"', "does not exist"),
        ({"command": PYTHON, "args": ["-u", "gone.py"]}, "gone.py", "script"),
        ({"command": PYTHON, "args": ["${workspaceFolder}/gone.py"]}, "gone.py", "script"),
        ({"command": "uv", "args": ["--directory", "/gone", "run", "server.py"]}, "/gone", "folder"),
        ({"command": "uv", "args": ["--directory", "/ABSOLUTE/PATH/TO/x", "run"]}, "ABSOLUTE", "placeholder"),
        ({"url": "https://x.example", "oauth": {"clientId": "a", "assertion": SECRET}}, SECRET, "credential"),
        ({"command": "uv", "env": {"A": "1", "API_KEY": "<YOUR_KEY>"}}, "YOUR_KEY", "placeholder"),
        (
            {"url": "https://x.example", "headers": {"Authorization": "Bearer YOUR_TOKEN"}},
            "YOUR",
            "placeholder",
        ),
        ({"command": f"npx -y x --token {SECRET}"}, '"command"', "one string"),
        ({"command": "uv", "args": ["a", "${env:NOT_SET}"]}, "NOT_SET", "NOT_SET"),
        ({"command": "uv", "env": {"A": "1", "K": "${input:k}"}}, "input:k", "not declared"),
        ({"command": "uv", "envFile": "gone.env"}, "envFile", "gone.env"),
        ({"command": "docker", "args": ["run", "--rm", "-e", "A", "image", "-i"]}, '"run"', "no -i"),
        ({"command": "docker", "args": ["run", "-it", "image"]}, '"run"', "terminal"),
        ({"command": "https://x.example/mcp"}, '"command"', "is a URL"),
        ({"url": "localhost:3000/mcp"}, '"url"', "http://"),
        ({"serverUrl": "https://x.example"}, "serverUrl", "does not know"),
        ({"command": "uv", "arg": ["x"]}, '"arg"', "not a key"),
        ({"command": "uv", "agrs": ["x"]}, '"agrs"', "not a key"),
        ({"command": "uv", "working_directory": "."}, "working_directory", "not a key"),
        ({"command": "uv", "environment": {}}, "environment", "does not know"),
        ({"command": "uv", "LOG_LEVEL": "debug"}, "LOG_LEVEL", 'outside "env"'),
        ({"command": "uv", "disabled": "true"}, "disabled", "neither true nor false"),
        ({"command": "uv", "other": {"command": "uv"}}, '"other"', "misplaced brace"),
        ({"command": "npx", "args": ["files", "/Users/username/Desktop"]}, "username", "placeholder"),
        (
            {"url": "https://x.example", "oauth": {"clientId": "a", "clientSecret": SECRET}},
            SECRET,
            "credential",
        ),
        ({"url": "https://x.example", "oauth": {"clientId": "a", "assertion": SECRET}}, SECRET, "credential"),
        ({"command": "uv", "env": {"A": "1", "API_KEY": SECRET}}, SECRET, "credential"),
        ({"command": "uv", "args": ["--token", SECRET]}, SECRET, "credential"),
        ({"url": f"https://me:{SECRET}@x.example"}, SECRET, "credential"),
        ({"args": []}, '"s"', "neither"),
    ],
)
def test_a_fault_is_found_on_its_line(check, entry, on_line, message):
    [(line, said), *others] = check(entry)
    assert on_line in line
    assert message in said
    assert all("credential" in said for _, said in others)


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "my server"},
        {"command": "${workspaceFolder}/bin/my server", "cwd": "${workspaceFolder}"},
        {"command": "uv", "args": ["run", "--with", "a.js", "server.py", "out.py"], "dev": {"watch": "*.py"}},
        {
            "command": "uv",
            "args": ["run", "${input:k}/x.py"],
            "cwd": "${input:k}",
            "env": {"KEY": "${input:k}"},
        },
        {"command": "npx", "args": ["chart.js", "<b>x</b>", "(?<token>a)"], "env": {"TOKEN": "${env:HOME}"}},
        {"command": "docker", "args": ["run", "--rm", "-v", "/a:/b", "--interactive", "image"]},
        {
            "command": "docker",
            "args": ["mcp", "gateway", "run"],
            "env": {"TOKEN_FILE": "/x", "USE_AUTH": True},
        },
        {"command": "nowhere", "disabled": True},
        {"type": "http", "url": " https://x.example/mcp "},
        {"type": "http", "url": "${input:k}", "gallery": True, "version": "1"},
    ],
)
def test_a_correct_entry_raises_no_alarm(check, entry):
    assert check(entry, inputs=[{"id": "k", "type": "promptString"}]) == []


def test_keys_are_judged_by_the_client_that_owns_the_file(check):
    assert check({"url": "https://x.example"}, ".cursor/mcp.json", "mcpServers") == []
    [(line, said)] = check({"url": "https://x.example"}, ".mcp.json", "mcpServers")
    assert '"url"' in line and '"type"' in said
    check({"command": "uv"}, ".mcp.json", "mcpServers")
    [(line, said)] = check({"command": "uv"}, key="mcpServers")
    assert "mcpServers" in line and "VS Code does not read" in said


def test_lines_in_toml(check):
    text = '[mcp_servers.s]\ncommand = "uv"\nargs = [\n"run",\n# gone.py\n"gone.py"]\n'
    text += '[mcp_servers.s.env]\nTOKEN = "%s"'
    assert [line for line, _ in check(text % SECRET, ".codex/config.toml")] == [
        '"gone.py"]',
        f'TOKEN = "{SECRET}"',
    ]


def test_a_refused_file_is_a_fault_unless_it_was_named(check, tmp_path):
    [(line, said)] = check('{"servers": {}\n"inputs": []}')
    assert "inputs" in line and "missing comma" in said
    done = run_deck("check", "--config", ".vscode/mcp.json", cwd=tmp_path)
    assert done.returncode == 2
    assert "mcp.json:2: missing comma" in done.stderr


def test_a_credential_is_found_in_the_command_and_in_a_default(check):
    assert "credential in the command" in str(check({"command": f"npx x --token {SECRET}"}))
    env = {"A": "${A:-verbose}", "TOKEN": "${TOKEN:-}", "API_KEY": f"${{API_KEY:-{SECRET}}}"}
    entry = {"command": "uv", "args": ["--token", f"${{T:-{SECRET}}}"], "env": env}
    assert [said for _, said in check(entry) if "credential" in said] == [
        "There is a hard-coded credential in the default of ${T}.",
        "There is a hard-coded credential in the default of ${API_KEY}.",
    ]


def test_a_fix_is_written_as_a_person_would_type_it(tmp_path):
    write_config(tmp_path / "c.json", s={"command": f"npx café --token {SECRET}"})
    assert '["café", "--token", "••••••"]' in run_deck("check", "--config", tmp_path / "c.json").stdout


def test_environment_is_a_key_of_opencode_alone(check, tmp_path):
    entry = {"type": "local", "command": ["uv"], "environment": {"A": "1"}}
    assert check(entry, "opencode.json", "mcp") == []
    done = run_deck("check", "--config", write_config(tmp_path / "any.json", s={**entry, "command": PYTHON}))
    assert 'only opencode reads "environment"' in done.stdout
