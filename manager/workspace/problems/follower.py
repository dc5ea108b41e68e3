"""Takes one run's records in order, and collects their problems."""

import re
from collections.abc import Callable, Iterator

from manager.traffic.exchange import read_exchange
from manager.traffic.lints.conversation import Conversation
from manager.traffic.reader import Reader
from manager.traffic.records import DIRECTIONS, FROM_SERVER, TO_SERVER, Problem, Query, Record, RunInfo
from manager.workspace.problems.contents import Contents

# A tap cannot tell who ended its server. These are the ways in which a client does.
_ENDED_BY_CLIENT = re.compile(r"SIG(TERM|INT|HUP)|code (129|130|143)\b|tap was killed")


class Follower:
    def __init__(self, reader: Reader, rest: Callable[[], bool]) -> None:
        self.through = 0  # the last record taken
        self.found: list[Problem] = []
        self.has_ended = False
        self._reader = reader
        self._contents = Contents(rest)
        self._conversation = Conversation(self._contents.check, self._contents.forget_tools)
        self._last_lines: dict[int, int] = {}  # by direction
        self._after_gap: set[int] = set()  # directions whose next line may lack its start
        self._logs_through: int | None = 0  # None once an undeclared one is marked

    def follow(self, run: RunInfo, known_through: int = 0) -> Iterator[None]:
        """Yields after each record. Those up to `known_through` are read only for what they declare."""
        for record in self._reader.protocol_records(run.id, self.through):
            if record.id > run.last_id:
                break
            self._contents.is_replaying = record.id <= known_through
            if record.kind == "event":
                self._event(record, run)
            else:
                if not self._last_lines:
                    self._begin(record, run)
                self._line(record)
            self.through = record.id
            yield
        self._first_log(run)
        self.through = run.last_id

    def lost_lines(self) -> None:
        self._conversation.is_whole = False

    def _begin(self, first: Record, run: RunInfo) -> None:
        """A remote run has no "started" event: its opening request shows that nothing came before."""
        self._conversation.is_remote = self._reader.extra(first.id) is not None
        is_opening = first.kind == "request" and first.method in ("initialize", "server/discover")
        if self._conversation.is_remote and is_opening:
            self._conversation.is_whole = run.first_id > self._reader.extent().dropped_through

    def _line(self, record: Record) -> None:
        direction = DIRECTIONS.index(record.direction)
        if self._came_with_a_refusal(record):
            return
        self._last_lines[direction] = record.id
        may_be_cut = direction in self._after_gap
        self._after_gap.discard(direction)
        if record.kind == "stdout" and may_be_cut:
            return
        if record.kind == "stdout" and "{" not in record.summary:  # spares a flood the reading
            self.found += self._conversation.stray(record.id, direction, record.summary.encode())
        elif text := self._reader.text(record.id):
            self.found += self._conversation.line(record.id, record.time, direction, text)
        else:  # dropped meanwhile
            self.lost_lines()

    def _came_with_a_refusal(self, record: Record) -> bool:
        """The body of an HTTP error need not be an answer: it may have any id, or none."""
        if not self._conversation.is_remote or record.direction != "from_server" or record.method:
            return False
        exchange = read_exchange(self._reader.extra(record.id))
        return bool(exchange and (exchange.status or 0) >= 400)

    def _event(self, record: Record, run: RunInfo) -> None:
        match record.method:
            case "started":
                self._conversation.is_whole = run.first_id > self._reader.extent().dropped_through
            case "batch":
                sender = FROM_SERVER if record.summary.endswith("server") else TO_SERVER
                self.found += self._conversation.batch(record.id, sender)
            case "refused":
                self.lost_lines()
            case "dropped":
                self.lost_lines()
                self._excuse_cut_lines()
                self._after_gap = {TO_SERVER, FROM_SERVER}
            case "stopped" | "exited":
                self.has_ended = True
                by_client = run.tap and (not record.is_error or _ENDED_BY_CLIENT.search(record.summary))
                if record.method == "stopped" or by_client:
                    self._excuse_cut_lines()
                else:
                    self.found += self._conversation.server_left(record.time)

    def _excuse_cut_lines(self) -> None:
        last = self._last_lines.values()
        self.found = [
            each
            for each in self.found
            if not (each.record_id in last and each.sentence.endswith("truncated."))
        ]

    def _first_log(self, run: RunInfo) -> None:
        """Logs come in floods, so they are not among the records that are read."""
        if self._logs_through is None or not self._conversation.lacks_logging:
            return
        method = "notifications/message"
        query = Query(text=f"run:{run.id} method:{method} kind:notification dir:from_server")
        after, self._logs_through = max(self._logs_through, run.first_id - 1), run.last_id
        if ids := next(filter(None, self._reader.matches(query, after, run.last_id)), None):
            self.found += self._conversation.notification(ids[0], FROM_SERVER, method, {})
            self._logs_through = None
