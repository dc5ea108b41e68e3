"""A start that waits for the system's unlock prompt."""

import threading
from types import SimpleNamespace

import pytest

from manager.base import keychain
from manager.config import answers
from manager.ui.toast import Toast
from tests.config.definitions import asked
from tests.support import plain_server, until


@pytest.mark.parametrize(
    "start", [lambda deck: deck.click("startStop"), lambda deck: deck.window.menus.item("Start").trigger()]
)
async def test_a_message_shows_until_the_keychain_is_unlocked(open_deck, monkeypatch, start):
    deck = await open_deck(demo=plain_server(env={"TOKEN": "${secrets.TOKEN}"}))
    definition, unlocked = deck.server("demo").definition, threading.Event()
    answers.remember(definition, asked(definition), {"TOKEN": "some-token"})
    locked = SimpleNamespace(get_password=lambda *_: unlocked.wait() and "some-token")
    monkeypatch.setattr(keychain, "_backend", lambda: locked)
    try:
        start(deck)
        toast = await until(lambda: deck.window.findChild(Toast))
        assert toast.accessibleName().startswith("Waiting for the system keychain")
    finally:
        unlocked.set()
    await deck.sees_status("demo", "Running")
    await until(lambda: not deck.window.keychain_notice.isActive())
    assert not deck.window.findChild(Toast)
