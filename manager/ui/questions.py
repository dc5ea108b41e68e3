"""The window's way of asking the person what the workspace needs to know."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from manager.base import keychain
from manager.base.text import count, one_line
from manager.config.model import ServerDefinition
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.sign_in.questions import SignInQuestions
from manager.ui.widgets import badge, column, label, panel, row

if TYPE_CHECKING:
    from manager.client.questions import Answer, Kind, ServerQuestion
    from manager.config.answers import Question
    from manager.ui.main_window import MainWindow

_READS = {"Secret": "secret", "Variable": "variable", "Input": "input", "Reads": "file"}


class Questions(SignInQuestions):
    @property
    def can_answer(self) -> frozenset[Kind]:
        from manager.client.questions import ALL_KINDS

        return ALL_KINDS

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # one dialog for each server

    async def responds(self, definition: ServerDefinition, question: ServerQuestion) -> Answer:
        from manager.ui.asking.question_dialogs import dialog_for

        async with self._turns[definition.key]:
            dialog = await dialog_for(self._window, definition.name, question)
            # Keys meant for another server's form must not land in this one.
            elsewhere = self._window.server is None or self._window.server.key != definition.key
            dialog.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, elsewhere)
            await dialog.ask()
            return dialog.answer

    async def trusts(self, definition: ServerDefinition) -> bool:
        from manager.config import trust
        from manager.ui.viewers.text_view import TextView

        rows = await asyncio.to_thread(trust.review, definition)
        # A viewer, not labels: it wraps anywhere, so no part of a long command can hide past the edge.
        review = TextView()
        review.setAccessibleName("What the server would run")
        review.set_text(_as_table(rows))
        review.setMinimumSize(720, min(70 + 20 * len(rows), 420))
        local = definition.transport == "stdio"
        risk = "runs with your rights and your environment" if local else "sends what is below to its URL"
        origin = "a file in this project" if definition.source.path else "outside your own configs"
        warning = f"It comes from {origin}, and {risk}. You are asked again if its entry changes."
        dialog = Dialog(
            self._window,
            f"Trust {one_line(definition.name, 60)}?",
            label(warning, tone="dim", wrap=True),
            row(badge("Runs a program" if local else "Connects to a URL"), *_badges(rows), None, spacing=6),
            panel(column(review, margins=(6, 6, 6, 6)), "card"),
            accept="Trust and start",
        )
        if not await _ask_warily(dialog, "trust"):
            return False
        await asyncio.to_thread(trust.grant, definition)
        return True

    async def answers(
        self, definition: ServerDefinition, questions: tuple[Question, ...]
    ) -> dict[str, str] | None:
        from manager.ui.answer_dialog import AnswerDialog

        has_secrets = any(question.password and question.kind != "env" for question in questions)
        persistent = has_secrets and await asyncio.to_thread(keychain.is_persistent)
        dialog = AnswerDialog(self._window, definition, questions, persistent)
        return dialog.given if await dialog.ask() else None

    async def allows(self, definition: ServerDefinition, reason: str) -> bool:
        dialog = Dialog(
            self._window,
            f"Start {one_line(definition.name, 60)} here anyway?",
            label(reason, wrap=True),
            label(one_line(definition.command_line, 300), tone="dim", font=theme.mono(), wrap=True),
            accept="Start anyway",
        )
        return await _ask_warily(dialog, "allow")


async def _ask_warily(dialog: Dialog, name: str) -> bool:
    dialog.setObjectName(name)
    dialog.cancel_button.setFocus()
    return await dialog.ask()


def _as_table(rows: list[tuple[str, str]]) -> str:
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join(
        f"{'' if index else name:{width}}{value}"
        for name, group in groupby(rows, key=lambda pair: pair[0])
        for index, (_, value) in enumerate(group)
    )


def _badges(rows: list[tuple[str, str]]) -> list[QWidget]:
    names = [name for name, _ in rows]
    return [
        badge(f"Reads {count(names.count(name), noun)}", "warn" if name in ("Secret", "Reads") else "dim")
        for name, noun in _READS.items()
        if name in names
    ]
