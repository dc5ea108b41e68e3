"""The requests that a server sends in the handshake era. Each gets a result or an error."""

import asyncio
from typing import Any

from manager.base.tasks import spawn
from manager.client.answering import Answerer, Errand
from manager.client.held_tasks import RELATED_TASK, HeldTasks
from manager.client.link import Link
from manager.client.questions import INTERNAL_ERROR, Unanswerable
from manager.client.replies import NoReply, member, members
from manager.traffic.message import Message


class Serving:
    def __init__(self, answerer: Answerer, link: Link) -> None:
        self._answerer = answerer
        self._link = link
        self._held = HeldTasks()
        self._replying: dict[asyncio.Task[None], str] = {}  # to the request's id, as text

    async def serve(self, incoming: asyncio.Queue[Message]) -> None:
        """Until it is cancelled."""
        try:
            while True:
                self._take(await incoming.get())
                await asyncio.sleep(0)  # a flood must not hold the loop
        finally:
            for replying in self._replying:
                replying.cancel()

    def _take(self, message: Message) -> None:
        if message.id is not None:
            replying = spawn(self._reply(message))
            self._replying[replying] = str(message.id)
            replying.add_done_callback(self._replying.pop)
        elif message.method == "notifications/cancelled":
            withdrawn = str(member(members(message.params), "requestId", int | str))
            for replying, request_id in self._replying.items():
                if request_id == withdrawn:
                    replying.cancel()
        elif elicitation_id := member(members(message.params), "elicitationId", str):
            self._answerer.complete(elicitation_id)

    async def _reply(self, request: Message) -> None:
        try:
            self._send(request, result=await self._result(request))
        except Unanswerable as refusal:
            self._send(request, error={"code": refusal.code, "message": str(refusal)})
        except NoReply:
            return
        except Exception:  # a fault of ours, which must not leave the server waiting
            self._send(request, error={"code": INTERNAL_ERROR, "message": "The client failed."})
            raise

    def _send(self, request: Message, **body: object) -> None:
        self._link.send({"jsonrpc": "2.0", "id": request.id, **body})

    async def _result(self, request: Message) -> dict[str, Any]:
        method, fields = request.method or "", members(request.params)
        if method == "ping":
            return {}
        if method in ("tasks/get", "tasks/result", "tasks/cancel"):
            return await self._held.respond(method, member(fields, "taskId", str, ""))
        meta = members(fields["_meta"]) if "_meta" in fields else {}
        task_id = member(meta, RELATED_TASK, dict, {}).get("taskId")
        errands = self._errands_of(task_id)
        if member(fields, "task", dict) is not None:
            return self._held.begin(lambda: self._answerer.answer(method, request.params, errands))
        result = await self._answerer.answer(method, request.params, errands)
        return result | {"_meta": {RELATED_TASK: {"taskId": task_id}}} if task_id else result

    def _errands_of(self, task_id: object) -> list[Errand]:
        """A request names no call, so unless it names a task it may belong to any that is in flight."""
        errands = list(self._answerer.errands)
        return [errand for errand in errands if task_id and errand.task_id == task_id] or errands
