"""Work that goes on after its caller returns."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_running: set[asyncio.Task[Any]] = set()  # the loop itself holds tasks only weakly


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A failure goes at once to the loop's exception handler, where the window shows it."""
    task = asyncio.get_event_loop().create_task(work)
    _running.add(task)
    task.add_done_callback(_finish)
    return task


def _finish(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        task.get_loop().call_exception_handler({"message": "A task failed", "exception": error})
