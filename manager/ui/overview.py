"""The Overview tab: why a server failed, what it says of itself, and how it is started."""

import os

from PySide6.QtWidgets import QBoxLayout, QScrollArea, QWidget

from manager.base.masking import mask_named
from manager.base.text import one_line, printable, short_path
from manager.client.diagnosis import Diagnosis
from manager.ui import theme
from manager.ui.desktop import open_config
from manager.ui.facts import fact_table
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import STRETCH, button, column, label, panel, row
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running

MOST_WIDTH = 860
MOST_EVIDENCE_LINES = 12


class Overview(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("overview")
        self.setAccessibleName("Overview")
        self.setWidgetResizable(True)
        self._shown: object = None

    def show_server(self, server: Server) -> None:
        state = server.state
        if self._shown == (server, server.definition, state):
            return
        self._shown = (server, server.definition, state)
        body = column(spacing=12)
        if isinstance(state, Failed):
            _add_diagnosis(body, state.diagnosis)
        body.addLayout(fact_table(_facts(server)))
        body.addStretch()
        content = panel(body)
        content.setMaximumWidth(MOST_WIDTH)
        page = row(content, STRETCH, margins=(24, 18, 24, 18))
        page.setStretch(0, 100)
        self.setWidget(panel(page))
        self.setAccessibleDescription(str(state.diagnosis) if isinstance(state, Failed) else "")


def _add_diagnosis(body: QBoxLayout, diagnosis: Diagnosis) -> None:
    heading, _, rest = printable(diagnosis.cause).partition("\n")
    body.addWidget(label(heading, font=theme.font(15, bold=True), wrap=True))
    if rest:
        body.addWidget(label(rest, tone="dim", wrap=True))
    if diagnosis.evidence:
        evidence = TextView()
        evidence.setAccessibleName("The last of the server's output")
        evidence.append("\n".join(diagnosis.evidence))
        evidence.setFixedHeight(19 * min(len(diagnosis.evidence) + 2, MOST_EVIDENCE_LINES))
        body.addWidget(panel(column(evidence, margins=(4, 4, 4, 4)), "card"))


def _facts(server: Server) -> list[tuple[str, str | QWidget]]:
    definition, state, process = server.definition, server.state, server.process
    facts: list[tuple[str, str | QWidget]] = []
    if isinstance(state, Running):
        info = state.info
        facts += [
            ("Server", one_line(f"{info.name} {info.version}") or "not given"),
            ("Protocol", f"{info.revision} ({'stateless' if info.stateless else 'handshake'})"),
            ("Capabilities", one_line(", ".join(info.capabilities), 500) or "none declared"),
        ]
    facts.append(("Command" if definition.transport == "stdio" else "URL", definition.command_line))
    if process:
        where = " (found on your login shell's PATH)" if process.on_login_path else ""
        facts += [("Program", short_path(process.program) + where), ("Folder", short_path(process.cwd))]
    if definition.transport == "stdio":
        own = [f"{name}={mask_named(name, value or '')}" for name, value in definition.env.items()]
        inherited = len(os.environ.keys() - definition.env.keys())
        facts.append(("Environment", "\n".join([*own, f"{'and ' if own else ''}{inherited} inherited"])))
    if path := definition.source.path:
        link = button(f"{short_path(path)}:{definition.line}", lambda: open_config(definition), kind="link")
        link.setFont(theme.mono())
        facts.append(("Defined in", link))
    return facts
