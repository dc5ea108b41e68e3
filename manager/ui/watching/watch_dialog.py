"""Shows the change that starts or ends the watching of an entry."""

from functools import partial
from typing import TYPE_CHECKING

from manager.base.text import one_line, short_path
from manager.config import tapping
from manager.config.clients import owner_title
from manager.config.editing.change import Change
from manager.config.model import ServerDefinition
from manager.ui.editing.preview import Preview
from manager.ui.editing.saving_dialog import ChangeDialog, Plan
from manager.ui.widgets import label

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class WatchDialog(ChangeDialog):
    def __init__(self, window: "MainWindow", definition: ServerDefinition) -> None:
        assert definition.source.path
        name, client = one_line(definition.name, 60), owner_title(definition.source.client)
        if definition.tap:
            heading, accept, plan = f"Stop watching {name}", "Stop watching", tapping.stop_watching
            effect = "The entry will start the server directly again. Its recorded traffic stays."
            self._news = f"Stopped watching {name}. Restart it in {client} to apply that."
        else:
            heading, accept, plan = f"Watch {name} in {client}", "Watch", tapping.watch
            effect = (
                "The entry will start the server through MCP Deck's tap, which passes every byte on and "
                "records it, also while this window is closed. Stop watching puts the entry back."
            )
            self._news = f"Watching {name}. Restart it in {client} to see its traffic."
        self._plan = partial(plan, definition)
        file = label(one_line(short_path(definition.source.path)), tone="dim", wrap=True)
        preview = Preview()
        super().__init__(
            window, heading, label(effect, wrap=True), file, preview, preview=preview, accept=accept
        )
        self.setObjectName("watch")
        self.resize(760, 520)
        # Enter must not write the file before its change and warnings are on screen.
        self.accept_button.setEnabled(False)
        preview.diff.textChanged.connect(self._offer)

    def plan(self) -> Plan:
        return self._plan

    def news(self, change: Change) -> str:
        return self._news

    def _offer(self) -> None:
        self.accept_button.setEnabled(not self.preview.diff.document().isEmpty())
