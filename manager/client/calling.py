"""Follows one call to its final result: through rounds of questions, and through a task."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.client.answering import Answerer, Errand
from manager.client.questions import Unanswerable
from manager.client.replies import BrokenReply, NoReply, RequestRefused, member, members

MAX_ROUNDS = 20
ROUND_PAUSE_SECONDS = 0.25  # before repeating a call whose server asked nothing
DEFAULT_POLL_MILLISECONDS, LEAST_POLL_MILLISECONDS = 1000, 50
CANCEL_SECONDS = 1
URL_REQUIRED = -32042

Fields = dict[str, msgspec.Raw]
Request = Callable[[str, dict[str, Any]], Awaitable[msgspec.Raw]]


class CallEnded(DeckError):
    """The server is well, but this call will have no result."""

    exit_status = 1


class Calling:
    """`send` makes the call itself, and `request` those about its task."""

    def __init__(
        self, send: Request, request: Request, answerer: Answerer, errand: Errand, *, stateless: bool
    ) -> None:
        self._send = send
        self._request = request
        self._answerer = answerer
        self._errand = errand
        self._stateless = stateless

    async def result(self, method: str, params: dict[str, Any]) -> msgspec.Raw:
        self._answerer.errands.add(self._errand)
        try:
            return await self._rounds(method, params)
        except asyncio.CancelledError:
            self._errand.abandoned = True
            raise
        except Unanswerable as refusal:  # an input response cannot carry an error
            raise CallEnded(f"{refusal} The call cannot go on without an answer.") from None
        finally:
            self._answerer.end(self._errand)
            if self._errand.task_id is not None and not self._answerer.closed.is_set():
                await asyncio.wait([spawn(self._cancel_task())], timeout=CANCEL_SECONDS)

    async def _rounds(self, method: str, params: dict[str, Any]) -> msgspec.Raw:
        carried: dict[str, Any] = {}
        for _ in range(MAX_ROUNDS):
            try:
                result = await self._send(method, params | carried)
            except RequestRefused as refusal:
                if refusal.code == URL_REQUIRED and await self._visit_urls(refusal):
                    continue
                raise
            if not self._stateless:
                task = members(members(result).get("task", msgspec.Raw())) if "task" in params else {}
                return await self._follow_core_task(task) if task else result
            fields = members(result)
            kind = member(fields, "resultType", str)
            if kind == "task" and method != "tools/call":
                raise BrokenReply(
                    f"The server answered {method} with a task, which only a tool call may have."
                )
            if kind == "task":
                return await self._follow_extension_task(fields)
            if kind != "input_required":
                return result
            carried = await self._next_round(fields)
        raise CallEnded(f"The server still had no result for {method} after {MAX_ROUNDS} rounds.")

    async def _next_round(self, fields: Fields) -> dict[str, Any]:
        carried: dict[str, Any] = {}
        if (state := member(fields, "requestState", Any)) is not None:
            carried["requestState"] = state
        if requests := member(fields, "inputRequests", Fields):
            carried["inputResponses"] = await self._answers(requests, retries=True)
        elif carried:
            await self._pause(ROUND_PAUSE_SECONDS)
        else:
            raise BrokenReply('The server requires input, but sent no "inputRequests" or "requestState".')
        return carried

    async def _answers(self, requests: Fields, *, retries: bool) -> dict[str, Any]:
        responses = {}
        for key, request in requests.items():
            fields = members(request)
            method, params = member(fields, "method", str, ""), fields.get("params", msgspec.Raw())
            responses[key] = await self._answerer.answer(method, params, [self._errand], retries=retries)
        return responses

    async def _visit_urls(self, refusal: RequestRefused) -> bool:
        """Whether the person did all that the error asks for."""
        data = members(members(refusal.error).get("data", msgspec.Raw()))
        visits = member(data, "elicitations", list[msgspec.Raw], [])
        for params in visits:
            if member(members(params), "mode", str) != "url":
                return False
            response = await self._answerer.answer("elicitation/create", params, [self._errand], retries=True)
            if response["action"] != "accept":
                return False
        return bool(visits)

    async def _follow_core_task(self, task: Fields) -> msgspec.Raw:
        """2025-11-25: `tasks/result` gives the result, and questions come while it is open."""
        handle = self._adopt(task)
        fetching: asyncio.Future[msgspec.Raw] | None = None
        try:
            while (status := self._note(task)) not in ("completed", "failed"):
                if status == "input_required" and not fetching:
                    fetching = asyncio.ensure_future(self._request("tasks/result", handle))
                await self._pause(_interval(task, "pollInterval"), fetching)
                if fetching and fetching.done():
                    break
                task = members(await self._request("tasks/get", handle))
            self._errand.task_id = None
            return await (fetching or self._request("tasks/result", handle))
        finally:
            if fetching and not fetching.cancel() and not fetching.cancelled():
                fetching.exception()  # seen, so that asyncio does not report it

    async def _follow_extension_task(self, task: Fields) -> msgspec.Raw:
        """2026-07-28: `tasks/get` carries the questions, and in the end the result."""
        handle = self._adopt(task)
        answered: set[str] = set()
        if self._note(task) != "working":  # a handle has no result or questions in it
            task = members(await self._request("tasks/get", handle))
        while (status := self._note(task)) not in ("completed", "failed"):
            requests = member(task, "inputRequests", Fields, {})
            if fresh := {key: request for key, request in requests.items() if key not in answered}:
                responses = await self._answers(fresh, retries=False)
                await self._request("tasks/update", handle | {"inputResponses": responses})
                answered.update(fresh)
            await self._pause(_interval(task, "pollIntervalMs"))
            task = members(await self._request("tasks/get", handle))
        if status == "failed" and "error" in task:
            raise RequestRefused("the task", task["error"])
        if status == "failed" or "result" not in task:
            raise CallEnded(f"{self._errand.task_status}. The server sent no result or error for it.")
        return task["result"]

    def _adopt(self, task: Fields) -> dict[str, Any]:
        self._errand.task_id = member(task, "taskId", str)
        if self._errand.task_id is None:
            raise BrokenReply('The server began a task, but gave it no "taskId".')
        return {"taskId": self._errand.task_id}

    def _note(self, task: Fields) -> str:
        """Shows the task's status and returns it. A task that has ended needs no cancelling."""
        status: str = member(task, "status", str, "")
        if status not in ("working", "input_required", "completed", "failed", "cancelled"):
            raise BrokenReply(f"The task has an unknown status: {one_line(repr(status), 80)}.")
        message = one_line(member(task, "statusMessage", str, ""), 300)
        detail = f": {message}" if message else ""
        if status not in ("working", "input_required"):
            self._errand.task_id = None
        if status == "cancelled":
            self._errand.abandoned = True
            raise CallEnded(f"The server cancelled the task{detail or '.'}")
        self._errand.task_status = f"Task {status.replace('input_required', 'needs input')}{detail}"
        self._errand.show_status()
        return status

    async def _pause(self, seconds: float, or_until: asyncio.Future[Any] | None = None) -> None:
        closing = asyncio.ensure_future(self._answerer.closed.wait())
        try:
            ends = [closing, or_until] if or_until else [closing]
            await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            closing.cancel()
        if self._answerer.closed.is_set():
            raise NoReply

    async def _cancel_task(self) -> None:
        with suppress(DeckError):  # the traffic shows a refusal
            await self._request("tasks/cancel", {"taskId": self._errand.task_id})


def _interval(task: Fields, name: str) -> float:
    """In seconds, and at most an hour: Qt's timers overflow."""
    asked: float = member(task, name, float, DEFAULT_POLL_MILLISECONDS)
    return min(max(asked, LEAST_POLL_MILLISECONDS) / 1000, 3600)
