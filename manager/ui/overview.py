"""The Overview tab: why a server failed, what it says of itself, and how it is started."""

from PySide6.QtWidgets import QScrollArea, QWidget

from manager.base.text import printable
from manager.client.diagnosis import Diagnosis
from manager.ui import theme
from manager.ui.desktop import open_config
from manager.ui.diagnosis_view import DiagnosisView
from manager.ui.facts import fact_table
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, panel, row
from manager.workspace.facts import DEFINED_IN, Fact, facts_of
from manager.workspace.server import Server
from manager.workspace.states import Failed

MOST_WIDTH = 860


class Overview(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("overview")
        self.setAccessibleName("Overview")
        self.setWidgetResizable(True)
        self._shown: object = None

    def show_server(self, server: Server) -> None:
        diagnosis = _diagnosis(server)
        shown = (server, server.definition, server.state, server.process, diagnosis)
        if shown == self._shown:
            return
        self._shown = shown
        body = column(spacing=16)
        if diagnosis:
            body.addWidget(DiagnosisView(diagnosis))
        body.addLayout(fact_table((fact.name, _value(fact, server)) for fact in facts_of(server)))
        body.addStretch()
        content = panel(body)
        content.setMaximumWidth(MOST_WIDTH)
        page = row(content, STRETCH, margins=(24, 18, 24, 18))
        page.setStretch(0, 100)
        self.setWidget(panel(page))
        self.setAccessibleDescription(printable(str(diagnosis or "")))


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
