"""The window's way of asking the person what the workspace needs to know."""

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line
from manager.config import trust
from manager.config.model import ServerDefinition
from manager.ui.dialogs import Dialog
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import column, label, panel


class Questions:
    def __init__(self, window: QWidget) -> None:
        self._window = window

    async def trusts(self, definition: ServerDefinition) -> bool:
        # A viewer, not labels: it wraps anywhere, so no part of a long command can hide past the edge.
        review = TextView()
        review.setAccessibleName("What the server would run")
        review.set_text("\n\n".join(f"{name}\n  {value}" for name, value in trust.review(definition)))
        review.setMinimumSize(600, 240)
        warning = (
            "It comes from a file in this project, and runs with your rights. "
            "You will be asked again if its entry changes."
        )
        dialog = Dialog(
            self._window,
            f"Trust {one_line(definition.name, 60)}?",
            label(warning, tone="dim", wrap=True),
            panel(column(review, margins=(4, 4, 4, 4)), "card"),
            accept="Trust and start",
        )
        dialog.setObjectName("trust")
        dialog.cancel_button.setFocus()
        if not await dialog.ask():
            return False
        trust.grant(definition)
        return True
