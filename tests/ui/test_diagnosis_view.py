import sys

from PySide6.QtGui import QGuiApplication, QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from manager.client.diagnosis import Diagnosis, waiting
from manager.ui.diagnosis_view import DiagnosisView
from tests.support import until


async def test_a_failed_start_shows_the_telling_line_and_a_fix_to_copy(open_deck):
    deck = await open_deck(demo={"command": sys.executable, "args": ["-c", "import mcp.server.fastmcp"]})
    await deck.start("demo", expect="Error")
    (telling,) = deck.widget("evidence").extraSelections()
    assert telling.cursor.selectedText().startswith(
        "ModuleNotFoundError: No module named 'mcp.server.fastmcp'"
    )
    deck.click("copyFix")
    assert QGuiApplication.clipboard().text().endswith(' "mcp<2"')


async def test_a_start_that_still_waits_shows_what_seems_wrong(open_deck, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)
    deck = await open_deck(demo={"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]})
    deck.select("servers", "demo")
    deck.widget("tabs").setCurrentIndex(deck.widget("tabs").count() - 1)
    deck.click("startStop")
    await until(lambda: "not answered yet" in deck.widget("overview").accessibleDescription())
    assert deck.status("demo").startswith("Starting")


def test_foreign_text_stays_text(qtbot):
    view = DiagnosisView(Diagnosis("", "", "cause", advice="See `<b>x</b>` & <img src=y>"))
    qtbot.addWidget(view)
    shown = QTextDocumentFragment.fromHtml(view.findChildren(QLabel)[1].text()).toPlainText()
    assert shown == "See <b>x</b> & <img src=y>"
