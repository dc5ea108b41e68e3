"""Which rows a JSON document has, given what is unfolded. Only a value that was looked at is an object."""

import json
from array import array
from bisect import bisect_right, insort
from collections.abc import Generator, Iterator
from itertools import islice

import msgspec

from manager.base import rawjson
from manager.base.limits import MAX_NESTING

INLINE_BYTES = 48  # a list of scalars up to this long stays on one line
OPEN_ROWS = 400  # a document starts unfolded for about this many rows
STEP_BYTES = 20_000  # how much is indexed between pauses


def path_step(name: str) -> str:
    return f".{name}" if name.isidentifier() else f"[{json.dumps(name, ensure_ascii=False)}]"


class Node:
    def __init__(
        self, value: msgspec.Raw, key: msgspec.Raw | None = None, parent: "Node | None" = None, place: int = 0
    ) -> None:
        self.value, self.key, self.parent, self.place = value, key, parent, place
        self.kind = rawjson.kind(value)
        self.depth: int = parent.depth + 1 if parent else 0
        self.inline = self._inline_items()
        self.foldable = rawjson.is_container(value) and self.inline is None
        self.open = False
        self.ends = array("I")  # of the children found so far; plain numbers cost the collector nothing
        self.indexed = not self.foldable
        self._inner_rows = 0
        self._scan = rawjson.child_ends(value) if self.foldable else iter(())
        self._children: dict[int, Node] = {}
        self._open_places: list[int] = []

    def _inline_items(self) -> list[msgspec.Raw] | None:
        if not rawjson.is_container(self.value) or len(self.value) > 20 * INLINE_BYTES:
            return None
        if self.kind == "object":
            return None if bytes(self.value)[1:-1].strip() else []
        items = [item for _, item in islice(rawjson.children(self.value), INLINE_BYTES // 3 + 1)]
        short = sum(len(item) + 2 for item in items) <= INLINE_BYTES
        return items if short and not any(map(rawjson.is_container, items)) else None

    @property
    def rows(self) -> int:
        return self._inner_rows + 2 if self.open else 1

    @property
    def too_deep(self) -> bool:
        return self.foldable and self.depth >= MAX_NESTING

    @property
    def is_last(self) -> bool:
        return not self.parent or (self.parent.indexed and self.place == len(self.parent.ends) - 1)

    def index_more(self) -> None:
        known = len(self.ends)
        pause = (self.ends[-1] if known else 0) + STEP_BYTES
        for end in self._scan:
            self.ends.append(end)
            if pause < end < len(self.value) - 100:
                break
        else:
            self.indexed = True
        self._grow(len(self.ends) - known)

    def index_all(self) -> Iterator[None]:
        while not self.indexed:
            self.index_more()
            yield

    def child(self, place: int) -> "Node":
        if place not in self._children:
            key, value = rawjson.child(self.value, self.ends[place - 1] if place else 1, self.ends[place])
            self._children[place] = Node(value, key, self, place)
        return self._children[place]

    def release(self) -> None:
        """Breaks the cycles, which would keep a large document until the next full collection."""
        nodes = [self]
        while nodes:
            node = nodes.pop()
            nodes += node._children.values()
            node._children.clear()

    def set_open(self, wanted: bool) -> None:
        if wanted == self.open or not self.foldable or self.too_deep:
            return
        before, self.open = self.rows, wanted
        if self.parent:
            if wanted:
                insort(self.parent._open_places, self.place)
            else:
                self.parent._open_places.remove(self.place)
            self.parent._grow(self.rows - before)

    def _grow(self, rows: int) -> None:
        node: Node | None = self
        while node:
            node._inner_rows += rows
            node = node.parent if node.open else None

    def unfold(self) -> Iterator[None]:
        """Opens this value and those inside it, from the top, until some screens are full."""
        rows, unfinished = 0, []
        levels: list[Iterator[Node]] = [iter([self])]
        while levels and rows < OPEN_ROWS:
            node = next(levels[-1], None)
            if node is None:
                levels.pop()
                continue
            rows += 1
            if node.foldable and not node.too_deep:
                node.set_open(True)
                node.index_more()
                levels.append(map(node.child, range(len(node.ends))))
                unfinished.append(node)
                yield
        for node in unfinished:
            yield from node.index_all()

    def open_to(self, offset: int) -> "Generator[None, None, Node]":
        """Unfolds down to the innermost value whose text or key holds that byte of this one."""
        node = self
        while node.foldable and not node.too_deep and offset > 0:
            yield from node.index_all()
            place = bisect_right(node.ends, offset)
            if place == len(node.ends):
                break
            node.set_open(True)
            child = node.child(place)
            node, offset = child, offset - (node.ends[place] - len(child.value))
        return node

    def span(self) -> tuple[int, int]:
        """Where it lies in the document, with its key."""
        if not self.parent:
            return 0, len(self.value)
        origin = self.parent.span()[1] - len(self.parent.value)
        return origin + (self.parent.ends[self.place - 1] if self.place else 1), origin + self.parent.ends[
            self.place
        ]

    def at(self, row: int) -> "tuple[Node, bool]":
        """The value on a row, counted from this one's, and whether the row is its closing bracket."""
        node = self
        while 0 < row < node.rows - 1:
            node, row = node._child_on(row - 1)
        return node, row > 0

    def _child_on(self, row: int) -> "tuple[Node, int]":
        for place in self._open_places:
            if row < place:
                break
            inner = self._children[place]
            if row < place + inner.rows:
                return inner, row - place
            row -= inner.rows - 1
        return self.child(row), 0

    def row(self) -> int:
        row, node = 0, self
        while parent := node.parent:
            above = (parent._children[place] for place in parent._open_places if place < node.place)
            row += 1 + node.place + sum(sibling.rows - 1 for sibling in above)
            node = parent
        return row

    def path(self) -> str:
        """As JSONPath, such as `$.tickets[0]["due date"]`."""
        steps, node = [], self
        while node.parent:
            steps.append(f"[{node.place}]" if node.key is None else path_step(rawjson.text(node.key)))
            node = node.parent
        return "$" + "".join(reversed(steps))
