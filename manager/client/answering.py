"""Answers what a server asks, whether it came as a request or inside a result."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from manager.client.questions import (
    INTERNAL_ERROR,
    Answer,
    Host,
    ServerQuestion,
    Unanswerable,
    UrlQuestion,
    read_question,
    result_for,
)
from manager.client.replies import NoReply

MAX_OPEN_QUESTIONS = 16
WAITING = "Waiting for your answer"
TASKS_EXTENSION = "io.modelcontextprotocol/tasks"


@dataclass(eq=False)
class Errand:
    """A call in flight, on whose behalf a server may ask things."""

    on_status: Callable[[str], None]
    task_id: str | None = None
    task_status: str = ""
    open_questions: int = 0
    abandoned: bool = False

    def show_status(self) -> None:
        self.on_status(WAITING if self.open_questions else self.task_status)


class Answerer:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.errands: set[Errand] = set()
        self.closed = asyncio.Event()
        self._asking: dict[asyncio.Future[Answer], tuple[ServerQuestion, Sequence[Errand]]] = {}
        self._completed: deque[str] = deque(maxlen=MAX_OPEN_QUESTIONS)  # ids of URL elicitations

    def capabilities(self, *, stateless: bool) -> dict[str, Any]:
        declared: dict[str, Any] = {"roots": {} if stateless else {"listChanged": True}}
        as_tasks: dict[str, Any] = {}
        if modes := sorted(self.host.kinds - {"sampling"}):
            declared["elicitation"] = {mode: {} for mode in modes}
            as_tasks["elicitation"] = {"create": {}}
        if "sampling" in self.host.kinds:
            declared["sampling"] = {}
            as_tasks["sampling"] = {"createMessage": {}}
        if stateless:
            declared["extensions"] = {TASKS_EXTENSION: {}}
        elif as_tasks:
            declared["tasks"] = {"cancel": {}, "requests": as_tasks}
        return declared

    async def answer(
        self, method: str, params: msgspec.Raw, errands: Sequence[Errand], *, retries: bool = False
    ) -> dict[str, Any]:
        """The result to send. `errands` are the calls that it may belong to. Raises Unanswerable."""
        if method == "roots/list":
            return {"roots": [{"uri": root.as_uri(), "name": root.name} for root in self.host.roots()]}
        question = read_question(method, params, retries=retries)
        return result_for(question, await self._ask(question, errands))

    def end(self, errand: Errand) -> None:
        """Closes the questions of a cancelled call, unless another call may still need them."""
        self.errands.discard(errand)
        for asking, (_, errands) in self._asking.items():
            if any(each.abandoned for each in errands) and self.errands.isdisjoint(errands):
                asking.cancel()

    def complete(self, elicitation_id: str) -> None:
        """The server says that the person is done at a URL."""
        self._completed.append(elicitation_id)
        for asking, (question, _) in self._asking.items():
            if isinstance(question, UrlQuestion) and question.id == elicitation_id:
                asking.cancel()

    def close(self) -> None:
        self.closed.set()
        for asking in self._asking:
            asking.cancel()

    async def _ask(self, question: ServerQuestion, errands: Sequence[Errand]) -> Answer:
        if self.closed.is_set():
            raise NoReply
        if self._take_completion(question):
            return Answer("accept")
        if len(self._asking) >= MAX_OPEN_QUESTIONS:
            raise Unanswerable(INTERNAL_ERROR, f"{MAX_OPEN_QUESTIONS} questions already wait for an answer.")
        asking = asyncio.ensure_future(self.host.ask(question))
        self._asking[asking] = (question, errands)
        _count_question(errands, 1)
        try:
            await asyncio.wait([asking])
        finally:
            asking.cancel()
            del self._asking[asking]
            _count_question(errands, -1)
        if self.closed.is_set():
            raise NoReply
        if asking.cancelled():
            return Answer("accept" if self._take_completion(question) else "cancel")
        return asking.result()

    def _take_completion(self, question: ServerQuestion) -> bool:
        if isinstance(question, UrlQuestion) and question.id in self._completed:
            self._completed.remove(question.id)
            return True
        return False


def _count_question(errands: Sequence[Errand], step: int) -> None:
    if len(errands) == 1:  # among several, nothing says which one waits
        errands[0].open_questions += step
        errands[0].show_status()
