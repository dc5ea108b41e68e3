"""A server's prompts: fill in the arguments, and see the messages."""

from typing import Any

from manager.ui.fill_tab import FillTab
from manager.workspace.call import Call
from manager.workspace.listing import Listing
from manager.workspace.prompts import Prompt, prompt_call
from manager.workspace.server import Server


class PromptsTab(FillTab[Prompt]):
    noun = "prompt"
    verb = "Preview"

    def _listings(self, server: Server) -> tuple[Listing[Any], ...]:
        return (server.offerings.prompts,)

    def _subject(self) -> str:
        return self.list.current.name if self.list.current else ""

    def _new_call(self) -> Call:
        return prompt_call(self._subject(), self.pane.values)
