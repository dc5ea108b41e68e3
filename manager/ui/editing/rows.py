"""Lists that grow as they are typed in: arguments, and pairs of a name and a value."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from manager.base.errors import DeckError
from manager.base.masking import literal_secret, mask_args
from manager.ui import theme
from manager.ui.widgets import button, column, row


class Line(QLineEdit):
    """A one-line editor with no limit on length."""

    def __init__(self, name: str, hint: str = "", *, mono: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setMaxLength(2**30)  # the default cuts at 32,767
        if mono:
            self.setFont(theme.mono())

    def put(self, text: str) -> None:
        self.setText(text)
        self.setCursorPosition(0)

    def conceal(self, concealed: bool) -> None:
        mode = QLineEdit.EchoMode.Password if concealed else QLineEdit.EchoMode.Normal
        if mode != self.echoMode():
            self.setEchoMode(mode)


class Row(QWidget):
    def __init__(self, noun: str, *editors: Line) -> None:
        super().__init__()
        self.editors = editors
        self.value = editors[-1]
        self.given = False  # it came from the entry, so it counts even when it is empty
        self.reveal = button("Show", kind="link")
        self.reveal.setCheckable(True)
        self.reveal.setAccessibleName(f"Show the secret in this {noun}")
        self.reveal.hide()
        self.remove = button("×", kind="link")
        self.remove.setFont(theme.font(15))
        self.remove.setAccessibleName(f"Remove this {noun}")
        self.remove.setFixedWidth(18)
        policy = self.remove.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.remove.setSizePolicy(policy)
        self.setLayout(row(*editors, self.reveal, self.remove, spacing=4))

    @property
    def filled(self) -> bool:
        return self.given or any(editor.text() for editor in self.editors)

    def mark_secret(self, secret: bool) -> None:
        self.reveal.setVisible(secret)
        self.reveal.setText("Hide" if self.reveal.isChecked() else "Show")
        self.value.conceal(secret and not self.reveal.isChecked())


class Rows(QWidget):
    """The last row is always an empty one, ready for the next item."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._box = column(spacing=4)
        self.setLayout(self._box)

    def _new_row(self) -> Row:
        raise NotImplementedError

    def _secrets(self) -> Iterable[bool]:
        """For each row, whether its value holds a secret."""
        raise NotImplementedError

    def _fill(self, items: Iterable[tuple[str, ...]]) -> None:
        old = list(self.rows)
        for texts in items:
            self._append(*texts)
        self._append()
        for item in old:
            self._drop(item)
        self._refresh()

    def _append(self, *texts: str) -> None:
        item = self._new_row()
        item.given = bool(texts)
        for editor, text in zip(item.editors, texts, strict=False):
            editor.put(text)
        self._box.addWidget(item)
        if self.rows:  # or Tab would reach a new row after the dialog's buttons
            for first, second in pairwise((self.rows[-1].remove, *item.editors, item.reveal, item.remove)):
                QWidget.setTabOrder(first, second)
        for editor in item.editors:
            editor.textChanged.connect(self._refresh)
        item.reveal.toggled.connect(self._refresh)
        item.remove.clicked.connect(lambda: self._remove(item))
        self.rows.append(item)

    def _remove(self, item: Row) -> None:
        self.rows[self.rows.index(item) + 1].editors[0].setFocus()
        self._drop(item)
        self._refresh()

    def _drop(self, item: Row) -> None:
        self.rows.remove(item)
        item.hide()
        item.deleteLater()

    def _refresh(self) -> None:
        if self.rows[-1].filled:
            self._append()
        for item, secret in zip(self.rows, self._secrets(), strict=True):
            item.mark_secret(secret)
            item.remove.setVisible(item is not self.rows[-1])
        self.changed.emit()


class Arguments(Rows):
    def put(self, args: Iterable[str]) -> None:
        self._fill((arg,) for arg in args)

    def get(self) -> tuple[str, ...]:
        return tuple(item.value.text() for item in self.rows if item.filled)

    def _new_row(self) -> Row:
        return Row("argument", Line("Argument", "One argument per row, without quotes"))

    def _secrets(self) -> Iterable[bool]:
        args = [item.value.text() for item in self.rows]
        return (arg != masked for arg, masked in zip(args, mask_args(args), strict=True))


class Pairs(Rows):
    def __init__(self, noun: str, example: str) -> None:
        super().__init__()
        self._noun = noun
        self._example = example

    def put(self, pairs: Mapping[str, str]) -> None:
        self._fill(pairs.items())

    def extend(self, pairs: Mapping[str, str]) -> None:
        typed = [(item.editors[0].text(), item.value.text()) for item in self.rows if item.filled]
        self._fill([*typed, *pairs.items()])

    def get(self) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for item in self.rows:
            name, value = item.editors[0].text().strip(), item.value.text()
            if name in pairs:
                raise DeckError(f'The {self._noun} "{name}" is there twice. Remove one.')
            if name:
                pairs[name] = value
            elif value:
                raise DeckError(f"A {self._noun} has a value but no name.")
        return pairs

    def _new_row(self) -> Row:
        name = Line(f"Name of the {self._noun}", self._example)
        name.setFixedWidth(150)
        return Row(self._noun, name, Line(f"Value of the {self._noun}", "Value"))

    def _secrets(self) -> Iterable[bool]:
        return (literal_secret(item.editors[0].text(), item.value.text()) is not None for item in self.rows)
