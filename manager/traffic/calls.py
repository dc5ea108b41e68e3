"""Requests taken together with their responses: for a timeline, and summed up by tool."""

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from manager.traffic.database import IS_CANCELLED, IS_PENDING
from manager.traffic.filter import Field, Or
from manager.traffic.liveness import is_alive
from manager.traffic.records import CallSpan, Query, ToolStatistics
from manager.traffic.scan import scan
from manager.traffic.search import compile_query
from manager.traffic.session import WANTED, Session, as_json

_AT_ONCE = 4000
_REQUESTS = f"SELECT json_group_array(DISTINCT request) FROM exchanges WHERE record {WANTED} AND request"
_CALLS = f"""FROM exchanges CROSS JOIN records AS asked ON asked.id = record
    CROSS JOIN runs ON runs.id = asked.run LEFT JOIN records AS answer ON answer.id = response
    WHERE record {WANTED}"""
_SPANS = f"""SELECT json_group_array(json_array(record, runs.id, server, asked.method, tool, asked.time,
    seconds, answer.is_error, {IS_PENDING}, {IS_CANCELLED}, iif(ended, NULL, pid), born)) {_CALLS}"""
_SUMS = f"""SELECT json_group_array(json(sums)) FROM (
    SELECT json_array(server, tool, count(*), total(answer.is_error), total(asked.size), total(answer.size),
        coalesce(max(answer.size), 0), json_group_array(seconds) FILTER (WHERE seconds IS NOT NULL)) AS sums
    {_CALLS} GROUP BY server, tool)"""


@dataclass
class _Tally:
    calls: int = 0
    errors: int = 0
    request_bytes: int = 0
    response_bytes: int = 0
    largest: int = 0
    seconds: list[Sequence[float]] = field(default_factory=list)  # each sorted: one sort would hold the GIL


def latest_calls(session: Session, query: Query, limit: int) -> list[CallSpan]:
    search = compile_query(query, Or((Field("kind", "request"), Field("kind", "response"))))
    requests: set[int] = set()
    for ids in scan(session, search, backwards=True):
        requests.update(session.json(_REQUESTS, (as_json(ids),)))
        if ids and sum(request >= ids[0] for request in requests) >= limit:
            break
    alive = cache(is_alive)
    spans = []
    for *about, is_error, is_pending, is_cancelled, pid, born in session.json(
        _SPANS, (as_json(heapq.nlargest(limit, requests)),)
    ):
        about += [bool(is_error), bool(is_pending), bool(is_cancelled), alive(pid, born)]
        spans.append(CallSpan(*about))
    return sorted(spans, key=lambda span: span.id)


def statistics(session: Session, query: Query) -> Iterator[list[ToolStatistics] | None]:
    tallies: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
    counted: defaultdict[int, bytearray] = defaultdict(lambda: bytearray(1 << 16))  # far smaller than a set
    for ids in scan(session, compile_query(query, Field("tool", "*"))):
        yield None
        for start in range(0, len(ids), _AT_ONCE):
            fresh = []
            for request in session.json(_REQUESTS, (as_json(ids[start : start + _AT_ONCE]),)):
                if not counted[request >> 16][request & 0xFFFF]:
                    counted[request >> 16][request & 0xFFFF] = True
                    fresh.append(request)
            sums = session.json(_SUMS, (as_json(fresh),))
            for server, tool, calls, errors, sent, received, largest, seconds in sums:
                tally = tallies[server, tool]
                tally.calls += calls
                tally.errors += int(errors)
                tally.request_bytes += int(sent)
                tally.response_bytes += int(received)
                tally.largest = max(tally.largest, largest)
                tally.seconds.append(array("d", sorted(seconds)))
    found = [_summed_up(*key, tally) for key, tally in tallies.items()]
    yield sorted(found, key=lambda each: (-each.calls, each.server, each.tool))


def _summed_up(server: str, tool: str, tally: _Tally) -> ToolStatistics:
    answered = sum(map(len, tally.seconds))
    ordered = array("d", heapq.merge(*tally.seconds))
    p50, p95 = (ordered[math.ceil(answered * share / 100) - 1] if answered else None for share in (50, 95))
    sizes = (tally.request_bytes, tally.response_bytes, tally.largest)
    return ToolStatistics(server, tool, tally.calls, answered, tally.errors, p50, p95, *sizes)
