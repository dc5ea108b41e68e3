"""Follows one run, line by line, for the rules that depend on what was said before."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from msgspec import Raw

from manager.base import rawjson
from manager.base.splice import MASK
from manager.base.text import one_line
from manager.traffic.lints import capabilities, envelope
from manager.traffic.lints.capabilities import STATELESS_SINCE, Declared
from manager.traffic.lints.envelope import Id, Members, members, small
from manager.traffic.lints.rules import problem
from manager.traffic.records import FROM_SERVER, TO_SERVER, Problem

MOST_STRAY_LINES = 1000  # that are marked in one run
PROMPT_SECONDS = 10  # for a client to answer what needs no person

_META = "io.modelcontextprotocol/"
_NEED_NO_PERSON = ("ping", "roots/list")
_OPPOSITE = {TO_SERVER: FROM_SERVER, FROM_SERVER: TO_SERVER}


@dataclass(slots=True)
class Request:
    record_id: int
    time: float
    method: str
    revision: str
    name: str = ""  # of the tool or prompt
    cursor: str | None = None
    client: Declared | None = None  # what a stateless request declares
    lacking: str = ""  # a capability of the server's that it needs
    is_owed: bool = True  # an answer must come


@dataclass(frozen=True, slots=True)
class Answer:
    """A result, for the checks of what it holds."""

    record_id: int
    direction: int
    request: Request
    result: Raw
    members: Members
    revision: str


class Conversation:
    """Directions are positions in `records.DIRECTIONS`, and stand for the side that sends that way."""

    def __init__(
        self, check: Callable[[Answer], Iterable[Problem]], on_new_tools: Callable[[], None]
    ) -> None:
        self.is_whole = False  # no line is missing, from the start on
        self.is_remote = False
        self._check = check
        self._on_new_tools = on_new_tools
        self._revision = ""
        self._declared: dict[int, Declared | None] = {TO_SERVER: None, FROM_SERVER: None}
        self._waiting: dict[tuple[int, Id], list[Request]] = {}
        self._answered: set[tuple[int, Id]] = set()
        self._stray_lines = 0

    @property
    def lacks_logging(self) -> bool:
        declared = self._declared[FROM_SERVER]
        return declared is not None and not capabilities.has(declared, "logging")

    def line(self, record_id: int, time: float, direction: int, text: bytes) -> Iterator[Problem]:
        try:
            message = envelope.read(text)
        except rawjson.NotJsonError as error:
            yield from self._unreadable(record_id, direction, text, str(error))
            return
        if not envelope.is_meant_as_message(message):
            yield from self._unreadable(record_id, direction, text, "")
            return
        faults = list(envelope.faults(message))
        for rule in faults:
            said = str(memoryview(message.get("id", b"missing"))[:60], errors="replace")
            yield problem(rule, record_id, direction, id=said)
        rpc_id = envelope.id_of(message)
        method, params = small(message.get("method"), str) or "", members(message.get("params"))
        if "method" not in message:
            if rpc_id is not None:
                yield from self._response(record_id, direction, rpc_id, message)
        elif rpc_id is None:
            yield from self.notification(record_id, direction, method, params)
        else:
            request = Request(record_id, time, method, self._revision, is_owed=not faults)
            yield from self._request(request, direction, rpc_id, params)

    def batch(self, record_id: int, direction: int) -> Iterator[Problem]:
        if self._revision != "2025-03-26" and (self._revision or self.is_whole):
            yield problem("batch", record_id, direction)

    def notification(self, record_id: int, direction: int, method: str, params: Members) -> Iterator[Problem]:
        if method == "notifications/cancelled":
            rpc_id = small(params.get("requestId"), Id)
            for request in self._waiting.get((direction, rpc_id), ()):
                request.is_owed = False
        elif method == "notifications/tools/list_changed":
            self._on_new_tools()
        need, declared = capabilities.NOTIFICATIONS.get(method), self._declared[direction]
        if need and declared is not None and not capabilities.has(declared, need):
            yield problem("own-capability", record_id, direction, did="sent", method=method, capability=need)

    def server_left(self, time: float) -> Iterator[Problem]:
        """It ended without being asked to."""
        if not (self.is_whole and self._answered):  # a failed start, or an export of the requests alone
            return
        for (direction, _), requests in self._waiting.items():
            for request in requests:
                is_late = request.method in _NEED_NO_PERSON and time - request.time > PROMPT_SECONDS
                if request.is_owed and (direction == TO_SERVER or is_late):
                    request.is_owed = False
                    yield problem(
                        "unanswered", request.record_id, _OPPOSITE[direction], method=request.method
                    )

    def stray(self, record_id: int, direction: int, text: bytes) -> Iterator[Problem]:
        if self.is_remote:
            if said := one_line(text[:400].decode(errors="replace"), 80):  # an empty event primes a stream
                yield problem("stream", record_id, what=f'"{said}"')
            return
        self._stray_lines += 1
        if self._stray_lines <= MOST_STRAY_LINES:
            said = one_line(text[:400].decode(errors="replace"), 80)
            rule = "stdout" if direction == FROM_SERVER else "stdin"
            yield problem(rule, record_id, direction, what=f'"{said}"' if said else "a blank line")
        elif self._stray_lines == MOST_STRAY_LINES + 1 and direction == FROM_SERVER:
            yield problem("stdout-flood", record_id, most=MOST_STRAY_LINES)

    def _unreadable(self, record_id: int, direction: int, text: bytes, why: str) -> Iterator[Problem]:
        is_json_log = not why and not text[:300].lstrip().startswith(b"[")
        if is_json_log or not envelope.mentions_json_rpc(text):
            yield from self.stray(record_id, direction, text)
            return
        for rpc_id in envelope.ids_in(text):  # one problem is enough for one broken line
            for request in self._waiting.get((_OPPOSITE[direction], rpc_id), ()):
                request.is_owed = False
            if b'"method"' in text[:300]:
                self._waiting.setdefault((direction, rpc_id), [Request(record_id, 0, "", "", is_owed=False)])
        if not why:
            yield problem("bad-batch", record_id, direction)
        elif why != rawjson.TOO_DEEP:  # a limit of ours, not of the protocol
            yield problem("json", record_id, direction, why=why.removeprefix("Not JSON: "))

    def _request(self, request: Request, direction: int, rpc_id: Id, params: Members) -> Iterator[Problem]:
        method, key = request.method, (direction, rpc_id)
        if direction == TO_SERVER:
            self._note_client_request(request, params)
        is_stateless = request.revision >= STATELESS_SINCE
        # With no session, an id is free again once its request is over.
        is_open = any(each.is_owed for each in self._waiting.get(key, ()))
        was_used = (
            not is_stateless and method != "initialize" and (key in self._answered or key in self._waiting)
        )
        if self.is_remote:
            # A request that HTTP refused is sent again as it was. A server's ids begin anew with each
            # session, and one that keeps no session has a new one for each request.
            if method == "initialize":
                self._waiting = {each: asked for each, asked in self._waiting.items() if each[0] == TO_SERVER}
            is_open, was_used = is_open and direction == FROM_SERVER, False
        if (is_open or was_used) and MASK not in str(rpc_id):
            yield problem("reused-id", request.record_id, direction, id=_spelled(rpc_id))
        if (is_stateless or self.is_remote) and not is_open:
            self._waiting.pop(key, None)
        self._waiting.setdefault(key, []).append(request)
        if direction == TO_SERVER:
            declared = self._declared[FROM_SERVER]
            request.lacking = capabilities.lacking_for_request(method, params, declared, request.revision)
        elif is_stateless:
            request.is_owed = False
            yield problem("stateless-request", request.record_id, method=method)
        else:
            yield from _asked(request.record_id, method, params, self._declared[TO_SERVER], request.revision)

    def _note_client_request(self, request: Request, params: Members) -> None:
        request.name, request.cursor = small(params.get("name"), str) or "", small(params.get("cursor"), str)
        meta = members(params.get("_meta"))
        if request.method == "initialize":
            self._declared[TO_SERVER] = small(params.get("capabilities"), dict)
            for requests in self._waiting.values():
                for probe in requests:  # an older server may meet the probe with silence
                    probe.is_owed &= probe.method != "server/discover"
        elif revision := small(meta.get(f"{_META}protocolVersion"), str):
            request.revision = revision
            request.client = small(meta.get(f"{_META}clientCapabilities"), dict)
        if request.method == "subscriptions/listen":
            request.is_owed = False

    def _response(self, record_id: int, direction: int, rpc_id: Id, message: Members) -> Iterator[Problem]:
        key = (_OPPOSITE[direction], rpc_id)
        if key not in self._waiting:
            if self.is_whole and (self._waiting or self._answered):  # an export may hold no requests
                rule = "answered-twice" if key in self._answered else "unknown-id"
                yield problem(rule, record_id, direction, id=_spelled(rpc_id))
            return
        request = self._waiting[key].pop(0)
        if not self._waiting[key]:
            del self._waiting[key]
        self._answered.add(key)
        has_failed = envelope.has_failed(message)
        if request.lacking:  # whose fault it is shows only now
            is_served = not has_failed and not request.lacking.startswith("tasks.requests")
            rule, side = ("own-capability", FROM_SERVER) if is_served else ("other-capability", TO_SERVER)
            facts = {"did": "served", "method": request.method, "capability": request.lacking}
            yield problem(rule, request.record_id, side, **facts)
        if "result" in message and not has_failed and request.method:
            result = members(message["result"])
            if direction == FROM_SERVER:
                yield from self._server_result(record_id, request, result)
            yield from self._check(
                Answer(record_id, direction, request, message["result"], result, self._revision)
            )

    def _server_result(self, record_id: int, request: Request, result: Members) -> Iterator[Problem]:
        kind = small(result.get("resultType"), str)
        if request.method == "initialize":
            self._revision = small(result.get("protocolVersion"), str) or ""
            self._declared[FROM_SERVER] = small(result.get("capabilities"), dict)
        elif request.method == "server/discover" and "supportedVersions" in result:
            self._revision = request.revision
            self._declared[FROM_SERVER] = small(result.get("capabilities"), dict)
        elif kind and not self._revision:  # a stateless client need not ask what the server offers
            self._revision = request.revision
        if kind == "input_required":
            for asked in map(members, members(result.get("inputRequests")).values()):
                method, params = small(asked.get("method"), str) or "", members(asked.get("params"))
                yield from _asked(record_id, method, params, request.client, request.revision)
        elif (
            kind == "task"
            and request.client is not None
            and not capabilities.has_tasks_extension(request.client)
        ):
            yield problem(
                "other-capability", record_id, method="a task", capability=capabilities.TASKS_EXTENSION
            )


def _asked(
    record_id: int, method: str, params: Members, client: Declared | None, revision: str
) -> Iterator[Problem]:
    if lacking := capabilities.lacking_for_request(method, params, client, revision):
        yield problem("other-capability", record_id, method=method, capability=lacking)


def _spelled(rpc_id: Id) -> str:
    return json.dumps(rpc_id, ensure_ascii=False)[:60]
