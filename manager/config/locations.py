"""Where clients keep their configs. A new client is a new row."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from manager.config.model import Source


@dataclass(frozen=True)
class Location:
    id: str
    title: str
    base: str  # "project", or a key of `_user_folders`
    path: str
    detail: str = ""  # the path, if empty
    only_under: str | None = None  # in a file of general settings, the one block that holds servers


LOCATIONS = (
    Location("workspace", "This folder", "project", ".vscode/mcp.json"),
    Location("workspace-settings", "This folder", "project", ".vscode/settings.json", only_under="mcp"),
    Location("project", "This folder", "project", ".mcp.json"),
    Location("vscode", "VS Code", "app", "Code/User/mcp.json", "user"),
    Location("vscode-settings", "VS Code", "app", "Code/User/settings.json", "user settings", "mcp"),
)

# A config inside one of these belongs to the project around it.
_SETTINGS_FOLDERS = (
    ".vscode", ".cursor", ".zed", ".gemini", ".codex", ".devcontainer", ".github", ".github/agents",
)  # fmt: skip


def candidates(
    folder: Path, home: Path, platform: str, environ: Mapping[str, str]
) -> list[tuple[Source, Location]]:
    """Every place where a config may be, in listing order. Touches no file."""
    bases = {"project": folder, **_user_folders(home, platform, environ)}
    found = []
    for place in LOCATIONS:
        own = place.base != "project"
        path = bases[place.base] / place.path
        source = Source(place.id, place.title, place.detail or place.path, path, None if own else folder, own)
        found.append((source, place))
    return found


def project_of(file: Path) -> Path:
    for name in _SETTINGS_FOLDERS:
        if file.parent.match(name):
            return file.parents[name.count("/") + 1]
    return file.parent


def _user_folders(home: Path, platform: str, environ: Mapping[str, str]) -> dict[str, Path]:
    if platform == "win32":
        app = environ.get("APPDATA") or home / "AppData/Roaming"
    elif platform == "darwin":
        app = home / "Library/Application Support"
    else:
        app = environ.get("XDG_CONFIG_HOME") or home / ".config"
    return {"app": Path(app)}
