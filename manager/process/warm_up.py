"""Work that the window does ahead of the first start."""

import sys
from contextlib import suppress

from manager.process.threads import in_own_thread


async def warm_up() -> None:
    await in_own_thread(_prepare)


def _prepare() -> None:
    if sys.platform != "win32":
        from manager.process import login_shell, watchdog

        with suppress(OSError):  # a start tries again, and reports it
            watchdog.start()
        if not login_shell.started_from_terminal():
            login_shell.login_path()
