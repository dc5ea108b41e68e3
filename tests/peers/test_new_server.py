import json

import pytest

from manager.config import scaffold
from tests.support import run_deck, write_config

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]


def test_a_new_project_starts_and_answers(tmp_path):
    draft = scaffold.create(tmp_path / "my tools", "mcp")
    entry = {"command": draft.command, "args": draft.args, "cwd": draft.cwd, **draft.extra}
    config = write_config(tmp_path / "mcp.json", new=entry)
    assert run_deck("check", "--config", config).returncode == 0

    greeted = run_deck("call", "new", "greet", "name=Ada", "--json", "--config", config)
    assert greeted.returncode == 0, greeted.stderr
    assert json.loads(greeted.stdout)["content"][0]["text"] == "Hello, Ada."
    refused = run_deck("call", "new", "divide", "dividend=1", "divisor=0", "--config", config)
    assert refused.returncode == 1
    assert "must not be zero" in refused.stdout + refused.stderr
