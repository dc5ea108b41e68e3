"""What the tests of the traffic dock share."""

import json

from manager.ui.traffic.cells import Column
from tests.support import until


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def numbered(start, stop):
    return b"".join(b"line %d\n" % number for number in range(start, stop))


def column(dock, which):
    return [dock.model.index(row, which).data() for row in range(dock.model.rowCount())]


def top_line(dock):
    return dock.model.index(dock.table.rowAt(0), Column.SUMMARY).data()


def at_bottom(dock):
    bar = dock.table.verticalScrollBar()
    return bar.value() == bar.maximum() > 0


async def has_rows(dock, count):
    await until(lambda: dock.model.rowCount() == count)


def shown_ids(dock):
    return [dock.model.ids[row] for row in range(dock.model.rowCount())]
