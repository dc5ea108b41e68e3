"""Finds a call of the model's in the recorded traffic."""

import asyncio
from collections.abc import Sequence

from manager.agent.entries import ToolCall
from manager.traffic.records import Query
from manager.traffic.store import TrafficStore

SENT_WITHIN_SECONDS = 60  # a later request is another call's


async def record_of(store: TrafficStore, calls: Sequence[ToolCall], wanted: ToolCall) -> int | None:
    if wanted.sent_at is None:
        return None
    tool = (wanted.server_key, wanted.tool_name)
    alike = [each for each in calls if (each.server_key, each.tool_name) == tool and each.sent_at]
    alike.sort(key=lambda each: each.sent_at or 0)
    times = [each.sent_at or 0 for each in alike[: alike.index(wanted) + 1]]
    return await asyncio.to_thread(_last_of, store, *tool, times)


def _last_of(store: TrafficStore, server_key: str, tool: str, times: list[float]) -> int | None:
    """Each call, in order, takes the first request after it was sent that no earlier one took."""
    from manager.traffic.filter import quote

    store.flush()
    reader = store.reader()
    requests: list[tuple[int, float]] = []
    try:
        for ids in reader.matches(Query(server_key, text=f"kind:request tool:{quote(tool)}"), backwards=True):
            requests += [(each.id, each.time) for each in reader.records(ids) if each.tool == tool]
            if requests and min(when for _, when in requests) < times[0]:
                break
    finally:
        reader.close()
    requests.sort(reverse=True)
    found = None
    for sent in times:
        while requests and requests[-1][1] < sent:
            requests.pop()
        found = requests.pop()[0] if requests and requests[-1][1] < sent + SENT_WITHIN_SECONDS else None
    return found
