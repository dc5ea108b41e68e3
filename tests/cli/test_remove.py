import json

import pytest

from tests.support import run_deck, write_config


@pytest.mark.parametrize("entry", [{"args": []}, "text", None, [1]])
def test_an_entry_that_is_skipped_can_be_removed(tmp_path, entry):
    path = write_config(tmp_path / "mcp.json", bad=entry, good={"command": "s"})
    done = run_deck("remove", "bad", "--config", path)
    assert done.returncode == 0, done.stderr
    assert list(json.loads(path.read_text())["servers"]) == ["good"]
