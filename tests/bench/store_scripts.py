"""What a person does with the traffic of a large store."""

import time

from tests.bench.large_store import RARE_CALLS

JUMPS = 50
REST_SECONDS = 1


def play_on_store(person, kind, n, launched):
    table = yield from person.until("the traffic table", lambda: person.filled("traffic"))
    yield from person.until("all the rows", lambda: table.model().rowCount() == n)
    yield from person.rest(REST_SECONDS)
    if kind == "store_launch":
        return launched | {"freeze_after": person.take_freeze()}
    steps = {
        "store_scroll": _scroll(person, table),
        "store_field": _filter(person, table, "tool:tool3", lambda rows: 0 < rows < n),
        "store_rare": _filter(person, table, "tool:rare", lambda rows: rows == 2 * RARE_CALLS),
        # The word stands at both ends of the store, so these rows mean that the search has ended.
        "store_text": _filter(person, table, "needle", lambda rows: rows == RARE_CALLS + 1),
    }
    if kind != "store_memory":
        return (yield from steps[kind])
    for step in steps.values():
        yield from step
    yield from _filter(person, table, "-kind:stderr", lambda rows: rows >= n * 0.79)
    return {}


def _scroll(person, table):
    """The slowest of many jumps."""
    bar, slowest = table.verticalScrollBar(), 0.0
    person.watch_freezes()
    for jump in range(JUMPS):
        start = time.monotonic()
        bar.setValue(bar.maximum() * (jump * 37 % JUMPS) // JUMPS)
        slowest = max(slowest, (yield from person.painted("the rows", lambda: table)) - start)
        yield from person.rest(0.016)
    return {"value": slowest * 1000, "freeze": person.take_freeze()}


def _filter(person, table, text, is_expected):
    box = person.widget("trafficFilter")
    box.selectAll()
    start = person.watch_freezes()
    box.insert(text)  # as a paste does
    end = yield from person.painted(
        f"the rows of {text}", lambda: table if is_expected(table.model().rowCount()) else None
    )
    figures = {"value": (end - start) * 1000, "freeze": person.take_freeze()}
    yield from person.rest(REST_SECONDS)
    return figures | {"freeze_after": person.take_freeze()}
