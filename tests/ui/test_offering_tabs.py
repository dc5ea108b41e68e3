import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QWidget

from manager.ui.server_page import OVERVIEW, PROMPTS, RESOURCES, TOOLS
from tests.offering import LIBRARY, Script, notify, tools
from tests.support import recorded, until


async def opened(open_deck, entry, tab):
    deck = await open_deck(it=entry)
    await deck.start("it")
    deck.window.page.open_tab(tab)
    return deck


async def sees(deck, pane, text):
    await until(lambda: text in deck.widget(pane).accessibleDescription())


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


async def test_resources_and_templates_are_read_and_so_is_any_uri(open_deck):
    deck = await opened(open_deck, LIBRARY, RESOURCES)
    await until(lambda: deck.rows("resources") == ["counter", "stamp", "book"])
    await until(lambda: deck.widget("tabs").tabText(PROMPTS) == "Prompts 1")
    assert deck.widget("tabs").tabText(RESOURCES) == "Resources 3"
    deck.click("resourceRun")
    await sees(deck, "resourceResult", "0 visits")
    deck.select("resources", "book")
    deck.fill(shelf="sea", title="the sea wolf")
    assert deck.widget("resourceUri").text() == "library://shelf/sea/the%20sea%20wolf"
    deck.window.page.run_current()
    await sees(deck, "resourceResult", "the sea wolf from sea")
    deck.widget("resourceUri").selectAll()
    QTest.keyClicks(deck.widget("resourceUri"), "library://shelf/a/b")
    QTest.keyClick(deck.widget("resourceUri"), Qt.Key_Return)
    await sees(deck, "resourceResult", "b from a")
    deck.window.page.open_tab(TOOLS)
    deck.window.page.read_resource("library://shelf/c/d")
    await sees(deck, "resourceResult", "d from c")
    deck.select("resources", "counter")
    await sees(deck, "resourceResult", "0 visits")


async def test_a_name_finds_the_field_of_the_tab_that_shows(open_deck, tmp_path):
    tool = {"name": "write", "inputSchema": {"properties": {"title": {"type": "string"}}}}
    prompts = {"prompts/list": {"prompts": [{"name": "review", "arguments": [{"name": "title"}]}]}}
    script = Script(tmp_path, {"tools": {}, "prompts": {}}, tools(tool) | prompts)
    deck = await opened(open_deck, script.entry, PROMPTS)
    await until(lambda: deck.rows("tools") and deck.rows("prompts"))
    for tab in (TOOLS, PROMPTS, TOOLS):
        deck.window.page.open_tab(tab)
        assert deck.window.page.tab(tab).isAncestorOf(deck.widget("field:/title"))


async def test_a_prompt_completes_previews_and_keeps_its_values(open_deck):
    deck = await opened(open_deck, LIBRARY, PROMPTS)
    await until(lambda: deck.rows("prompts"))
    deck.fill(shelf="sea")
    field = deck.widget("field:/title")
    editor = field if isinstance(field, QLineEdit) else field.findChild(QLineEdit)
    await until(lambda: deck.window.activateWindow() or editor.setFocus() or editor.hasFocus())
    QTest.keyClicks(editor, "ty")
    popup = await until(QApplication.activePopupWidget)
    await until(lambda: popup.model().rowCount() == 1 and popup.model().index(0, 0).data() == "typhoon")
    popup.hide()
    deck.window.page.open_tab(TOOLS)
    assert not deck.window.findChild(QWidget, "field:/shelf")
    deck.window.page.open_tab(PROMPTS)
    await deck.server("it").stop()
    deck.click("promptRun")
    await sees(deck, "promptResult", "Ask for a review.")
    await deck.window.shut_down()
    assert any("Review ty (sea) in 50 words" in row["text"] for row in recorded())


async def test_a_flood_of_updates_is_one_more_read(open_deck, tmp_path):
    answers = {"resources/list": {"resources": [{"uri": "x://a"}]}, "resources/subscribe": {}}
    script = Script(tmp_path, {"resources": {"subscribe": True}}, answers)
    script.answer({"resources/read": {"contents": [{"uri": "x://a", "text": "old"}]}})
    deck = await opened(open_deck, script.entry, RESOURCES)
    await until(lambda: deck.rows("resources"))
    deck.click("subscribe")
    await sees(deck, "resourceResult", "old")
    await until(lambda: deck.widget("subscribe").text() == "Unsubscribe")
    script.answer({"resources/read": {"contents": [{"uri": "x://a", "text": "new"}]}})
    await notify(deck.server("it"), "resources/updated", times=300, uri="x://a")
    await sees(deck, "resourceResult", "new")
    assert deck.widget("subscription").text().startswith("Updated at ")
    await deck.window.shut_down()
    reads = [row for row in recorded() if row["kind"] == "request" and row["method"] == "resources/read"]
    assert 2 <= len(reads) < 20
    assert json.loads(reads[-1]["text"])["params"]["uri"] == "x://a"


async def test_each_state_without_items_says_why(open_deck, tmp_path):
    script = Script(tmp_path, {"prompts": {}}, {"prompts/list": None})
    deck = await open_deck(it=script.entry)
    deck.window.page.open_tab(PROMPTS)
    tab = deck.window.page.tab(PROMPTS)
    assert "it is not running" in texts(tab)
    await deck.start("it")
    assert "Listing prompts…" in texts(tab)
    for answer, said in (({}, 'has no "prompts" list'), ({"prompts": []}, "it has no prompts")):
        script.answer({"prompts/list": answer})
        await deck.server("it").restart()
        await until(lambda said=said: said in texts(tab))


async def test_a_long_list_is_searched_by_uri(open_deck, tmp_path):
    listed = [{"uri": f"x://item/{number}", "name": "same"} for number in range(5000)]
    script = Script(tmp_path, {"resources": {}}, {"resources/list": {"resources": listed}})
    deck = await opened(open_deck, script.entry, RESOURCES)
    await until(lambda: deck.widget("tabs").tabText(RESOURCES) == "Resources 5,000")
    deck.window.page.tab(RESOURCES).list.search.setText("item/4321")
    assert (deck.rows("resources"), deck.widget("resourceUri").text()) == (["same"], "x://item/4321")
    assert not deck.widget("resourceNote").isVisible()
    assert not deck.widget("subscribe").isVisible()


async def test_overview_shows_instructions_capabilities_and_cost(open_deck):
    deck = await opened(open_deck, LIBRARY, OVERVIEW)
    await until(lambda: "for 2 tools" in texts(deck.widget("overview")))
    assert "Lend <b>books</b> & keep count." in texts(deck.widget("instructions"))
    assert "completions" in texts(deck.widget("overview"))


async def test_changed_tools_are_marked_in_overview_and_in_the_list(open_deck, tmp_path):
    script = Script(tmp_path, {"tools": {}}, tools({"name": "a"}, {"name": "b"}))
    deck = await opened(open_deck, script.entry, OVERVIEW)
    await until(lambda: "first run here" in texts(deck.widget("overview")))
    script.answer(tools({"name": "a", "description": "new"}, {"name": "c"}))
    await deck.server("it").restart()
    await until(lambda: "1 added, 1 removed, 1 changed since its last run" in texts(deck.widget("overview")))
    await until(lambda: "changed a description" in texts(deck.widget("toolChanges")))
    assert deck.index("tools", "c").data(Qt.AccessibleDescriptionRole).startswith("added")
