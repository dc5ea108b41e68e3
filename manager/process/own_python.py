"""How our small side processes are launched: the watchdog and a tap's recorder."""

# ruff: noqa: PTH100, PTH117, PTH120 (a tap cannot wait for pathlib)
import os
import sys

import manager

IS_FROZEN: bool = getattr(sys, "frozen", False)


def python_command(module: str) -> list[str]:
    """Runs the module's `main` with our own packages, whatever the environment says about Python."""
    if IS_FROZEN:
        return [sys.executable, "--side-process", module]
    ours = os.path.dirname(manager.__path__[0])
    code = f"import sys; sys.path += sys.argv[1:]; from {module} import main; main()"
    folders = [folder for folder in own_packages_first() if os.path.isabs(folder) and not _is_current(folder)]
    return [sys.executable, "-I", "-S", "-c", code, ours, *folders]


def own_packages_first() -> list[str]:
    """`sys.path` with PYTHONPATH last: it may be meant for a server, or be how we were installed."""
    try:
        named = {os.path.abspath(folder) for folder in os.environ["PYTHONPATH"].split(os.pathsep)}
    except (KeyError, FileNotFoundError):  # unset, or relative to a folder that was deleted
        return sys.path
    return sorted(sys.path, key=named.__contains__)


def _is_current(folder: str) -> bool:
    """`python -m` puts the current folder on the path, and a project's files must not stand in for ours."""
    try:
        return os.path.samefile(folder, os.curdir)  # noqa: PTH121
    except OSError:
        return False
