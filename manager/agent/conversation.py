"""The loop: the model asks for calls, the person approves them, and their results go back to the model."""

import asyncio
import secrets
import time
from dataclasses import replace
from typing import Any

from manager.agent import messages, models, traffic_link
from manager.agent.entries import AssistantText, CallState, Entry, Error, Notice, ToolCall, UserText
from manager.agent.models import ModelChoice
from manager.agent.reply import AskedCall, Reply, Usage
from manager.agent.toolbox import CHANGED, Offer, Toolbox
from manager.base.errors import DeckError
from manager.base.events import Event
from manager.base.masking import MASK, Masker
from manager.base.tasks import spawn
from manager.base.text import count, one_line
from manager.schema.values import encode
from manager.workspace.call import Answered
from manager.workspace.history.masks import masked
from manager.workspace.states import Running

__all__ = ["AssistantText", "Conversation", "Entry", "Error", "Notice", "ToolCall", "Usage", "UserText"]

MAX_STEPS = 20
SHOW_EVERY_SECONDS = 0.02
SKIPPED = "The user skipped this call. It was not run."
_HOLDS_MASK = f"The arguments hold {MASK}, which stands for a hidden secret and is never sent."


class Conversation:
    def __init__(
        self,
        toolbox: Toolbox,
        choice: ModelChoice | None = None,
        *,
        api_key: str = "",
        max_steps: int = MAX_STEPS,
    ) -> None:
        """Without a choice, each message goes to the model that is chosen in the settings at the time."""
        self.id = secrets.token_hex(8)
        self.toolbox = toolbox
        self.max_steps = max_steps  # replies of the model to one message
        self.entries: list[Entry] = []
        self.usage = Usage()
        self.changed: Event[[]] = Event()
        self.progressed: Event[[]] = Event()  # every change but the growth of a text
        self.asking: ToolCall | None = None  # the waiting call that holds up the loop
        self._choice, self._api_key = choice, api_key
        self._task: asyncio.Task[None] | None = None
        self._call_ended = asyncio.Event()
        self._sending = asyncio.Lock()  # calls leave in the order of their approval
        self._maskers = {Masker(): None}  # an ordered set; a server's outlasts its run here

    @property
    def busy(self) -> bool:
        return self._task is not None

    @property
    def title(self) -> str:
        return next((one_line(each.text, 80) for each in self.entries if isinstance(each, UserText)), "")

    @property
    def can_retry(self) -> bool:
        """The model still owes an answer: after an error, a Stop or the cap on steps."""
        last = next((each for each in reversed(self.entries) if not isinstance(each, Error | Notice)), None)
        return not self.busy and last is not None and not (isinstance(last, AssistantText) and last.complete)

    def maskers(self) -> list[Masker]:
        self._maskers |= dict.fromkeys(self.toolbox.workspace.maskers())
        return list(self._maskers)

    def send(self, text: str) -> None:
        if self.busy:
            raise DeckError("The model is still at work. Wait, or press Stop.")
        if text.strip():
            choice = self._model()
            self.entries.append(UserText(text))
            self._begin(choice)

    def retry(self) -> None:
        """Asks the model again. No call is run again."""
        if self.can_retry:
            choice = self._model()
            while isinstance(self.entries[-1], Error | Notice | AssistantText):
                self.entries.pop()
            self._begin(choice)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._finish(Notice("Stopped."))

    async def wait(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    def approve(self, entry: ToolCall, arguments: dict[str, Any] | None = None) -> None:
        self._approve(entry, arguments, relist=True)

    def _approve(self, entry: ToolCall, arguments: dict[str, Any] | None, *, relist: bool) -> None:
        offer = entry.offer
        if entry.state != "waiting" or offer is None or entry.arguments is None:
            return
        if objection := self.toolbox.objection(offer):
            self._end(entry, "skipped", f"Not run. {objection}")
            return
        if arguments is not None and encode(arguments) != encode(entry.arguments):
            if _holds_mask(arguments):
                raise DeckError(f"{_HOLDS_MASK} Enter the real value.")
            self._learn(arguments, offer.tool.marked_secret)
            shown = encode(masked(offer.server.masker, arguments, offer.tool.marked_secret)).decode()
            entry.arguments, entry.edited = arguments, True
            entry.arguments_text = messages.masked(self.maskers(), shown)
        elif _holds_mask(entry.arguments):
            self._end(entry, "failed", f"Not run. {_HOLDS_MASK}")
            return
        entry.state = "running"
        spawn(self._call(entry, offer, entry.arguments, relist=relist))
        self._tell()

    def skip(self, entry: ToolCall) -> None:
        if entry.state == "waiting":
            self._end(entry, "skipped", SKIPPED)

    def always_allow(self, entry: ToolCall, arguments: dict[str, Any] | None = None) -> None:
        if entry.state == "waiting" and entry.offer and not self.toolbox.objection(entry.offer):
            self.toolbox.allow(entry.offer)
        self.approve(entry, arguments)

    async def record_of(self, entry: ToolCall) -> int | None:
        """The id of its request in the traffic, unless it was never sent or has been dropped."""
        calls = [each for each in self.entries if isinstance(each, ToolCall)]
        return await traffic_link.record_of(self.toolbox.workspace.traffic, calls, entry)

    def _model(self) -> ModelChoice:
        if choice := self._choice or models.chosen(self.toolbox.workspace.settings):
            return choice
        raise DeckError("No model is chosen. Choose one in the Agent tab.")

    def _begin(self, choice: ModelChoice) -> None:
        self._task = spawn(self._run(choice))
        self._tell()

    async def _run(self, choice: ModelChoice) -> None:
        last: Entry | None = Error("The conversation failed unexpectedly.")
        try:
            last = await self._take_steps(choice)
        except DeckError as error:
            last = Error(messages.masked(self.maskers(), str(error)))
        finally:
            if self._task is asyncio.current_task():  # or else Stop has finished it
                self._finish(last)

    async def _take_steps(self, choice: ModelChoice) -> Entry | None:
        for _ in range(self.max_steps):
            reply, offers = await self._ask_model(choice)
            if reply.refused:
                return Notice("The model refused to answer.")
            if reply.finish_reason == "length":
                return Error("The model reached its token limit. Nothing in its reply was run.")
            if not reply.calls:
                return None if reply.text.strip() else Notice("The model sent an empty reply.")
            await self._settle(self._add_calls(reply.calls, offers))
        return Notice(f"Stopped after {count(self.max_steps, 'step')}: the model had not finished.")

    async def _ask_model(self, choice: ModelChoice) -> tuple[Reply, dict[str, Offer]]:
        reply, said, task = Reply(), AssistantText(), self._task
        timer: asyncio.TimerHandle | None = None

        def show() -> None:
            nonlocal timer
            timer = None
            if self._task is task and reply.text.strip() and reply.text != said.text:
                if not said.text:
                    self.entries.append(said)
                said.text, said.refused = reply.text, reply.refused
                self.changed.emit()

        def show_soon() -> None:
            nonlocal timer
            timer = timer or asyncio.get_running_loop().call_later(SHOW_EVERY_SECONDS, show)

        async with await models.connect(choice.base_url, self._api_key) as endpoint:
            self._learn(dict(endpoint.masker.secrets))
            offers = self.toolbox.offers()
            try:
                await endpoint.complete(await self._request(choice.model, offers), reply, show_soon)
            finally:
                show()
                self.usage += reply.usage
        said.complete = reply.finish_reason != "length"
        return reply, offers

    async def _request(self, model: str, offers: dict[str, Offer]) -> bytes:
        maskers, tools = self.maskers(), {name: offer.tool for name, offer in offers.items()}
        servers = dict.fromkeys(offer.server for offer in offers.values())
        notes = {
            each.name: each.state.info.instructions for each in servers if isinstance(each.state, Running)
        }
        entries = [
            replace(each, offer=None, call=None) if isinstance(each, ToolCall) else each
            for each in self.entries
        ]

        def write() -> bytes:
            declared = [messages.masked(maskers, messages.declaration(*each)) for each in tools.items()]
            return messages.request(
                model, messages.system(notes, maskers) + messages.history(entries), declared
            )

        return await asyncio.to_thread(write)

    def _add_calls(self, asked: list[AskedCall], offers: dict[str, Offer]) -> list[ToolCall]:
        used = {"", *(each.id for each in self.entries if isinstance(each, ToolCall))}
        calls: list[ToolCall] = []
        for each in asked:
            call_id = f"call_{secrets.token_hex(8)}" if each.id in used else each.id
            used.add(call_id)
            calls.append(ToolCall(call_id, each.name, "".join(each.pieces), opens_turn=not calls))
            self._read(calls[-1], offers.get(each.name))
        self.entries += calls
        self._tell()
        return calls

    def _read(self, entry: ToolCall, offer: Offer | None) -> None:
        try:
            entry.arguments = messages.read_arguments(entry.arguments_text)
            self._learn(entry.arguments, offer.tool.marked_secret if offer else frozenset())
        except DeckError as error:
            wrote = one_line(entry.arguments_text, 500)
            entry.state, entry.result = "failed", f"Not run. The arguments cannot be read: {error}\n{wrote}"
        if offer is None:
            name = one_line(entry.model_name, 100)
            entry.state, entry.result = "failed", f'Not run. No tool named "{name}" is available.'
        else:
            entry.offer, entry.server_name = offer, offer.server.name
            entry.server_key, entry.tool_name = offer.pick

    async def _settle(self, calls: list[ToolCall]) -> None:
        """Allowed calls run one by one, in order. The person may approve the others in any order."""
        for entry in calls:
            if entry.state == "waiting" and entry.offer and await self._needs_no_asking(entry.offer):
                self._approve(entry, None, relist=False)
            self.asking = entry if entry.state == "waiting" else None
            self._tell()
            await asyncio.sleep(0)  # a listener may have pressed Stop
            while entry.is_open:
                self._call_ended.clear()
                await self._call_ended.wait()

    async def _needs_no_asking(self, offer: Offer) -> bool:
        """It is allowed, or else `approve` would turn it down."""
        box = self.toolbox
        confirmed = box.is_allowed(offer.pick) and await box.is_still_listed(offer)
        return bool(box.objection(offer)) or (bool(confirmed) and box.is_allowed(offer.pick))

    async def _call(self, entry: ToolCall, offer: Offer, arguments: dict[str, Any], *, relist: bool) -> None:
        """The only way to a server. Nothing is awaited between the last checks and the call."""
        async with self._sending:
            changed = relist and await self.toolbox.is_still_listed(offer) is False
        if entry.state != "running":
            return
        if objection := CHANGED if changed else self.toolbox.objection(offer):
            self._end(entry, "skipped", f"Not run. {objection}")
            return
        entry.sent_at = time.time()
        entry.call = call = offer.server.call_tool(offer.tool.name, arguments)
        call.changed.connect(self.changed.emit)
        self._tell()
        outcome = await call.wait()
        text = await asyncio.to_thread(messages.outcome_text, outcome, self.maskers())
        if entry.state == "running":
            self._end(
                entry, "done" if isinstance(outcome, Answered) and not outcome.is_error else "failed", text
            )

    def _end(self, entry: ToolCall, state: CallState, result: str) -> None:
        entry.state, entry.result = state, result
        self._call_ended.set()
        self._tell()

    def _finish(self, last: Entry | None) -> None:
        self._task = None
        unfinished = [each for each in self.entries if isinstance(each, ToolCall) and each.is_open]
        for entry in unfinished:
            if not entry.call:  # it may be approved, but it has not left
                entry.state = "waiting"
        close_calls(self.entries)
        for entry in unfinished:
            if entry.call:
                entry.call.cancel()
        if last:
            self.entries.append(last)
        self._tell()

    def _learn(self, arguments: dict[str, Any], marked: frozenset[str] = frozenset()) -> None:
        next(iter(self._maskers)).learn(arguments, marked)

    def _tell(self) -> None:
        if self.asking and self.asking.state != "waiting":
            self.asking = None
        self.progressed.emit()
        self.changed.emit()


def close_calls(entries: list[Entry]) -> None:
    for entry in entries:
        if isinstance(entry, ToolCall) and entry.state == "waiting":
            entry.state, entry.result = "skipped", "Not run. The conversation was stopped first."
        elif isinstance(entry, ToolCall) and entry.state == "running":
            entry.state, entry.result = "failed", f"{messages.NO_RESULT} It may have had an effect."


def _holds_mask(arguments: dict[str, Any]) -> bool:
    return MASK.encode() in encode(arguments)
