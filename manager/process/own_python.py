"""How our small side processes are launched: the watchdog and a tap's recorder."""

import os
import sys

import manager


def python_command(module: str) -> list[str]:
    """Runs the module's `main` with our own packages, whatever the environment says about Python."""
    ours = os.path.dirname(manager.__path__[0])  # noqa: PTH120 (a tap cannot wait for pathlib)
    code = f"import sys; sys.path += sys.argv[1:]; from {module} import main; main()"
    return [sys.executable, "-I", "-S", "-c", code, ours, *filter(os.path.isabs, sys.path)]
