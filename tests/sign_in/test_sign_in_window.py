import asyncio

import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit

from manager.workspace import presets
from tests.sign_in.browser import visit
from tests.support import until


@pytest.fixture
def opened(monkeypatch):
    pages = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: not pages.append(url.toEncoded().toStdString())
    )
    return pages


@pytest.fixture
async def deck(open_deck, guarded, opened):
    deck = await open_deck(remote={"type": "http", "url": guarded.url})
    deck.select("servers", "remote")
    deck.click("startStop")
    await deck.sees_status("remote", "Needs sign-in")
    return deck


async def test_sign_in_and_more_scopes(deck, opened):
    assert (deck.widget("startStop").text(), opened) == ("Sign in", [])
    deck.click("startStop")
    dialog = await deck.dialog("signIn")
    assert [dialog.findChild(QLineEdit, "address").text()] == opened
    assert deck.status("remote").startswith("Signing in")
    await asyncio.to_thread(visit, opened.pop())
    await deck.sees_status("remote", "Running")
    await deck.sees_traffic("sign-in: token")
    await deck.run("write")
    deck.click((await deck.dialog("moreScopes")).accept_button)
    await until(lambda: opened)
    await asyncio.to_thread(visit, opened.pop())
    assert "done with" in await deck.result()


async def test_cancelling_the_wait_is_no_error(deck):
    deck.click("startStop")
    deck.click((await deck.dialog("signIn")).cancel_button)
    await deck.sees_status("remote", "Needs sign-in")


async def test_settings_are_checked_and_saved(deck):
    deck.window.menus.item("Sign-in settings…").trigger()
    dialog, server = await deck.dialog("signInSettings"), deck.server("remote")
    dialog.findChild(QLineEdit, "client_secret").insert("the-real-secret")
    deck.click(dialog.accept_button)
    assert "needs its client ID" in deck.widget("fault").text()
    dialog.findChild(QLineEdit, "client_id").insert("deck")
    deck.click(dialog.accept_button)
    await until(lambda: presets.saved(server.definition, server.context.settings).client_id)
    saved = presets.saved(server.definition, server.context.settings)
    assert saved.given == {"client_id": "deck", "client_secret": "the-real-secret"}


async def test_a_reconnecting_server_says_so(deck, opened):
    deck.click("startStop")
    await until(lambda: opened)
    await asyncio.to_thread(visit, opened.pop())
    await deck.sees_status("remote", "Running")
    deck.server("remote").connection.reconnecting.emit("The stream was cut.")
    assert deck.status("remote").startswith("Reconnecting")
    assert (deck.widget("facts").text(), deck.widget("startStop").text()) == ("The stream was cut.", "Stop")
