"""Sign in, Sign out and the settings. Their dialogs load when one runs."""

from typing import TYPE_CHECKING

from manager.ui.action import Action, on_server
from manager.workspace.server import Server
from manager.workspace.states import SigningIn

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


def _has_sign_in(server: Server | None) -> bool:
    from manager.workspace.presets import may_sign_in

    return server is not None and may_sign_in(server.definition) and not isinstance(server.state, SigningIn)


async def _sign_out(window: "MainWindow") -> None:
    if window.server:
        window.notify(await window.server.sign_out())


async def _edit_settings(window: "MainWindow") -> None:
    from manager.ui.sign_in.settings_dialog import edit_settings

    if window.server:
        await edit_settings(window, window.server)


ACTIONS = (
    on_server("Sign in", Server.sign_in, when=_has_sign_in, opens_group=True),
    Action("Server", "Sign out", _sign_out, enabled=lambda window: _has_sign_in(window.server)),
    Action("Server", "Sign-in settings…", _edit_settings, enabled=lambda window: _has_sign_in(window.server)),
)
