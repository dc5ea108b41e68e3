"""The asyncio loop that runs inside Qt's."""

import asyncio
import builtins
import sys
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import qasync
from PySide6.QtWidgets import QApplication

WORKER_THREADS = 16


class _Loop(qasync.QEventLoop):  # type: ignore[misc]
    def close(self) -> None:
        for task in asyncio.all_tasks(self):  # or a widget that cancels one as it goes would need the loop
            task.cancel()
        super().close()


def new_loop() -> asyncio.AbstractEventLoop:
    drop_import_hook()
    loop: asyncio.AbstractEventLoop = _Loop(QApplication.instance())
    loop.set_default_executor(ThreadPoolExecutor(WORKER_THREADS))  # qasync's own starts ten threads at once

    def close_later(generator: AsyncGenerator[Any, Any]) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(loop.create_task, generator.aclose())

    # Unlike asyncio, qasync leaves an abandoned async generator to be closed in whatever task drops it.
    sys.set_asyncgen_hooks(finalizer=close_later)
    return loop


def drop_import_hook() -> None:
    """PySide reads the source of every module that is imported, for `__feature__`, which we do not use.

    That slows the launch, and its probing sets off pydantic's lazy imports at the wrong time, so that the SDK
    fails to load.
    """
    vars(builtins)["__import__"] = getattr(builtins, "__orig_import__", builtins.__import__)
