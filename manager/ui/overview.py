"""The Overview tab: why a server failed, what it says of itself, how it is started, and its tools' news."""

import asyncio

from PySide6.QtWidgets import QScrollArea, QWidget

from manager.base.tasks import spawn
from manager.base.text import printable
from manager.client.diagnosis import Diagnosis
from manager.ui import theme
from manager.ui.desktop import open_config
from manager.ui.diagnosis_view import DiagnosisView
from manager.ui.facts import fact_table
from manager.ui.folding import FoldingText
from manager.ui.overview_tools import changes_section, cost_section, section
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, panel, row
from manager.workspace import tokens
from manager.workspace.facts import DEFINED_IN, Fact, facts_of
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running
from manager.workspace.tools import Tool

MOST_WIDTH = 860
FOLDED_LENGTH = 300


class Overview(QScrollArea):
    """Each part is redrawn on its own, so that a new tool list does not fold what the person opened."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("overview")
        self.setAccessibleName("Overview")
        self.setWidgetResizable(True)
        self._shown: dict[str, object] = {}
        self._costing: asyncio.Task[None] | None = None
        self._parts = {name: QWidget() for name in ("facts", "instructions", "changes", "cost")}
        self._body = column(*self._parts.values(), STRETCH, spacing=20)
        content = panel(self._body)
        content.setMaximumWidth(MOST_WIDTH)
        page = row(content, STRETCH, margins=(24, 18, 24, 18))
        page.setStretch(0, 100)
        self.setWidget(panel(page))

    def show_server(self, server: Server) -> None:
        diagnosis, state = _diagnosis(server), server.state
        if self._differs("facts", (server, server.definition, state, server.process, diagnosis)):
            body = column(DiagnosisView(diagnosis), spacing=16) if diagnosis else column()
            body.addLayout(fact_table((fact.name, _value(fact, server)) for fact in facts_of(server)))
            self._put("facts", panel(body))
            self.setAccessibleDescription(printable(str(diagnosis or "")))
        told = state.info.instructions.strip() if isinstance(state, Running) else ""
        if self._differs("instructions", told):
            text = section("Instructions", "instructions", FoldingText(told, FOLDED_LENGTH)) if told else None
            self._put("instructions", text)
        tools = None if isinstance(state, Failed) else server.tools.items
        comparison = None if tools is None else server.offerings.memory.comparison
        if self._differs("changes", comparison):
            self._put("changes", changes_section(comparison) if comparison else None)
        if self._differs("cost", tools):
            self._put("cost", None)
            if self._costing:
                self._costing.cancel()
            self._costing = spawn(self._show_cost(tools)) if tools else None

    async def _show_cost(self, tools: list[Tool]) -> None:
        self._put("cost", cost_section(tools, await tokens.estimate_all(tools)))

    def _differs(self, part: str, source: object) -> bool:
        same = part in self._shown and self._shown[part] == source
        self._shown[part] = source
        return not same

    def _put(self, part: str, widget: QWidget | None) -> None:
        old, self._parts[part] = self._parts[part], widget or QWidget()
        self._body.insertWidget(self._body.indexOf(old), self._parts[part])
        self._parts[part].setVisible(widget is not None)
        old.setParent(None)
        old.deleteLater()


def _diagnosis(server: Server) -> Diagnosis | None:
    if isinstance(server.state, Failed):
        return server.state.diagnosis
    return server.run.suspicion() if server.run else None


def _value(fact: Fact, server: Server) -> str | QWidget:
    if fact.name == DEFINED_IN:
        link = button(fact.value, lambda: open_config(server.definition), kind="link")
        link.setFont(theme.mono())
        return link
    if not (fact.value and fact.remark):
        return fact.value or fact.remark
    value = ElidedLabel(printable(fact.value), font=theme.mono())
    return panel(row(value, label(fact.remark, tone="dim", font=theme.mono()), spacing=7))
