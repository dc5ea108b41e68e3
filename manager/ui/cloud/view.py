"""What the cloud agent would get from the open folder and the repository's JSON."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QScrollArea, QWidget
from shiboken6 import isValid

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line, short_path, size
from manager.config.cloud import agents
from manager.config.reader import file_text
from manager.ui import theme
from manager.ui.cloud import running
from manager.ui.cloud.cover import Cover
from manager.ui.cloud.report import Report, caption
from manager.ui.dialogs import Dialog, choose_path
from manager.ui.placeholder import Placeholder
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, row
from manager.workspace.cloud import CloudServer, Survey, survey
from manager.workspace.workspace import POLL_SECONDS

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

MOST_BYTES = 200_000  # of a file to show for editing


def open_view(window: "MainWindow") -> None:
    """There is one to a window, so what was pasted is still there when it opens again."""
    view = window.findChild(CloudView)
    if view is None:
        view = CloudView(window)
        files = window.workspace.config_files
        if path := next((path for path in files if path.suffix in (".json", ".jsonc")), None):
            spawn(view.open_file(path))
    view.show()
    view.raise_()
    view.activateWindow()


class CloudView(Dialog):
    def __init__(self, window: "MainWindow") -> None:
        self.agent = QComboBox()
        self.agent.setObjectName("cloudAgent")
        self.agent.setAccessibleName("Custom agent")
        self.agent.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.text = QPlainTextEdit()
        self.text.setObjectName("cloudRepository")
        self.text.setAccessibleName("The repository's MCP configuration, as JSON")
        self.text.setPlaceholderText("Paste the JSON from the repository's Copilot settings, or open a file.")
        self.text.setFont(theme.mono())
        self.text.setTabChangesFocus(True)
        self._cover = Cover(self.text)
        self._covered = label(
            "Credentials are covered. Select one to read it.", tone="dim", font=theme.font(12)
        )
        self._covered.hide()
        self._folder = ElidedLabel(font=theme.mono())
        self._origin = ElidedLabel(tone="dim", font=theme.font(12))
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setObjectName("cloudReport")
        self._scroller.setAccessibleName("What the cloud agent would get")
        self._scroller.setWidget(Placeholder("Reading…"))
        self._open = button("Open a file…", self._choose_file, kind="link")
        inputs = column(
            caption("Repository folder"),
            self._folder,
            caption("Custom agent"),
            self.agent,
            row(caption("Repository JSON"), STRETCH, self._open),
            self.text,
            self._origin,
            self._covered,
        )
        body = row(inputs, self._scroller, spacing=20)
        body.setStretch(0, 2)
        body.setStretch(1, 3)
        super().__init__(window, "What Copilot's cloud agent would get", body)
        self.setObjectName("cloud")
        self.setWindowModality(Qt.WindowModality.NonModal)
        self.resize(1140, 660)
        self.rehearse = button("Rehearse", lambda: spawn(self._rehearse()), kind="primary")
        self.rehearse.setObjectName("rehearse")
        hint = "Rehearse starts these servers here, and opens the Agent tab with exactly these tools."
        self.buttons.insertWidget(0, label(hint, tone="dim", font=theme.font(12)))
        self.buttons.addWidget(self.rehearse)
        self.survey: Survey | None = None
        self._window, self._workspace = window, window.workspace
        self._path: Path | None = None
        self._on_disk = self._shown = ""  # its text; the editor changes line ends
        self._drawn: object = None
        self._due = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        self._pause = QTimer(self, interval=150, singleShot=True)
        self._pause.timeout.connect(self._due.set)
        self._clock = QTimer(self, interval=POLL_SECONDS * 1000)  # for agent files, and new runs
        self._clock.timeout.connect(self._due.set)
        self.text.textChanged.connect(self._pause.start)
        self.agent.currentIndexChanged.connect(self._due.set)
        self._workspace.server_changed.connect(lambda _: self._show_states())
        self._workspace.listed.connect(self._due.set)
        self.text.setFocus()

    async def open_file(self, path: Path) -> None:
        self._take(path, await asyncio.to_thread(_read, path))
        self._due.set()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._due.set()
        self._clock.start()
        if not self._following:
            self._following = following = spawn(self._follow())
            self.destroyed.connect(lambda: following.cancel())

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._clock.stop()
        if self._following:
            self._following.cancel()
            self._following = None

    def _choose_file(self) -> None:
        async def choose() -> None:
            if path := await choose_path(self, "Open repository JSON", self._workspace.folder, kind="open"):
                await self.open_file(path)

        spawn(choose())

    async def _follow(self) -> None:
        while await self._due.wait():
            self._due.clear()
            try:
                await self._show(await self._survey())
            except DeckError as error:
                self.survey = None
                if self._drawn != str(error):
                    self._drawn = str(error)
                    self._put(Placeholder("This cannot be read yet", one_line(str(error), 600)))

    async def _survey(self) -> Survey:
        await self._follow_file()
        folder, text = self._workspace.folder, self.text.toPlainText()
        self._folder.setText(short_path(folder))
        self._list_agents([agent.name for agent in await asyncio.to_thread(agents, folder)])
        path = self._unedited_file()
        self._origin.setText(f"From {short_path(path)}" if path else "This text is not saved anywhere.")
        local = [server.definition for server in self._workspace.servers]
        return await asyncio.to_thread(survey, folder, self.agent.currentData(), text, path, local)

    def _unedited_file(self) -> Path | None:
        """Once edited, the text is no longer the file that the person trusted."""
        return self._path if self.text.toPlainText() == self._shown else None

    async def _follow_file(self) -> None:
        if path := self._unedited_file():
            text = await asyncio.to_thread(_read, path)
            if text != self._on_disk and self._unedited_file() == path:
                self._take(path, text)

    def _take(self, path: Path, text: str) -> None:
        self.text.setPlainText(text)
        self._path, self._on_disk, self._shown = path, text, self.text.toPlainText()

    def _list_agents(self, names: list[str]) -> None:
        if [self.agent.itemData(index) for index in range(self.agent.count())] == [None, *names]:
            return
        chosen = self.agent.currentData()
        self.agent.clear()
        self.agent.addItem("None: Copilot's own agent" if names else "None: .github/agents has no agents")
        for name in names:
            self.agent.addItem(one_line(name, 80), name)
        self.agent.setCurrentIndex(names.index(chosen) + 1 if chosen in names else 0)

    async def _show(self, found: Survey) -> None:
        self.survey = found
        self._cover.set_secrets(found.credentials)
        self._covered.setVisible(bool(found.credentials))
        servers = [
            (
                each.name,
                each.origin,
                each.tools,
                each.definition,
                each.local,
                each.known_tools and len(each.known_tools),
            )
            for each in found.servers
        ]
        looks = (servers, found.problems, found.secrets, found.not_checked)
        if looks != self._drawn:
            report = Report(toggle=self._toggle, add=self._add)
            report.setParent(self._scroller.viewport())  # moving it there later would restyle every part
            try:
                await report.fill(found)
            except asyncio.CancelledError:
                if isValid(report):
                    report.deleteLater()
                raise
            self._drawn = looks
            self._put(report)
        self._show_states()

    def _put(self, content: QWidget) -> None:
        bar = self._scroller.verticalScrollBar()
        scrolled, focused = bar.value(), self._scroller.isAncestorOf(self.focusWidget() or self)
        if focused:
            self._scroller.setFocus()
        self._scroller.setWidget(content)
        bar.setValue(scrolled)

    def _show_states(self) -> None:
        if self.isVisible() and isinstance(report := self._scroller.widget(), Report):
            for each in report.rows:
                each.show_state(running.listed(self._workspace, each.entry))

    def _toggle(self, entry: CloudServer) -> None:
        server = running.listed(self._workspace, entry)
        spawn(server.stop() if server and server.active else running.start(self._workspace, entry))

    def _add(self, entry: CloudServer) -> None:
        spawn(running.add_built_in(self._window, entry))

    def _set_busy(self, busy: bool) -> None:
        self.rehearse.setText("Starting servers…" if busy else "Rehearse")
        for control in (self.rehearse, self.agent, self._open, self.text):
            control.setEnabled(not busy)

    async def _rehearse(self) -> None:
        self._set_busy(True)
        try:
            tools, left_out = await running.gather(self._workspace, self._survey)
        finally:
            self._set_busy(False)
        title = f"Rehearsal of {self.agent.currentData() or 'the cloud agent'}"
        if self.isVisible() and await running.goes_on(self, len(tools), left_out):
            self.hide()
            running.open_agent(self._window, tools, title)


def _read(path: Path) -> str:
    text = file_text(path)
    if len(text.encode()) > MOST_BYTES:
        raise DeckError(f"{path} is over {size(MOST_BYTES)}. Check it with `mcp-deck cloud --config`.")
    return text
