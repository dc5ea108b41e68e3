"""The path by which another client can start our tap, today and tomorrow."""

import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Collection
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.folders import APP_NAME
from manager.config.tap_line import AS_MODULE

# uvx and pipx run unpack into caches; macOS runs an app that was never moved from a random place.
_PASSING_FOLDERS = frozenset({".cache", "cache", "caches", "archive-v0", "apptranslocation"})


def lasting_program(variables: Collection[str]) -> tuple[str, ...]:
    """`variables` are those that the entry sets, which reach the tap too."""
    program = _program(variables)
    if is_temporary(Path(program[0])):
        advice = "Install it for good, with `uv tool install` or `pipx install`"
        if getattr(sys, "frozen", False):
            advice = "Move it to where you keep your programs"
        raise DeckError(
            f"This MCP Deck runs from a temporary place ({program[0]}), and the entry would break when "
            f"that is cleaned. {advice}, and watch from there."
        )
    return program


def is_temporary(path: Path) -> bool:
    folder = path.parent.resolve()  # not the file: a venv's Python is a link to one outside it
    named = (os.environ.get(name) for name in ("UV_CACHE_DIR", "XDG_CACHE_HOME"))
    roots = (Path(root).resolve() for root in (tempfile.gettempdir(), "/tmp", "/var/tmp", *named) if root)
    return any(map(folder.is_relative_to, roots)) or any(
        part.lower() in _PASSING_FOLDERS for part in folder.parts
    )


def _program(variables: Collection[str]) -> tuple[str, ...]:
    if getattr(sys, "frozen", False):
        return (os.environ.get("APPIMAGE") or sys.executable,)  # an AppImage is mounted anew for each run
    script = shutil.which(str(Path(sysconfig.get_path("scripts"), APP_NAME)))
    if script and not {"PYTHONPATH", "PYTHONHOME"} & {*variables}:
        return (script,)
    return (sys.executable, *AS_MODULE)
