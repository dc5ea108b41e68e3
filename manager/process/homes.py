"""Where installers put programs without putting them on every PATH."""

import os
import re
import shutil
from pathlib import Path

_IN_PROJECT = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts", "node_modules/.bin", ".")
_IN_HOME = (
    ".local/bin",
    ".cargo/bin",
    ".volta/bin",
    ".nvm/versions/node/*/bin",
    ".config/nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    ".fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
    ".pyenv/versions/*/bin",
    ".asdf/installs/*/*/bin",
    ".local/share/mise/installs/*/*/bin",
    ".bun/bin",
    ".deno/bin",
    ".npm-global/bin",
    ".local/share/pnpm",
    ".docker/bin",
    ".dotnet/tools",
    "go/bin",
    "miniconda3/bin",
    "miniforge3/bin",
    "anaconda3/bin",
    "Library/Python/*/bin",
    "AppData/Roaming/npm",
    "AppData/Local/Volta/bin",
    "AppData/Local/Programs/Python/*",
    "AppData/Local/Programs/Python/*/Scripts",
    "scoop/shims",
)
_IN_SYSTEM = (
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/snap/bin",
    "/Applications/Docker.app/Contents/Resources/bin",
    "C:/Program Files/nodejs",
)


def installed_elsewhere(name: str, project: Path) -> list[Path]:
    """The project's own copy first, and the newest version of each manager before its others. Blocking."""
    folders = [project / place for place in _IN_PROJECT]
    for place in _IN_HOME:
        folders += sorted(Path.home().glob(place), key=_version, reverse=True)
    folders += filter(Path.is_absolute, map(Path, _IN_SYSTEM))
    found = (shutil.which(name, path=os.fspath(folder)) for folder in folders)
    return [Path(path).absolute() for path in dict.fromkeys(found) if path]


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]
