"""What shows while the browser is open, and the question about more scopes."""

import asyncio

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from manager.base import keychain
from manager.base.text import one_line
from manager.client.remote.sign_in.errors import SignInCalledOff
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.widgets import button, label, row

NOT_KEPT = "This system has no keychain, so tokens and secrets last only until MCP Deck closes."


async def wait_for_browser(parent: QWidget, url: str) -> None:
    """Shows until the sign-in cancels it, or the person calls the sign-in off."""
    persistent = await asyncio.to_thread(keychain.is_persistent)
    page = QUrl(url)
    address = QLineEdit(url)
    address.setObjectName("address")
    address.setAccessibleName("Address of the sign-in page")
    address.setReadOnly(True)
    address.setFont(theme.mono())
    address.setCursorPosition(0)
    copy = button("Copy", lambda: QGuiApplication.clipboard().setText(url))
    how = "If no page opened" if QDesktopServices.openUrl(page) else "No browser could be started. To go on"
    dialog = Dialog(
        parent,
        f"Sign in at {one_line(page.host(QUrl.ComponentFormattingOption.FullyEncoded), 80)}",
        label(f"Waiting for your browser. {how}, paste this address into one on this machine.", wrap=True),
        row(address, copy),
        *([] if persistent else [label(NOT_KEPT, tone="dim", wrap=True)]),
    )
    dialog.setObjectName("signIn")
    dialog.setWindowModality(Qt.WindowModality.NonModal)  # the traffic behind it shows each step
    dialog.cancel_button.setText("Cancel")
    copy.setFocus()
    await dialog.ask()
    raise SignInCalledOff


async def ask_for_scopes(parent: QWidget, server: str, scopes: tuple[str, ...]) -> bool:
    dialog = Dialog(
        parent,
        f"Give {one_line(server, 60)} more access?",
        label("It refused a request because your sign-in lacks one of these scopes:", wrap=True),
        label(one_line("  ".join(scopes), 600), font=theme.mono(), wrap=True),
        label("Your browser opens, and the request is then sent again.", tone="dim", wrap=True),
        accept="Sign in",
    )
    dialog.setObjectName("moreScopes")
    dialog.cancel_button.setFocus()
    return await dialog.ask()
