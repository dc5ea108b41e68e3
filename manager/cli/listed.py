"""Printing what a server lists."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec

from manager.cli.output import say_table, warn
from manager.cli.results import print_result
from manager.workspace.offered import Offered

Item = TypeVar("Item", bound=Offered)


def print_listed(
    items: Sequence[Item], cells: Callable[[Item], Sequence[str]], if_none: str, *, as_json: bool
) -> int:
    if as_json:
        print_result(msgspec.Raw(msgspec.json.encode([item.raw for item in items])), as_json=True)
    elif items:
        say_table(list(map(cells, items)))
    else:
        warn(if_none)
    return 0
