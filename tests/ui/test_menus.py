"""Menus, shortcuts, the palette, settings and help."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit

from manager import __version__
from manager.traffic.settings import open_store
from manager.ui import theme
from tests.support import plain_server, until


def words_of(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel))


def choose(deck, typed):
    deck.window.open_palette()
    search = next(box for box in deck.window.findChildren(QLineEdit) if is_open_palette(box.parent()))
    QTest.keyClicks(search, typed)
    QTest.keyClick(search, Qt.Key_Return)


def is_open_palette(widget):
    return widget.objectName() == "palette" and widget.isVisible()


async def test_no_two_shortcuts_clash_and_every_menu_fits(open_deck):
    window = (await open_deck(demo=plain_server())).window
    menus = window.menuBar().actions()
    keys = [keys.toString() for _, item in window.menus.items for keys in item.shortcuts()]
    keys += [QKeySequence.mnemonic(menu.text()).toString() for menu in menus]
    assert all(keys)
    assert [key for key, uses in Counter(keys).items() if uses > 1] == []
    for menu in menus:
        assert window.menus.menu(menu.text().replace("&", "")).sizeHint().height() < 640


async def test_the_palette_starts_a_server_and_opens_its_tool(open_deck):
    deck = await open_deck(first=plain_server(), second=plain_server())
    choose(deck, "start second")
    await deck.sees_status("second", "Running")
    await until(lambda: deck.rows("tools"))
    choose(deck, "tool crash")
    assert deck.widget("tools").currentIndex().data() == "crash"
    assert deck.status("first").startswith("Stopped")


async def test_the_palette_prefers_a_name_to_letters_inside_words(open_deck):
    deck = await open_deck(first=plain_server(), second=plain_server())
    choose(deck, "start all")  # "Automatically: Start on launch" holds both words too
    await deck.sees_status("second", "Running", seconds=20)


async def test_settings_are_applied_and_kept(open_deck):
    deck = await open_deck(demo=plain_server())
    deck.window.menus.item("Settings…").trigger()
    dialog = await deck.dialog("settings")
    dialog.limit.setText("0")
    assert not dialog.accept_button.isEnabled()
    dialog.limit.setText("50")
    dialog.keep.setChecked(False)
    dialog.theme.setCurrentText("Dark")
    assert theme.color("bg").lightness() > 100
    deck.click(dialog.accept_button)
    await until(lambda: theme.color("bg").lightness() < 100)
    store = open_store()
    assert (store.max_bytes, store.on_disk) == (50_000_000, False)
    store.close()


def test_the_variable_overrules_the_chosen_theme(monkeypatch):
    monkeypatch.setenv("MCP_DECK_THEME", "dark")
    theme.follow("light")
    assert theme.color("bg").lightness() < 100


@pytest.mark.parametrize(
    ("title", "name", "expected"),
    [
        ("Keyboard shortcuts", "shortcuts", ["Settings Ctrl+,", "Restart Ctrl+Shift+R"]),
        ("About MCP Deck", "about", [__version__, "Lesser General Public License"]),
    ],
)
async def test_help(open_deck, title, name, expected):
    deck = await open_deck(demo=plain_server())
    deck.window.menus.item(title).trigger()
    dialog = await deck.dialog(name)
    assert all(words in words_of(dialog) for words in expected)
    dialog.reject()


async def test_a_refused_config_is_named_in_the_window(open_deck, tmp_path):
    deck = await open_deck(demo=plain_server())
    (tmp_path / "mcp.json").unlink()
    await deck.window.workspace.load()
    assert f"The config file could not be read {tmp_path / 'mcp.json'}" in words_of(deck.window)
