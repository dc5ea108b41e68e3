"""list | form | result, as the Resources and Prompts tabs share it."""

from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from manager.base.tasks import spawn
from manager.ui import status, theme
from manager.ui.fill_pane import FillPane
from manager.ui.placeholder import Placeholder
from manager.ui.results.pane import ResultPane
from manager.ui.tools.tool_list import OfferedList
from manager.ui.widgets import column, label, panel, restyle, splitter
from manager.workspace.call import Call
from manager.workspace.fillable import Fillable
from manager.workspace.listing import Listing
from manager.workspace.server import Server
from manager.workspace.states import Running, Stopping

KEPT_RESULTS = 20
RESULT_WIDTH = 300  # at least

Item = TypeVar("Item", bound=Fillable)


class FillTab(QStackedWidget, Generic[Item]):
    noun: ClassVar[str]
    verb: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.list: OfferedList[Item] = OfferedList(self.noun)
        self.pane = FillPane()
        self.pane.run_button.setObjectName(f"{self.noun}Run")
        self.pane.run_button.setAccessibleName(self.verb)
        self.result = ResultPane(object_name=f"{self.noun}Result", verb=self.verb)
        self.result.setMinimumWidth(RESULT_WIDTH)
        self.resource_asked = self.result.resource_asked
        self._server: Server | None = None
        self._listed: tuple[object, ...] = ()
        self._chosen: dict[str, str] = {}  # by server: the key last selected
        self._calls: dict[tuple[str, str], Call] = {}  # by server and subject, oldest first
        self._placeholder = Placeholder()
        self._note = label(font=theme.font(12), wrap=True)
        self._note.setObjectName(f"{self.noun}Note")
        self._note.setContentsMargins(12, 6, 12, 10)
        left = column(spacing=0)
        left.addWidget(self.list, 1)
        left.addWidget(self._note)
        self._panes = splitter((panel(left), 210), (self.pane, 470), (self.result, 490))
        self._panes.setStretchFactor(1, 1)
        self._panes.setStretchFactor(2, 1)
        self.addWidget(self._placeholder)
        self.addWidget(self._panes)
        self.list.selected.connect(self._on_selected)
        self.list.view.activated.connect(self._on_activated)
        self.pane.run_asked.connect(self.run)

    def show_server(self, server: Server) -> None:
        listings = self._listings(server)
        listed = (server, *(listing.items for listing in listings))
        if listed != self._listed:
            self._server, self._listed = server, listed
            items = [item for listing in listings for item in listing.items or ()]
            self.list.blockSignals(True)
            self.list.show_items(items, self._chosen.get(server.key))
            self.list.blockSignals(False)
            self._show_current()
        heading, hint = status.why_none(server, f"{self.noun}s", listings)
        has_items = any(listing.items for listing in listings)
        self._placeholder.say(heading, hint)
        self._placeholder.setAccessibleDescription(f"{heading}\n{hint}")
        fault = status.listing_fault(server, listings)
        self._note.setText(fault or ("" if has_items else heading))
        restyle(self._note, tone="warn" if fault else "dim")
        self._note.setVisible(bool(self._note.text()))
        self.setCurrentWidget(
            self._panes if has_items or self._usable_unlisted(server) else self._placeholder
        )
        self._show_controls()

    def run(self) -> None:
        server = self._server
        if server and self._can_run() and self.pane.is_complete():
            self._send(server)

    def cancel(self) -> None:
        if call := self._shown_call():
            call.cancel()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_current()

    def hideEvent(self, event: QHideEvent) -> None:
        """Scripts look fields up by name, and must find those of the tab that shows."""
        if not event.spontaneous():
            self.pane.show_text()

    def _listings(self, server: Server) -> "tuple[Listing[Any], ...]":
        raise NotImplementedError

    def _subject(self) -> str:
        """The URI or name that would be asked for now."""
        raise NotImplementedError

    def _new_call(self) -> Call:
        raise NotImplementedError

    def _usable_unlisted(self, server: Server) -> bool:
        return False

    def _can_run(self) -> bool:
        server = self._server
        usable = self.currentWidget() is self._panes and self._subject()
        return bool(usable and server and not isinstance(server.state, Stopping))

    def _send(self, server: Server) -> None:
        asked, place, values = self._new_call(), (server.key, self._subject()), self.pane.values

        def perform() -> None:
            server.masker.learn(values)  # inside a URI they have lost their names
            self._perform(server, place, Call(asked.method, asked.params))  # so that a start is not timed

        async def start_and_perform() -> None:
            await server.start()
            if isinstance(server.state, Running):
                perform()

        if isinstance(server.state, Running):
            perform()
        else:
            spawn(start_and_perform())

    def _perform(self, server: Server, place: tuple[str, str], call: Call) -> None:
        if replaced := self._calls.pop(place, None):
            replaced.cancel()
        self._calls[place] = server.perform(call)
        if len(self._calls) > KEPT_RESULTS:
            self._calls.pop(next(iter(self._calls))).cancel()
        self._show_controls()

    def _shown_call(self) -> Call | None:
        return self._calls.get((self._server.key, self._subject())) if self._server else None

    def _on_selected(self) -> None:
        if self._server and self.list.current:
            self._chosen[self._server.key] = self.list.current.key
        self._show_current()

    def _on_activated(self) -> None:
        if self.pane.form:
            self.pane.form.focus_first()
        else:
            self.run()

    def _show_current(self) -> None:
        if self._server and self.list.current:
            self.pane.show_item(self._server, self.list.current)
        else:
            self.pane.show_text()
        self._show_controls()

    def _show_controls(self) -> None:
        verb = self.verb if self._server and self._server.active else f"Start and {self.verb.lower()}"
        self.pane.run_button.setText(f"{verb}  Ctrl+Enter")
        self.pane.run_button.setEnabled(self._can_run())
        self.result.show_call(self._shown_call())
