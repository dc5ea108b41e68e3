"""A small uv project to start a new server from."""

import json
import re
from pathlib import Path
from string import Template

from manager.base.errors import DeckError
from manager.base.folders import RESOURCES
from manager.config.editing.draft import Draft

_FILES = ("pyproject.toml", "server.py")
_NOT_CONTENT = {".git", ".DS_Store", "desktop.ini", "Thumbs.db"}


def create(folder: Path, name: str) -> Draft:
    """Writes into a new or empty folder, and returns the entry that starts it."""
    name = name.strip()
    if not name or not name.isprintable():
        raise DeckError("Give the server a name, on one line.")
    folder = folder.expanduser().absolute()
    values = {"name": json.dumps(name, ensure_ascii=False), "package": _package(name)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(path.name not in _NOT_CONTENT for path in folder.iterdir()):
            raise DeckError(f"{folder} is not empty. Choose a new or empty folder.")
        for file_name in _FILES:
            template = Template((RESOURCES / "templates" / f"{file_name}.in").read_text(encoding="utf-8"))
            with (folder / file_name).open("x", encoding="utf-8") as file:
                file.write(template.substitute(values))
    except OSError as error:
        raise DeckError(f"Cannot write the project into {folder}: {error.strerror}.") from error
    watch = [f"{folder.as_posix()}/{pattern}" for pattern in ("**/*.py", "pyproject.toml")]
    extra = {"dev": {"watch": watch}}
    return Draft(name, command="uv", args=("run", "server.py"), cwd=str(folder), extra=extra, client="deck")


def _package(name: str) -> str:
    """With a suffix, because uv refuses a project named like one of its dependencies, such as `mcp`."""
    words = re.findall(r"[a-z\d]+", name.lower())
    return "-".join(words if words[-1:] == ["server"] else [*words, "server"])
