"""Questions that a server asks as tasks (2025-11-25): it gets a handle at once, and polls for the answer."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

from manager.base.tasks import spawn
from manager.client.questions import INTERNAL_ERROR, INVALID_PARAMS, Unanswerable
from manager.client.replies import NoReply

RELATED_TASK = "io.modelcontextprotocol/related-task"
MAX_HELD_TASKS = 100
POLL_MILLISECONDS = 1000

Work = Callable[[], Awaitable[dict[str, Any]]]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class _HeldTask:
    def __init__(self, work: Work) -> None:
        self.id = uuid.uuid4().hex
        self.state: dict[str, Any] = {
            "taskId": self.id,
            "createdAt": _now(),
            "ttl": None,
            "pollInterval": POLL_MILLISECONDS,
        }
        self.enter("working")
        self.outcome: dict[str, Any] | Unanswerable = Unanswerable(INVALID_PARAMS, "The task was cancelled.")
        self.running = spawn(self._run(work))

    def enter(self, status: str, **more: str) -> None:
        self.state |= {"status": status, "lastUpdatedAt": _now(), **more}

    async def _run(self, work: Work) -> None:
        try:
            self.outcome = await work()
            self.enter("completed")
        except Unanswerable as refusal:
            self.outcome = refusal
            self.enter("failed", statusMessage=str(refusal))
        except NoReply:
            self.enter("cancelled")


class HeldTasks:
    def __init__(self) -> None:
        self._tasks: dict[str, _HeldTask] = {}

    def begin(self, work: Work) -> dict[str, Any]:
        if len(self._tasks) >= MAX_HELD_TASKS:
            oldest = next((task for task in self._tasks.values() if task.running.done()), None)
            if oldest is None:
                raise Unanswerable(INTERNAL_ERROR, f"{MAX_HELD_TASKS} tasks are already open.")
            del self._tasks[oldest.id]
        task = _HeldTask(work)
        self._tasks[task.id] = task
        return {"task": task.state}

    async def respond(self, method: str, task_id: str) -> dict[str, Any]:
        task = self._tasks.get(task_id)
        if task is None:
            raise Unanswerable(INVALID_PARAMS, "There is no such task.")
        if method == "tasks/result":
            await asyncio.wait([task.running])
            if isinstance(task.outcome, Unanswerable):
                raise task.outcome
            return task.outcome | {"_meta": {RELATED_TASK: {"taskId": task_id}}}
        if method == "tasks/cancel":
            if not task.running.cancel():
                raise Unanswerable(INVALID_PARAMS, "The task has already ended.")
            task.enter("cancelled")
        return task.state
