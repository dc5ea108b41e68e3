"""A server's resources and templates, and any other URI: read one, or follow it."""

import time
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from manager.base.tasks import spawn
from manager.ui import theme
from manager.ui.fill_tab import FillTab
from manager.ui.widgets import ElidedLabel, button, label, row
from manager.workspace.call import Call
from manager.workspace.listing import Listing
from manager.workspace.resources import Resource, read_call
from manager.workspace.server import Server
from manager.workspace.states import Running

REREAD_MS = 200  # however many updates a server sends


class ResourcesTab(FillTab[Resource]):
    noun = "resource"
    verb = "Read"

    def __init__(self) -> None:
        super().__init__()
        self._wanted = ""  # kept apart from the box, which would cut or change an odd URI
        self._typed: dict[str, str] = {}  # by server: a URI that stands in for a selection
        self._read_for: dict[tuple[str, str], float] = {}  # by server and URI: the update last acted on
        self._uri = QLineEdit()
        self._uri.setObjectName("resourceUri")
        self._uri.setAccessibleName("URI")
        self._uri.setPlaceholderText("Type any URI")
        self._uri.setFont(theme.mono())
        self._subscribe = button("Subscribe", self._toggle_subscription)
        self._subscribe.setObjectName("subscribe")
        self._followed = ElidedLabel(tone="dim", font=theme.font(12))
        self._followed.setObjectName("subscription")
        self._pause = QTimer(self, singleShot=True, interval=REREAD_MS)
        self.pane.foot.insertLayout(0, row(label("URI", tone="dim"), self._uri))
        self.pane.buttons.insertWidget(1, self._subscribe)
        self.pane.buttons.insertWidget(2, self._followed)
        self.pane.edited.connect(self._show_uri)
        self._uri.textEdited.connect(self._take_typed)
        self._uri.returnPressed.connect(self.run)
        self._pause.timeout.connect(self._catch_up)

    def show_server(self, server: Server) -> None:
        if server is not self._server:
            if self._server:
                self._server.offerings.subscriptions.changed.disconnect(self._on_subscriptions)
            server.offerings.subscriptions.changed.connect(self._on_subscriptions)
        super().show_server(server)

    def read(self, uri: str) -> None:
        if self._server:
            self._take_typed(uri)
            self.setCurrentWidget(self._panes)
            self.run()

    def _listings(self, server: Server) -> tuple[Listing[Any], ...]:
        return server.offerings.resources, server.offerings.templates

    def _usable_unlisted(self, server: Server) -> bool:
        declared = isinstance(server.state, Running) and server.state.info.offers("resources")
        return declared or server.key in self._typed

    def _subject(self) -> str:
        return self._wanted

    def _new_call(self) -> Call:
        return read_call(self._wanted)

    def _take_typed(self, uri: str) -> None:
        if self._server:
            self._typed[self._server.key] = uri
            self._show_current()

    def _on_selected(self) -> None:
        if self._server:
            self._typed.pop(self._server.key, None)
        super()._on_selected()

    def _show_current(self) -> None:
        if self._server and self._server.key in self._typed:
            self.list.select_none()
        if self._server and self.list.current:
            self.pane.show_item(self._server, self.list.current)
        else:
            self.pane.show_text("Any URI", "The server is asked for the URI below, listed or not.")
        self._show_uri()

    def _show_uri(self) -> None:
        resource, typed = self.list.current, self._typed.get(self._server.key, "") if self._server else ""
        self._wanted = resource.uri(self.pane.values) if resource else typed.strip()
        shown = self._wanted if resource else typed
        if self._uri.text() != shown:
            self._uri.setText(shown[: self._uri.maxLength()])
        self._show_controls()

    def _show_controls(self) -> None:
        super()._show_controls()
        if not (server := self._server):
            return
        subscriptions, state = server.offerings.subscriptions, server.state
        followed, updated = self._wanted in subscriptions.uris, subscriptions.updated_at.get(self._wanted)
        self._subscribe.setVisible(isinstance(state, Running) and state.info.offers("resources", "subscribe"))
        self._subscribe.setEnabled(bool(self._wanted))
        self._subscribe.setText("Unsubscribe" if followed else "Subscribe")
        news = (
            f"Updated at {time.strftime('%H:%M:%S', time.localtime(updated))}" if updated else "No update yet"
        )
        self._followed.setText(news if followed else "")
        if updated and updated != self._read_for.get((server.key, self._wanted)) and self.isVisible():
            self._on_subscriptions()

    def _on_subscriptions(self) -> None:
        if not self._pause.isActive():
            self._pause.start()

    def _catch_up(self) -> None:
        """Reads the shown resource again if it has changed. Any other is read when it is next shown."""
        server, call = self._server, self._shown_call()
        if server and isinstance(server.state, Running) and self.isVisible() and (not call or call.outcome):
            updated = server.offerings.subscriptions.updated_at.get(self._wanted)
            if updated and updated != self._read_for.get((server.key, self._wanted)):
                self._read_for[server.key, self._wanted] = updated
                self._send(server)
        self._show_controls()

    def _toggle_subscription(self) -> None:
        if not (server := self._server):
            return
        subscriptions = server.offerings.subscriptions
        if self._wanted in subscriptions.uris:
            spawn(subscriptions.unfollow(server.connection, self._wanted))
        elif self.pane.is_complete():
            server.masker.learn(self.pane.values)
            spawn(subscriptions.follow(server.connection, self._wanted))
            if not self._shown_call():
                self._send(server)
