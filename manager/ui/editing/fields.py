"""The form for one server's entry."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from manager.base.errors import DeckError
from manager.base.launch import Transport
from manager.base.tasks import spawn
from manager.base.text import count
from manager.config.editing.draft import Draft
from manager.config.pasting import drafts_from
from manager.ui import theme
from manager.ui.dialogs import choose_path
from manager.ui.editing.rows import Arguments, Line, Pairs
from manager.ui.widgets import STRETCH, Pills, button, column, label, row

_TRANSPORTS: dict[Transport, str] = {"stdio": "Local command", "http": "Remote (HTTP)", "sse": "Remote (SSE)"}
_LONGEST_COMMAND_LINE = 8192  # it is read at each key press


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(10)
        self.setVerticalSpacing(8)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, field: QWidget | QLayout) -> None:
        caption = label(title, font=theme.font(bold=True))
        caption.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        caption.setFixedSize(92, 28)
        self.addRow(caption, field)


def with_browse(line: Line, kind: Literal["open", "folder"]) -> QLayout:
    async def browse() -> None:
        if path := await choose_path(line.window(), line.accessibleName(), Path(line.text()), kind=kind):
            line.setText(str(path))

    choose = button("Browse…", lambda: spawn(browse()))
    choose.setAccessibleName(f"Browse: {line.accessibleName()}")
    return row(line, choose, spacing=6)


class EntryFields(QWidget):
    changed = Signal()

    def __init__(self, destination: QWidget) -> None:
        super().__init__()
        self._given = Draft("")  # keeps what the form has no field for
        self.name = Line("Name", "my-server", mono=False)
        self.kind = Pills(*_TRANSPORTS.values())
        self.command = Line("Command", "npx, uvx, docker or a path")
        self.split = button("", self._split, kind="link")
        self.args = Arguments()
        self.env = Pairs("variable", "NAME")
        self.cwd = Line("Folder", "Where it runs (optional)")
        self.env_file = Line("Env file", "A .env file to read (optional)")
        self.url = Line("URL", "https://example.com/mcp")
        self.headers = Pairs("header", "Header-Name")
        for rows in (self.args, self.env, self.headers):
            rows.changed.connect(self.changed)
        self._local, self._remote = QWidget(), QWidget()
        self.put(self._given)
        self._lay_out(destination)
        for line in (self.name, self.command, self.cwd, self.env_file, self.url):
            line.textChanged.connect(self.changed)
        self.command.textChanged.connect(self._offer_split)
        self.kind.chosen.connect(self._show_kind)
        self._offer_split()
        self._show_kind()

    def put(self, draft: Draft) -> None:
        self._given = draft
        self.name.put(draft.name)
        self.command.put(draft.command)
        self.args.put(draft.args)
        self.env.put({name: value for name, value in draft.env.items() if value is not None})
        self.cwd.put(draft.cwd)
        self.env_file.put(draft.env_file)
        self.url.put(draft.url)
        self.headers.put(draft.headers)
        self.kind.buttons[list(_TRANSPORTS).index(draft.transport)].click()

    def rebase(self, draft: Draft) -> None:
        """Takes what has no field from `draft`, and leaves the fields as they are."""
        self._given = draft

    def get(self) -> Draft:
        """Raises a DeckError for rows that contradict each other."""
        given = self._given
        unset = {name: None for name, value in given.env.items() if value is None}
        draft = replace(given, name=_trimmed(self.name, given.name))
        if (transport := list(_TRANSPORTS)[self.kind.current]) != "stdio":
            url, headers = _trimmed(self.url, given.url), self.headers.get()
            draft = replace(draft, command="", args=(), env={}, cwd="", env_file="")
            return replace(draft, transport=transport, url=url, headers=headers)
        return replace(
            draft,
            transport=transport,
            url="",
            headers={},
            command=_trimmed(self.command, given.command),
            args=self.args.get(),
            env={**unset, **self.env.get()},
            cwd=_trimmed(self.cwd, given.cwd),
            env_file=_trimmed(self.env_file, given.env_file),
        )

    def _lay_out(self, destination: QWidget) -> None:
        both, local, remote = Form(), Form(), Form()
        both.add("Name", self.name)
        both.add("Save in", destination)
        both.add("Runs as", row(self.kind, STRETCH))
        local.add("Command", column(self.command, row(self.split, STRETCH), spacing=2))
        local.add("Arguments", self.args)
        local.add("Environment", self.env)
        local.add("Folder", with_browse(self.cwd, "folder"))
        local.add("Env file", with_browse(self.env_file, "open"))
        remote.add("URL", self.url)
        remote.add("Headers", self.headers)
        self._local.setLayout(local)
        self._remote.setLayout(remote)
        self.setLayout(column(both, self._local, self._remote, STRETCH, margins=(0, 0, 4, 0)))

    def _show_kind(self) -> None:
        self._local.setVisible(self.kind.current == 0)
        self._remote.setVisible(self.kind.current != 0)
        self.changed.emit()

    def _as_command_line(self) -> Draft | None:
        text = self.command.text().strip()
        if " " not in text or len(text) > _LONGEST_COMMAND_LINE:
            return None
        try:
            draft = drafts_from(text)[0]
        except DeckError:
            return None
        return draft if draft.command and draft.command != text else None

    def _offer_split(self) -> None:
        words = self._as_command_line()
        self.split.setVisible(words is not None)
        if words:
            self.split.setText(f"Split into a command and {count(len(words.args), 'argument')}")

    def _split(self) -> None:
        if words := self._as_command_line():
            self.command.setFocus()
            self.command.put(words.command)
            self.args.put((*words.args, *self.args.get()))
            self.env.extend({name: value for name, value in words.env.items() if value is not None})
            self.cwd.put(self.cwd.text() or words.cwd)
            self.name.put(self.name.text() or words.name)


def _trimmed(line: Line, given: str) -> str:
    """Drops the spaces that come along with a paste, but leaves an untouched value as it was."""
    return given if line.text() == given else line.text().strip()
