"""One block of a result: a caption, its faults, and the viewer that suits it."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QTextCursor, QTextDocument
from PySide6.QtWidgets import QWidget

from manager.base import rawjson
from manager.base.tasks import spawn
from manager.base.text import count
from manager.ui import theme, widgets
from manager.ui.results import saving
from manager.ui.viewers import markdown_view, search, table_view
from manager.ui.viewers.clipboard import copy_slices
from manager.ui.viewers.image_view import ImageView
from manager.ui.viewers.json_view import JsonView
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, RIGHT
from manager.workspace import result_data, results
from manager.workspace.results import Binary, Block, Link, Text

if TYPE_CHECKING:
    AnyViewer = TextView | JsonView | table_view.TableView | markdown_view.MarkdownView | ImageView

CAPTION_HEIGHT = 24
FORMS = TREE, TABLE, MARKDOWN, PLAIN = "Tree", "Table", "Markdown", "Plain"
MOST_TABLE_BYTES = 20_000_000


class BlockView(QWidget):
    """Lays its parts out by hand, so that its viewer has the right width before it is asked for a height."""

    content_changed = Signal()
    resource_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.block: Block | None = None
        self.viewer: AnyViewer | None = None
        self.revealed, self._several_forms = True, False
        self._json: msgspec.Raw | None = None
        self._rows: tuple[str, msgspec.Raw] | None = None
        self._faults: list[str] = []
        self._filled: list[AnyViewer] = []
        self._title = widgets.ElidedLabel(tone="dim", font=theme.font(11))
        self._forms = widgets.Pills(*FORMS)
        self._forms.chosen.connect(self._choose_pill)
        self._reveal = widgets.button("Show", self._toggle, kind="link")
        acts = {"Read": self._read, "Play": self._play, "Copy": self._copy, "Save": self._save}
        self._links = {title: widgets.button(title, act, kind="link") for title, act in acts.items()}
        for link in (self._reveal, *self._links.values()):
            link.setFont(theme.font(11))
        parts = self._title, self._reveal, widgets.STRETCH, self._forms, *self._links.values()
        self._caption = widgets.panel(widgets.row(*parts, margins=(LEFT, 4, RIGHT, 0), spacing=6))
        self._caption.setParent(self)
        self._about, self.fault = widgets.label(wrap=True), widgets.label(tone="warn", wrap=True)
        for line in (self._about, self.fault):
            line.setParent(self)
            line.setFont(theme.font(12))
            line.setContentsMargins(LEFT, 2, RIGHT, 2)
        self._save_action = QAction("Save…", self)
        self._save_action.triggered.connect(self._save)
        self.text, self.tree = TextView(), JsonView()
        self._adopt(self.text)
        self._adopt(self.tree)

    @cached_property
    def table(self) -> table_view.TableView:
        self._adopt(view := table_view.TableView())
        view.content_changed.connect(self._count_rows)
        return view

    @cached_property
    def markdown(self) -> markdown_view.MarkdownView:
        self._adopt(view := markdown_view.MarkdownView())
        return view

    @cached_property
    def picture(self) -> ImageView:
        self._adopt(view := ImageView())
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.failed.connect(self._add_fault)
        view.content_changed.connect(self._measure_picture)
        return view

    @property
    def busy(self) -> bool:
        return getattr(self.viewer, "busy", False)

    @property
    def tab_stops(self) -> list[QWidget]:
        return [self._reveal, *self._forms.buttons, *self._links.values(), self.text, self.tree]

    def load(self, block: Block) -> Iterator[None]:
        """A job for a `Slicer`."""
        self.clear()
        self.block, self._faults = block, list(block.faults)
        self._title.setText(results.caption(block))
        self._about.setText(block.about if isinstance(block, Link) else "")
        self._add_fault("")
        self._offer_forms()
        self._offer_links(block)
        self._reveal.setVisible(block.folded or isinstance(block, Link))
        self._set_revealed(self._reveal.isHidden())
        if isinstance(block, Binary):
            yield from self._load_binary(block)
        elif isinstance(block, Text):
            yield from self._load_text(block)
        else:
            yield from self._load_json(block.value)

    def clear(self) -> None:
        for viewer in self._filled:
            viewer.hide()
            if isinstance(viewer, markdown_view.MarkdownView):
                viewer.set_markdown("")
            else:
                viewer.clear()
        self._filled.clear()
        self.block = self.viewer = self._json = self._rows = None

    def fit(self, width: int, most: int, *, alone: bool) -> int:
        """Lays itself out within `most` pixels and gives its height. A lone block needs no caption."""
        bare = alone and self._title.text() in ("Text", "Structured content") and self._forms.isHidden()
        self._caption.setVisible(not bare)
        self._caption.setGeometry(0, 0, width, CAPTION_HEIGHT)
        y = 0 if bare else CAPTION_HEIGHT
        for line in (self._about, self.fault):
            line.setVisible(bool(line.text()))
            if line.text():
                line.setGeometry(0, y, width, line.heightForWidth(width))
                y += line.height()
        if viewer := self.viewer:
            viewer.setVisible(self.revealed)
            if self.revealed:
                viewer.resize(width, viewer.height())
                viewer.setGeometry(0, y, width, viewer.fitting_height(max(most - y, CAPTION_HEIGHT)))
                y += viewer.height()
        return y

    def find_text(self, query: str, *, backwards: bool, afresh: bool) -> search.Search:
        """Moves to the next match. A folded block is searched too, unless it only repeats another."""
        if self.block is None or (self.block.repeat and not self.revealed):
            return False
        if not self.revealed or isinstance(self.viewer, table_view.TableView):
            if not (yield from holds(self.block, query)):
                return False
            self._set_revealed(True)
            if isinstance(self.viewer, table_view.TableView):
                self._choose(TREE)
            self.content_changed.emit()
        if isinstance(viewer := self.viewer, markdown_view.MarkdownView):
            if afresh:
                viewer.moveCursor(
                    QTextCursor.MoveOperation.End if backwards else QTextCursor.MoveOperation.Start
                )
            return viewer.find(
                query, QTextDocument.FindFlag(QTextDocument.FindFlag.FindBackward if backwards else 0)
            )
        if isinstance(viewer, TextView | JsonView):
            return (yield from viewer.find_text(query, backwards=backwards, afresh=afresh))
        return False

    def drop_match(self) -> None:
        if isinstance(self.viewer, markdown_view.MarkdownView):
            self.viewer.moveCursor(QTextCursor.MoveOperation.NoMove)
        elif isinstance(self.viewer, TextView | JsonView):
            self.viewer.drop_match()

    def _adopt(self, viewer: "AnyViewer") -> None:
        viewer.setParent(self)
        viewer.hide()
        viewer.addAction(self._save_action)
        viewer.content_changed.connect(self.content_changed)
        self.setTabOrder(self._links["Save"], viewer)

    def _load_binary(self, block: Binary) -> Iterator[None]:
        if result_data.is_image(block):
            if self._use(self.picture):
                self.picture.set_slices(result_data.slices(block))
            return
        try:
            for _ in result_data.slices(block):
                yield
        except result_data.NotBase64Error as error:
            self._add_fault(str(error))
            return
        if result_data.is_textual(block):
            yield from self._load_text(block)

    def _load_text(self, block: Block) -> Iterator[None]:
        forms = [PLAIN]
        if isinstance(block, Text):
            start = results.opening(block)
        else:
            start = next(result_data.slices(block), b"")[:500].decode(errors="replace")
        if start.lstrip().startswith(("{", "[")):
            document = bytearray()
            for piece in result_data.slices(block):
                document += piece
                yield
            try:
                value = rawjson.checked(document)
            except rawjson.NotJsonError:
                pass
            else:
                yield
                yield from self._load_json(value, PLAIN)
                return
        kind = result_data.media_type(block)
        if kind in ("", "text/markdown") and len(block.value) <= 6 * markdown_view.MOST_CHARACTERS:
            text = _decoded(block)
            if (kind or markdown_view.may_be_markdown(text)) and markdown_view.can_render(text):
                forms.insert(0 if kind or markdown_view.is_plainly_markdown(text) else 1, MARKDOWN)
        self._offer_forms(*forms)

    def _load_json(self, value: msgspec.Raw, *more_forms: str) -> Iterator[None]:
        self._json = value
        self._offer_forms(TREE, *more_forms)
        if len(value) <= MOST_TABLE_BYTES and not isinstance(self.block, Link):
            yield
            try:
                self._rows = table_view.find_rows(value)
            except rawjson.NotJsonError:  # the tree says why
                return
            if self._rows:
                self._offer_forms(TREE, TABLE, *more_forms)

    def _offer_forms(self, *forms: str) -> None:
        """The first is shown."""
        for form, pill in zip(FORMS, self._forms.buttons, strict=True):
            pill.setVisible(form in forms)
        self._several_forms = len(forms) > 1
        self._forms.setVisible(self._several_forms and self.revealed)
        if forms:
            self._choose(forms[0])

    def _offer_links(self, block: Block) -> None:
        binary = isinstance(block, Binary)
        offered = {
            "Read": isinstance(block, Link),
            "Play": binary and result_data.media_type(block) in result_data.AUDIO_SUFFIXES,
            "Copy": not binary and not block.folded,
            "Save": not isinstance(block, Link) and not block.folded,
        }
        for title, link in self._links.items():
            link.setVisible(offered[title])
            link.setAccessibleName(f"{title} {self._title.text()}")

    def _choose_pill(self, number: int) -> None:
        self._choose(FORMS[number])

    def _choose(self, form: str) -> None:
        assert self.block
        self._forms.buttons[FORMS.index(form)].setChecked(True)
        self._title.setText(results.caption(self.block))
        if form == TREE and self._json is not None and self._use(self.tree):
            self.tree.set_json(self._json)
        elif form == TABLE and self._rows and self._use(self.table):
            self.table.set_rows(*self._rows)
        elif form == MARKDOWN and self._use(self.markdown):
            self.markdown.set_markdown(_decoded(self.block))
        elif form == PLAIN and self._use(self.text):
            self.text.set_slices(result_data.slices(self.block))
        if form == TABLE:
            self._count_rows()
        self.content_changed.emit()

    def _use(self, viewer: "AnyViewer") -> bool:
        """Makes it the one shown, and says whether it has yet to be given the block."""
        if self.viewer and self.viewer is not viewer:
            self.viewer.hide()
        self.viewer = viewer
        viewer.setAccessibleName(self._title.text())
        if viewer in self._filled:
            return False
        self._filled.append(viewer)
        return True

    def _count_rows(self) -> None:
        if self._rows and self.viewer is self.table:
            rows = self.table.rows
            misfits = f" · {rows.misfits:,} whole only in the tree" if rows.misfits else ""
            self._title.setText(f"{self._rows[0]} · {count(rows.rowCount(), 'row')}{misfits}")

    def _measure_picture(self) -> None:
        if self.block and not self.picture.image.isNull():
            self._title.setText(f"{results.caption(self.block)} · {self.picture.accessibleDescription()}")

    def _add_fault(self, message: str) -> None:
        self._faults += [message] if message else []
        self.fault.setText("\n".join(f"⚠ {fault}" for fault in self._faults))

    def _toggle(self) -> None:
        self._set_revealed(not self.revealed)
        self.content_changed.emit()

    def _set_revealed(self, revealed: bool) -> None:
        self.revealed = revealed
        self._forms.setVisible(self._several_forms and revealed)
        self._reveal.setText("Hide" if revealed else "Show")
        self._reveal.setAccessibleName(f"{self._reveal.text()} {self._title.text()}")

    def _read(self) -> None:
        assert self.block
        self.resource_asked.emit(self.block.uri)

    def _play(self) -> None:
        assert self.block
        spawn(saving.play(self.block))

    def _copy(self) -> None:
        assert self.block
        copy_slices(
            [self.block.uri.encode()] if isinstance(self.block, Link) else result_data.slices(self.block)
        )

    def _save(self) -> None:
        assert self.block
        spawn(saving.save(self, self.block))


def holds(block: Block, query: str) -> search.Search:
    """Whether it has a match, without showing it."""
    if isinstance(block, Binary):
        return False
    return bool((yield from search.find(memoryview(block.value), query, 0, backwards=False, in_json=True)))


def _decoded(block: Block) -> str:
    return result_data.whole(block).decode(errors="replace")
