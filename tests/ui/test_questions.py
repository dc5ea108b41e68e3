import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from manager.config.answers import USE_STORED, Question
from manager.ui.questions import Questions
from tests.config.definitions import server
from tests.driver import Deck

QUESTIONS = (
    Question("key", "<b>API</b> key", password=True),
    Question("zone", "Zone", options=(("EU", "eu"), ("US", "us")), default="us"),
    Question("port", "Port", default="80"),
    Question("SHARED", "The secret SHARED", password=True, kind="secret", stored=True),
)


@pytest.fixture
def deck():
    window = QWidget()
    window.show()
    yield Deck(window)
    window.deleteLater()


async def test_one_dialog_asks_for_everything(deck):
    asking = asyncio.ensure_future(Questions(deck.window).answers(server(), QUESTIONS))
    dialog = await deck.dialog("answers")
    assert any("no system keychain" in label.text() for label in dialog.findChildren(QLabel))
    key = deck.widget("answer:key")
    assert key.echoMode() == QLineEdit.EchoMode.Password
    key.insert("k" * 40_000 + "\n")
    assert not deck.widget("stored:SHARED").isChecked()
    deck.widget("stored:SHARED").click()
    QTest.keyClick(key, Qt.Key_Return)
    assert await asking == {"key": "k" * 40_000, "zone": "us", "port": "80", "SHARED": USE_STORED}


async def test_cancelling_gives_no_answers(deck):
    asking = asyncio.ensure_future(Questions(deck.window).answers(server(), QUESTIONS))
    QTest.keyClick(await deck.dialog("answers"), Qt.Key_Escape)
    assert await asking is None


@pytest.mark.parametrize("agreed", [True, False])
async def test_a_disabled_server_starts_only_if_the_person_says_so(deck, agreed):
    asking = asyncio.ensure_future(Questions(deck.window).allows(server(), "It is disabled."))
    dialog = await deck.dialog("allow")
    deck.click(dialog.accept_button if agreed else dialog.cancel_button)
    assert await asking is agreed
