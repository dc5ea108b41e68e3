"""Draws a survey: the servers in order, the problems with their fixes, and the secrets to create."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from manager.base.text import count, one_line
from manager.ui import status, theme
from manager.ui.cloud.running import can_start
from manager.ui.widgets import (
    STRETCH,
    ElidedLabel,
    badge,
    button,
    column,
    label,
    literal,
    panel,
    restyle,
    row,
)
from manager.workspace.cloud import CloudServer, Problem, Survey
from manager.workspace.server import Server
from manager.workspace.states import Failed, Stopped

MOST_ROWS = 30  # of each kind: more would be slow to lay out
MOST_TOOLS = 40
SLICE_SECONDS = 0.008

Act = Callable[[CloudServer], object]

_ORIGINS = {"default": "built-in", "agent": "custom agent", "repository": "repository"}


class ServerRow(QWidget):
    def __init__(self, entry: CloudServer, *, unchecked: list[str], toggle: Act, add: Act) -> None:
        super().__init__()
        self.entry = entry
        name = one_line(entry.name, 60)
        self.setObjectName(f"cloudServer:{name}")
        self.setAccessibleName(name)
        self.state = label(font=theme.font(12))
        self.toggle = button("Start here", partial(toggle, entry), kind="link")
        self.cause = label(tone="error", font=theme.font(12), wrap=True)
        origin, checked = _ORIGINS[entry.origin], entry.known_tools is not None
        if entry.replaces:
            origin += f", replaces the {_ORIGINS[entry.replaces]} entry"
        head = row(ElidedLabel(name, font=theme.font(bold=True)), badge(origin), spacing=6)
        if not checked:
            head.addWidget(badge("? not checked", "warn" if unchecked else "dim"))
        head.addStretch(1)
        head.addWidget(self.state)
        if can_start(entry):
            head.addWidget(self.toggle)
        if entry.origin == "default":
            self.add = button("Add to my servers…", partial(add, entry), kind="link")
            self.add.setAccessibleName(f"Add {name} to my servers")
            head.addWidget(self.add)
        allowed = _allowed(entry)
        self.setAccessibleDescription(status.joined(origin, allowed, "" if checked else "not checked"))
        self.setLayout(
            column(head, label(allowed, wrap=True), *map(_unchecked, unchecked), self.cause, spacing=3)
        )

    def show_state(self, server: Server | None) -> None:
        state = server.state if server else Stopped()
        self.state.setText("" if isinstance(state, Stopped) else status.signed_word(state))
        restyle(self.state, tone=status.tone(state))
        verb = status.main_verb(state) if server and server.active else "Start here"
        self.toggle.setText(literal(verb))
        self.toggle.setAccessibleName(f"{verb}: {self.accessibleName()}")
        self.cause.setText(one_line(state.diagnosis.cause, 300) if isinstance(state, Failed) else "")
        self.cause.setVisible(isinstance(state, Failed))


class Report(QWidget):
    def __init__(self, *, toggle: Act, add: Act) -> None:
        super().__init__()
        self.rows: list[ServerRow] = []
        self._toggle, self._add = toggle, add
        self._sections = column(STRETCH, margins=(0, 0, 8, 0), spacing=16)
        self.setLayout(self._sections)

    async def fill(self, survey: Survey) -> None:
        """A little at a time, so that a long one does not hold up the window."""
        sections = (
            ("Servers, in the order that it loads them", "cloudServers", self._servers(survey)),
            (f"Problems {len(survey.problems) or ''}", "cloudProblems", _problems(survey.problems)),
            ("Secrets to create", "cloudSecrets", _secrets(survey.secrets)),
        )
        due = time.monotonic() + SLICE_SECONDS
        for title, name, parts in sections:
            lines = column(caption(title), spacing=6)
            frame = panel(lines)
            frame.setObjectName(name)
            frame.setAccessibleName(title)
            self._sections.insertWidget(self._sections.count() - 1, frame)
            for part in parts:
                lines.addWidget(part)
                part.ensurePolished()
                part.sizeHint()  # measures its text now
                if time.monotonic() > due:
                    await asyncio.sleep(0.001)
                    due = time.monotonic() + SLICE_SECONDS

    def _servers(self, survey: Survey) -> Iterator[QWidget]:
        for entry in survey.servers[:MOST_ROWS]:
            unchecked = [each.message for each in survey.not_checked if each.server == entry.name]
            self.rows.append(ServerRow(entry, unchecked=unchecked, toggle=self._toggle, add=self._add))
            yield _card(self.rows[-1])
        yield from _rest(survey.servers)
        general = [each.message for each in survey.not_checked if not each.server]
        yield from map(_unchecked, general[:MOST_ROWS])


def caption(text: str) -> QWidget:
    return label(text.upper(), tone="dim", font=theme.font(11, bold=True))


def _problems(problems: Sequence[Problem]) -> Iterator[QWidget]:
    yield from map(_problem, sorted(problems, key=lambda problem: problem.severity != "error")[:MOST_ROWS])
    yield from _rest(problems)
    if not problems:
        yield _note("✓ None found in what could be checked.")


def _secrets(names: Sequence[str]) -> Iterator[QWidget]:
    yield from map(_secret, names[:MOST_ROWS])
    yield from _rest(names)
    yield _note("Add each to the repository's Agents secrets, on GitHub." if names else "None.")


def _note(text: str) -> QWidget:
    return label(text, tone="dim", font=theme.font(12), wrap=True)


def _unchecked(message: str) -> QWidget:
    return _note(f"Not checked: {one_line(message, 400)}")


def _card(content: QWidget) -> QWidget:
    return panel(column(content, margins=(10, 7, 10, 7)), "card")


def _rest(items: Sequence[object]) -> list[QWidget]:
    more = len(items) - MOST_ROWS
    return [label(f"And {more:,} more: `mcp-deck cloud` lists them all.", tone="dim")] if more > 0 else []


def _allowed(entry: CloudServer) -> str:
    if "*" in entry.tools:
        known = entry.known_tools
        return "All tools" + ("" if known is None else f" ({len(known):,} at its last run here)")
    if not entry.tools:
        return "No tools are allowed"
    names = ", ".join(one_line(name, 60) for name in entry.tools[:MOST_TOOLS])
    return f"{count(len(entry.tools), 'tool')}: {names}{', …' if len(entry.tools) > MOST_TOOLS else ''}"


def _problem(problem: Problem) -> QWidget:
    word, tone = ("✗ Error", "error") if problem.severity == "error" else ("△ Warning", "warn")
    place = f"{problem.path.name}:{problem.line}" if problem.path else f"line {problem.line}"
    where = status.joined(one_line(problem.server or "", 60), one_line(place) if problem.line else "")
    head = row(
        label(word, tone=tone, font=theme.font(12, bold=True)), ElidedLabel(where, tone="dim"), STRETCH
    )
    lines = column(head, label(one_line(problem.message, 600), wrap=True), margins=(0, 0, 0, 4), spacing=2)
    if problem.fix:
        lines.addWidget(label(f"Fix: {one_line(problem.fix, 600)}", tone="dim", wrap=True))
    return panel(lines)


def _secret(name: str) -> QWidget:
    copy = button("Copy", lambda: QApplication.clipboard().setText(name), kind="link")
    copy.setAccessibleName(f"Copy {one_line(name)}")
    return panel(row(ElidedLabel(one_line(name), font=theme.mono()), copy, STRETCH))
