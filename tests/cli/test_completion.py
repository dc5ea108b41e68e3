"""Tab in a real bash, and a mistyped command."""

import os
import shutil
import subprocess
import sysconfig

import pytest

from tests.support import plain_server, run_deck, write_config

TAB = """
eval "$(mcp-deck completion bash)"
COMP_WORDS=(mcp-deck "$@"); COMP_CWORD=$#
_mcp_deck_completion mcp-deck
echo "${COMPREPLY[*]}"
"""
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")


def tab(folder, *words):
    env = {**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(
        ["bash", "-c", TAB, "bash", *words], cwd=folder, env=env, capture_output=True, text=True
    )
    assert not done.stderr
    return done.stdout.split()


@needs_bash
@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["li"], ["list"]),
        (["--st"], ["--start"]),
        (["list", "--js"], ["--json"]),
        (["call", ""], ["demo", "calculator"]),
        (["trust", "d"], ["demo"]),
        (["--start", "d"], ["demo"]),
        (["call", "demo", ""], []),
        (["call", "unknown", ""], []),
    ],
)
def test_bash_completes_and_runs_nothing(tmp_path, words, offered):
    entry = {"command": "touch", "args": [str(tmp_path / "ran")]}
    write_config(tmp_path / ".vscode/mcp.json", **{"demo": entry, "d$(date)": entry})
    assert tab(tmp_path, *words) == offered
    assert not (tmp_path / "ran").exists()


@needs_bash
def test_bash_completes_the_tools_last_seen(tmp_path):
    config = write_config(tmp_path / "mcp.json", demo=plain_server())
    assert run_deck("tools", "demo", "--config", config).returncode == 0
    assert tab(tmp_path, "call", "--config", str(config), "demo", "cra") == ["crash"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script(shell):
    assert f"_MCP_DECK_COMPLETE={shell}_complete" in run_deck("completion", shell).stdout


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_a_zsh_with_no_completion_set_up_takes_the_script(tmp_path):
    script = run_deck("completion", "zsh").stdout
    assert script.startswith("#compdef mcp-deck\n")
    done = subprocess.run(
        ["zsh", "-f", "-c", 'eval "$1"; print $_comps[mcp-deck]', "zsh", script],
        env={**os.environ, "ZDOTDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("_mcp_deck_completion\n", "")


def test_a_mistyped_command_gets_a_suggestion():
    done = run_deck("lsit", "--json")
    assert done.returncode == 2
    assert "Did you mean `mcp-deck list`?" in done.stderr
