"""The asyncio loop that runs inside Qt's."""

import asyncio
import sys
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import qasync
from PySide6.QtWidgets import QApplication


def new_loop() -> asyncio.AbstractEventLoop:
    loop: asyncio.AbstractEventLoop = qasync.QEventLoop(QApplication.instance())
    loop.set_default_executor(ThreadPoolExecutor(16))  # qasync's own starts ten threads at once

    def close_later(generator: AsyncGenerator[Any, Any]) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(loop.create_task, generator.aclose())

    # Unlike asyncio, qasync leaves an abandoned async generator to be closed in whatever task drops it.
    sys.set_asyncgen_hooks(finalizer=close_later)
    return loop
