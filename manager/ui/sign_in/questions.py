"""The part of the window's `Person` that a sign-in asks. Its dialogs load when it does."""

from typing import TYPE_CHECKING

from manager.config.model import ServerDefinition

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class SignInQuestions:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    async def opens(self, url: str) -> None:
        from manager.ui.sign_in.dialogs import wait_for_browser

        await wait_for_browser(self._window, url)

    async def grants(self, definition: ServerDefinition, scopes: tuple[str, ...]) -> bool:
        from manager.ui.sign_in.dialogs import ask_for_scopes

        return await ask_for_scopes(self._window, definition.name, scopes)
