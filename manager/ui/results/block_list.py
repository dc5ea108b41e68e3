"""A result's blocks, one under another, a page of them at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from manager.ui import theme, widgets
from manager.ui.results.block_view import CAPTION_HEIGHT, BlockView, holds
from manager.ui.viewers.search import Search
from manager.ui.viewers.slicer import Slicer
from manager.ui.viewers.viewer import LEFT, RIGHT
from manager.workspace.results import Block

PAGE = 20
LEAST_SHARE = 130  # pixels that a long block gets, however many others there are


class BlockList(QWidget):
    resource_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._source: Callable[[], Iterable[Block]] = tuple
        self._first = self._total = self._used = 0
        self._views: list[BlockView] = []
        self._work = Slicer(self)
        self._work.advanced.connect(self._arrange)
        self._sheet = QWidget()
        self.foot = widgets.label(wrap=True)  # follows the last block
        self.foot.setParent(self._sheet)
        self._matched: BlockView | None = None
        self._scroll = QScrollArea()
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self._sheet)
        self._place = widgets.ElidedLabel(tone="dim", font=theme.font(12))
        self._back = [self._link("First", lambda: 0), self._link("Previous", lambda: self._first - PAGE)]
        self._on = [
            self._link("Next", lambda: self._first + PAGE),
            self._link("Last", lambda: (self._total - 1) // PAGE * PAGE),
        ]
        parts = self._place, widgets.STRETCH, *self._back, *self._on
        self._pager = widgets.panel(widgets.row(*parts, margins=(LEFT, 4, RIGHT, 6)))
        self._pager.hide()
        self.setLayout(widgets.column(self._scroll, self._pager, spacing=0))
        self._add_view()  # ahead of need, so that the first result is as quick as the next

    @property
    def views(self) -> list[BlockView]:
        return self._views[: self._used]

    @property
    def busy(self) -> bool:
        return self._work.busy or any(view.busy for view in self.views)

    def show_blocks(self, source: Callable[[], Iterable[Block]]) -> None:
        """`source` is read anew for each page: keeping a million blocks would stall the collector."""
        self._source, self._total = source, 0
        self._turn_to(0)

    def find_text(self, query: str, *, backwards: bool, afresh: bool) -> Search:
        """Goes on from the last match, through the blocks and over the pages."""
        while self._work.busy:
            yield
        resumed = None if afresh else self._matched
        self._matched = None
        if resumed and (yield from self._find_on_page(query, backwards, resumed)):
            return True
        if self._total <= PAGE:
            return not resumed and (yield from self._find_on_page(query, backwards, None))
        pages = set()
        for number, block in enumerate(self._source()):
            first = number // PAGE * PAGE
            ahead = not resumed or (first < self._first if backwards else first > self._first)
            if ahead and first not in pages and (yield from holds(block, query)):
                pages.add(first)
            yield
        for first in sorted(pages, reverse=backwards):
            self._turn_to(first)
            while self._work.busy:
                yield
            if (yield from self._find_on_page(query, backwards, None)):
                return True
        return False

    def drop_match(self) -> None:
        if self._matched:
            self._matched.drop_match()

    def _find_on_page(self, query: str, backwards: bool, resumed: BlockView | None) -> Search:
        views = self.views[::-1] if backwards else self.views
        for view in views[views.index(resumed) if resumed in views else 0 :]:
            if (yield from view.find_text(query, backwards=backwards, afresh=view is not resumed)):
                self._matched = view
                self._scroll.ensureVisible(0, view.geometry().center().y(), 0, view.height() // 2)
                return True
            view.drop_match()
        return False

    def _link(self, title: str, first: Callable[[], int]) -> QWidget:
        link = widgets.button(title, lambda: self._turn_to(first()), kind="link")
        link.setAccessibleName(f"{title} blocks")
        return link

    def _add_view(self) -> None:
        view = BlockView()
        view.setParent(self._sheet)
        view.hide()
        view.content_changed.connect(self.rearrange)
        view.resource_asked.connect(self.resource_asked)
        before = self._views[-1].tab_stops[-1:] if self._views else []
        for first, second in pairwise([*before, *view.tab_stops, *self._back, *self._on]):
            self.setTabOrder(first, second)  # a widget made late would come last in the whole window
        self._views.append(view)

    def _turn_to(self, first: int) -> None:
        self._work.stop()
        stale, self._first, self._used, self._matched = self.views, first, 0, None
        for view in stale:
            view.hide()
            view.clear()
        self._scroll.verticalScrollBar().setValue(0)
        self._work.run(self._fill())

    def _fill(self) -> Iterator[None]:
        for number, block in enumerate(self._source()):
            self._total = max(self._total, number + 1)
            yield
            if self._first <= number < self._first + PAGE:
                if self._used == len(self._views):
                    self._add_view()
                self._used += 1
                yield from self._views[self._used - 1].load(block)
                yield

    def rearrange(self) -> None:
        if not self._work.busy:
            self._arrange()

    def _arrange(self) -> None:
        self._update_pager()
        views, width = self.views, self.width()
        foot = self.foot.heightForWidth(width - RIGHT) if self.foot.text() and not self._work.busy else 0
        room = self.height() - foot - (0 if self._pager.isHidden() else self._pager.sizeHint().height())
        crowded = len(views) * CAPTION_HEIGHT * 2 > room
        heights = [] if crowded else self._share(room, width)
        if crowded or sum(heights) > room:
            width -= self._scroll.verticalScrollBar().sizeHint().width()
            heights = self._share(room, width)
        y = 0
        for view, height in zip(views, heights, strict=True):
            view.setGeometry(0, y, width, height)
            y += height
        self.foot.setGeometry(0, y, width, foot)
        self._sheet.resize(width, y + foot)

    def _share(self, room: int, width: int) -> list[int]:
        """Short blocks show whole, and long ones divide what is left."""
        views = self.views
        alone = self._total <= PAGE and sum(not view.block.repeat for view in views if view.block) == 1
        most = max(room if self._used <= 4 else room // 2, LEAST_SHARE)
        wanted = []
        for view in views:
            view.show()
            wanted.append(view.fit(width, most, alone=alone))
        for place, height in enumerate(sorted(wanted)):
            share = max(room // (len(wanted) - place), LEAST_SHARE)
            if height > share:
                pairs = zip(views, wanted, strict=True)
                return [
                    tall if tall <= share else view.fit(width, share, alone=alone) for view, tall in pairs
                ]
            room -= height
        return wanted

    def _update_pager(self) -> None:
        last = min(self._first + PAGE, self._total)
        self._pager.setVisible(self._total > PAGE)
        self._place.setText(f"Blocks {self._first + 1:,}–{last:,} of {self._total:,}")
        for link in self._back:
            link.setEnabled(self._first > 0)
        for link in self._on:
            link.setEnabled(last < self._total)

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
