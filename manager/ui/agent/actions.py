"""The Agent menu."""

from typing import TYPE_CHECKING

from manager.ui.action import Action
from manager.ui.server_page import AGENT

if TYPE_CHECKING:
    from manager.ui.agent.tab import AgentTab
    from manager.ui.main_window import MainWindow


def _tab(window: "MainWindow") -> "AgentTab":
    tab: AgentTab = window.page.tab(AGENT)
    return tab


def _new_chat(window: "MainWindow") -> None:
    window.page.open_tab(AGENT)
    _tab(window).new_chat()


def _is_busy(window: "MainWindow") -> bool:
    return window.page.is_built(AGENT) and _tab(window).busy


ACTIONS = (
    Action("Agent", "New chat", _new_chat, ("Ctrl+Shift+N",)),
    Action("Agent", "Stop the agent", lambda window: _tab(window).cancel(), enabled=_is_busy),
    Action("Agent", "Choose model…", lambda window: _tab(window).choose_model(), opens_group=True),
    Action("Agent", "Forget allowances", lambda window: _tab(window).forget_allowances()),
)
