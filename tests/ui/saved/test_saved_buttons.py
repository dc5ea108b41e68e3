import json

import pytest
from PySide6.QtWidgets import QMenu, QWidget

from manager.ui.saved.buttons import SavedButtons
from manager.ui.viewers.text_view import TextView
from manager.workspace.saved import store
from manager.workspace.saved.model import Place, SavedCall
from tests.support import plain_server, run_deck, until


async def buttons_for(deck, tool, arguments):
    await deck.start("demo")
    buttons = SavedButtons(deck.window.workspace)
    buttons.setParent(deck.window)
    buttons.show_tool(deck.server("demo"), tool, lambda: arguments)
    return buttons


async def choose(deck, buttons, title):
    """From the menu of the first saved call."""
    deck.click(buttons.findChild(QWidget, "savedCalls"))
    menu = await until(lambda: next((m for m in buttons.findChildren(QMenu) if m.isVisible()), None))
    next(item for item in menu.findChild(QMenu).actions() if item.text() == title).trigger()
    menu.close()


async def accept(dialog):
    closed = []
    dialog.finished.connect(closed.append)
    dialog.accept_button.click()
    await until(lambda: closed)


async def report(deck):
    dialog = await deck.dialog("savedRun")
    await until(lambda: dialog.cancel_button.text() == "Close")
    text = dialog.findChild(TextView).text()
    dialog.reject()
    return text


@pytest.mark.parametrize("in_project", [False, True])
async def test_save_run_load_rename_and_delete(open_deck, tmp_path, in_project):
    deck = await open_deck(demo=plain_server())
    place = Place.project(tmp_path) if in_project else Place.personal()
    arguments = {"result": '{"content":[{"type":"text","text":"Bearer abc123def456"}]}'}
    buttons = await buttons_for(deck, "verbatim", arguments)
    await deck.server("demo").call_tool("verbatim", arguments).wait()
    buttons.save()
    dialog = await deck.dialog("nameCall")
    deck.widget("savedPlace").setCurrentIndex(in_project)
    deck.widget("savedExpect").setCurrentText("Exactly the last result")
    await accept(dialog)
    [call] = store.read(place)
    assert "exact" in call.expect
    assert "abc123" not in place.path.read_text()

    await choose(deck, buttons, "Run and check")
    assert "Passed" in await report(deck)
    mine = [] if in_project else ["--mine"]
    done = run_deck("test", *mine, "--config", "mcp.json", "--input", "RESULT=xyz789uvw", cwd=tmp_path)
    assert done.returncode == 0, done.stderr

    loaded = []
    buttons.load_asked.connect(lambda *asked: loaded.append(asked))
    await choose(deck, buttons, "Load into the form")
    assert await until(lambda: loaded) == [("verbatim", arguments)]
    await deck.server("demo").restart()
    assert "abc123" not in deck.server("demo").masker.mask("abc123def456")

    await choose(deck, buttons, "Rename…")
    dialog = await deck.dialog("nameCall")
    dialog.name.setText("better")
    await accept(dialog)
    assert store.read(place)[0].name == "better"
    await choose(deck, buttons, "Delete…")
    await accept(await deck.dialog("deleteSaved"))
    await until(lambda: not store.read(place))


async def test_a_taken_name_is_replaced_only_when_asked(open_deck):
    deck = await open_deck(demo=plain_server())
    buttons = await buttons_for(deck, "echo", {"count": 2})
    store.save(SavedCall(Place.personal(), "echo", deck.server("demo").key, "echo", {"count": 1}))
    buttons.save()
    dialog = await deck.dialog("nameCall")
    dialog.accept_button.click()
    await until(lambda: dialog.accept_button.text() == "Replace it")
    assert store.read(Place.personal())[0].arguments == {"count": 1}
    await accept(dialog)
    assert [call.arguments for call in store.read(Place.personal())] == [{"count": 2}]


async def test_a_projects_call_asks_for_leave_and_for_its_secret(open_deck, tmp_path, home, monkeypatch):
    monkeypatch.setenv("PLAIN", "hunter2hunter2")
    (home / ".cursor").mkdir()
    (home / ".cursor" / "mcp.json").write_text(json.dumps({"mcpServers": {"demo": plain_server()}}))
    arguments = {"text": "${secrets.PLAIN}"}
    store.save(SavedCall(Place.project(tmp_path), "one", "demo", "echo", arguments, {"contains": "nope"}))
    deck = await open_deck()
    (await buttons_for(deck, "echo", {})).run_all()
    await accept(await deck.dialog("allowSaved"))
    dialog = await deck.dialog("savedSecrets")
    assert not deck.server("demo").last_calls
    deck.widget("secret:PLAIN").setText("swordfish99")
    await accept(dialog)
    text = await report(deck)
    assert "Failed" in text
    assert "swordfish" not in text
    assert deck.server("demo").last_calls["echo"].params["arguments"] == {"text": "swordfish99"}
