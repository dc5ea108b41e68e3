import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from manager.workspace.context import Context
from manager.workspace.history.copy_as import as_command, as_python
from manager.workspace.workspace import Workspace
from tests.support import plain_server, write_config

NASTY = {
    "text": 'it\'s "$HOME" `id` $(id) \\ ! * ; & | %PATH% \u2019 \n\t\x1b\x7f\u202e é 😀',
    "count": 9007199254740993,
    "a b'": [None, True, {"-x": ""}],
}
PASSWORD = "p'a\"s\\s $x 93kd"
SHELLS = {"sh": ["-c"], "bash": ["-c"], "pwsh": ["-NoProfile", "-Command"]}


def run(words, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return subprocess.run(words, capture_output=True, encoding="utf-8", env=env | variables, timeout=100)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("name", "padding"), [("it's plain", ""), ("-dash", "x" * 9000)], ids=["short", "long"]
)
async def test_a_command_sends_the_same_arguments(open_workspace, shell, name, padding):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    workspace = await open_workspace(**{name: plain_server()})
    arguments = NASTY | {"pad": padding, "password": PASSWORD, "db": {"token": "tok-93kd"}}
    line = as_command(workspace, workspace.find(name), "echo", arguments, powershell=shell == "pwsh")
    assert "93kd" not in line
    assert line.isprintable()
    line = line.replace("mcp-deck call", "mcp-deck call --json")
    done = run([shell, *SHELLS[shell], line], ARG_PASSWORD=PASSWORD, ARG_TOKEN="tok-93kd")
    assert done.returncode == 0, done.stderr
    assert json.loads(json.loads(done.stdout)["content"][0]["text"])["params"]["arguments"] == arguments
    unset = run([shell, *SHELLS[shell], line], ARG_TOKEN="tok-93kd")
    assert unset.returncode
    assert "ARG_PASSWORD" in unset.stderr


async def test_a_command_names_the_folder_and_the_source_where_needed(tmp_path):
    write_config(tmp_path / ".vscode/mcp.json", plain=plain_server())
    (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"plain": plain_server("--banner")}}))
    workspace = Workspace(Context(tmp_path, None))
    await workspace.load()
    server = next(server for server in workspace.servers if server.name == "plain")
    line = as_command(workspace, server, "echo", {}, powershell=False)
    assert line == f"cd {tmp_path} && mcp-deck call {server.definition.qualified_name} echo"
    await workspace.close()


async def test_a_script_makes_the_same_call(open_workspace, tmp_path):
    env = {"API_KEY": "sk-93kd-abc", "MODE": "it's"}
    workspace = await open_workspace(plain=plain_server(env=env))
    server = workspace.find("plain")
    await server.start()

    def said(tool, arguments):
        script = as_python(workspace, server, tool, arguments)
        assert "93kd" not in script
        (tmp_path / "script.py").write_text(script, encoding="utf-8")
        done = run([sys.executable, tmp_path / "script.py"], API_KEY="other", ARG_PASSWORD=PASSWORD)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["content"][0]["text"]

    arguments = NASTY | {"password": PASSWORD}
    assert json.loads(said("echo", arguments))["params"]["arguments"] == arguments
    assert said("getenv", {"name": "API_KEY"}) == "other"
