"""One block of a result: a caption over the viewer that suits it."""

from collections.abc import Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from manager.base import rawjson
from manager.ui import theme, widgets
from manager.ui.viewers.json_view import JsonView
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, RIGHT, Viewer
from manager.workspace import results

CAPTION_HEIGHT = 24


class BlockView(QWidget):
    content_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text, self.tree = TextView(), JsonView()
        self._block: results.Block | None = None
        self._title = widgets.ElidedLabel(tone="dim", font=theme.font(11))
        self._forms = widgets.Pills("Tree", "Plain")
        self._forms.chosen.connect(self._choose_form)
        self._reveal = widgets.button("Show", self._toggle, kind="link")
        self._reveal.setFont(theme.font(11))
        parts = self._title, self._reveal, widgets.STRETCH, self._forms
        self._caption = widgets.panel(widgets.row(*parts, margins=(LEFT, 4, RIGHT, 0)))
        self._caption.setFixedHeight(CAPTION_HEIGHT)
        self._viewers = QStackedLayout()
        self._body = widgets.panel(self._viewers)
        for viewer in (self.text, self.tree):
            self._viewers.addWidget(viewer)
            viewer.setMinimumHeight(1)
            viewer.content_changed.connect(self.content_changed)
        self.setLayout(widgets.column(self._caption, self._body, spacing=0))

    @property
    def viewer(self) -> Viewer:
        return (self.text, self.tree)[self._viewers.currentIndex()]

    @property
    def tab_stops(self) -> list[QWidget]:
        return [self._reveal, *self._forms.buttons, self.text, self.tree]

    def load(self, block: results.Block) -> Iterator[None]:
        """A job for a `Slicer`."""
        self.clear()
        self._block = block
        self._title.setText(results.caption(block))
        self.text.setAccessibleName(block.title)
        self.tree.setAccessibleName(block.title)
        self._forms.hide()
        self._reveal.setVisible(isinstance(block, results.Metadata))
        self._set_revealed(not isinstance(block, results.Metadata))
        if not isinstance(block, results.Text):
            self._viewers.setCurrentWidget(self.tree)
            self.tree.set_json(block.value)
            return
        if results.opening(block).lstrip().startswith(("{", "[")):
            yield from self._load_as_tree(block)
        if self._forms.isHidden():
            self._choose_form(1)

    def clear(self) -> None:
        if self._block:
            self._block = None
            self.text.clear()
            self.tree.clear()

    def fitting_height(self, most: int, *, alone: bool) -> int:
        """Also drops the caption from a text that is the whole result."""
        captioned = not (alone and self._title.text() == "Text" and self._forms.isHidden())
        self._caption.setVisible(captioned)
        caption = CAPTION_HEIGHT if captioned else 0
        return caption + (0 if self._body.isHidden() else self.viewer.fitting_height(most - caption))

    def _load_as_tree(self, block: results.Text) -> Iterator[None]:
        document = bytearray()
        for piece in rawjson.text_slices(block.value):
            document += piece
            yield
        try:
            value = rawjson.checked(document)
        except rawjson.NotJsonError:
            return
        yield
        self._forms.buttons[0].setChecked(True)
        self._forms.show()
        self._viewers.setCurrentWidget(self.tree)
        self.tree.set_json(value)

    def _choose_form(self, plain: int) -> None:
        self._viewers.setCurrentWidget(self.text if plain else self.tree)
        if plain and self._block:
            self.text.set_slices(rawjson.text_slices(self._block.value))
        self.content_changed.emit()

    def _toggle(self) -> None:
        self._set_revealed(self._body.isHidden())
        self.content_changed.emit()

    def _set_revealed(self, revealed: bool) -> None:
        self._body.setVisible(revealed)
        self._reveal.setText("Hide" if revealed else "Show")
        self._reveal.setAccessibleName(f"{self._reveal.text()} {self._title.text()}")
