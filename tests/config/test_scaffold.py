import ast
import tomllib

import pytest

from manager.base.errors import DeckError
from manager.config import scaffold


@pytest.mark.parametrize("name", ["notes", 'a "b" \\ $c', "天気", "mcp"])
def test_any_name_gives_valid_files(tmp_path, name):
    draft = scaffold.create(tmp_path / "new" / "project", name)
    assert (draft.name, draft.cwd, draft.client) == (name, str(tmp_path / "new" / "project"), "deck")
    tree = ast.parse((tmp_path / "new/project/server.py").read_text(encoding="utf-8"))
    assert name in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    package = tomllib.loads((tmp_path / "new/project/pyproject.toml").read_text())["project"]["name"]
    assert package.isascii() and package.endswith("server")


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "server.py").write_text("mine")
    with pytest.raises(DeckError, match="not empty"):
        scaffold.create(tmp_path, "notes")
    with pytest.raises(DeckError, match="Cannot write"):
        scaffold.create(tmp_path / "server.py", "notes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
