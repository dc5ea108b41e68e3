"""From a launch to the exact program, folder and environment. Blocking, and free of asyncio."""

import os
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from manager.base.launch import Launch
from manager.process.errors import FolderNotFound, NotExecutable, ProgramNotFound, SpawnError
from manager.process.login_shell import login_path, started_from_terminal

WINDOWS = sys.platform == "win32"
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")  # the part of PATHEXT that can be a process


@dataclass(frozen=True, repr=False)  # no repr: it holds secrets
class Command:
    program: Path
    args: tuple[str, ...]
    cwd: Path
    env: dict[str, str]
    on_login_path: bool


def resolve(launch: Launch) -> Command:
    began = time.monotonic()
    _check_text(launch)
    cwd = _working_folder(launch.cwd)
    env = overlay(os.environ, launch.env)
    own = os.get_exec_path(env)
    login: list[str] = []
    is_bare = _is_bare(launch.command)
    if not WINDOWS and "PATH" not in launch.env:
        if not started_from_terminal():
            login = login_path()
        if is_bare and not _search(launch.command, own + login, cwd):
            login = login_path(newer_than=began)  # it may have been installed a moment ago
    folders = _merged(own, login)
    if login:
        env["PATH"] = os.pathsep.join(folders)
    program = _find(launch.command, folders, cwd)
    on_login_path = bool(login) and is_bare and not _search(launch.command, own, cwd)
    return Command(program, launch.args, cwd, env, on_login_path)


def inherited_path() -> str:
    """What a server gets if its entry sets no PATH."""
    login = [] if WINDOWS or started_from_terminal() else login_path()
    return os.pathsep.join(_merged(os.get_exec_path(), login))


def _merged(own: list[str], login: list[str]) -> list[str]:
    # The shell's order holds, but what the app was given on top of it (a virtual environment) stays first.
    return [folder for folder in own if folder not in login] + login


def overlay(base: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    spelled = str.upper if WINDOWS else str  # on Windows, Path and PATH are one variable
    merged = {spelled(name): value for name, value in (*base.items(), *changes.items())}
    return {name: value for name, value in merged.items() if value is not None}


def _check_text(launch: Launch) -> None:
    if not launch.command:
        raise SpawnError("The command is empty.")
    texts = {"The command": launch.command, "The working folder": str(launch.cwd)}
    texts |= {f"Argument {number}": text for number, text in enumerate(launch.args, 1)}
    for name, value in launch.env.items():
        if not name or "=" in name:
            raise SpawnError(f"{name.partition('=')[0]!r}: a variable's name cannot be empty or hold '='.")
        texts[f"The variable {name!r}"] = name + (value or "")
    for what, text in texts.items():
        try:
            if b"\0" in os.fsencode(text):
                raise SpawnError(f"{what} holds a NUL character, which no program can be given.")
        except UnicodeEncodeError:
            raise SpawnError(f"{what} holds a character that this system cannot encode.") from None


# The os.path tests answer False where those of Path raise, as for a folder that we may not enter.
def _working_folder(wanted: Path | None) -> Path:
    try:
        folder = (wanted or Path()).absolute()
    except FileNotFoundError:  # the app's own folder was deleted
        raise FolderNotFound(wanted or Path()) from None
    if not os.path.isdir(folder):  # noqa: PTH112
        raise FolderNotFound(folder)
    return folder


def _is_bare(command: str) -> bool:
    return "/" not in command and not (WINDOWS and "\\" in command)


def _find(command: str, folders: list[str], cwd: Path) -> Path:
    name = command
    if not _is_bare(command):
        path = cwd / os.path.expanduser(command)  # noqa: PTH111
        if not WINDOWS and os.path.isdir(path):  # noqa: PTH112
            raise NotExecutable(path, "it is a folder")
        name, folders = path.name, [str(path.parent)]
    if program := _search(name, folders, cwd):
        return program
    searched = _places(folders, cwd)
    for folder in searched:
        if os.path.isfile(path := folder / name):  # noqa: PTH113
            raise NotExecutable(path, "it is not a Windows program") if WINDOWS else NotExecutable(path)
    raise ProgramNotFound(command, searched)


def _search(name: str, folders: list[str], cwd: Path) -> Path | None:
    # Not shutil.which: on Windows it prefers the app's folder, and the shell script `npx` to `npx.cmd`.
    names = [name]
    if WINDOWS and not name.lower().endswith(_WINDOWS_SUFFIXES):
        names = [name + suffix for suffix in _WINDOWS_SUFFIXES]
    paths = (folder / each for folder in _places(folders, cwd) for each in names)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)  # noqa: PTH113


def _places(folders: list[str], cwd: Path) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(cwd / folder.strip('"') for folder in folders if folder))
