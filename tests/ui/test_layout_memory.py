"""The window comes back as it was left."""

import pytest
from PySide6.QtWidgets import QSplitter

from manager.base.folders import data_folder
from manager.base.state_file import StateFile
from manager.ui.layout_memory import LayoutMemory
from manager.ui.server_page import OVERVIEW
from tests.support import plain_server, until

SERVERS = {"first": plain_server(), "second": plain_server()}


async def reopen(open_deck):
    deck = await open_deck(**SERVERS)
    memory = LayoutMemory(deck.window)
    await deck.window.workspace.load()
    await deck.window.page.tools.prepare()
    memory.restore_panes()
    return deck, memory


async def test_layout_and_selection_come_back(open_deck):
    deck, memory = await reopen(open_deck)
    await deck.start("second")
    await until(lambda: deck.rows("tools"))
    deck.select("tools", "crash")
    deck.window.page.open_tab(OVERVIEW)
    deck.window.move(-9000, -9000)
    deck.window.splitters["sidebar"].moveSplitter(180, 1)
    memory.save()

    deck, _ = await reopen(open_deck)
    window = deck.window
    assert (window.server.name, window.page.chosen_tab) == ("second", OVERVIEW)
    assert window.splitters["sidebar"].sizes()[0] < 195
    assert window.screen().geometry().intersects(window.geometry())
    await deck.start("second")
    await until(lambda: deck.widget("tools").currentIndex().data() == "crash")


async def test_dividers_are_kept_though_all_is_hidden_by_the_time_they_are_saved(open_deck):
    deck, memory = await reopen(open_deck)
    window = deck.window
    await deck.start("first")
    splitters = {**window.splitters, "tools": window.page.tools.findChild(QSplitter)}
    await until(splitters["tools"].isVisible)
    for splitter in splitters.values():
        splitter.moveSplitter(splitter.sizes()[0] + 20, 1)
    dragged = {name: splitter.sizes() for name, splitter in splitters.items()}
    window.menus.item("Traffic only").trigger()
    window.close()
    memory.save()
    assert StateFile(data_folder() / "window.json").read()["splitters"] == dragged


@pytest.mark.parametrize(
    "content",
    [
        "{",
        '{"version": 1, "data": {"geometry": 7, "selections": []}}',
        '{"version": 1, "data": {"geometry": "AAAA", "splitters": {"sidebar": [-1, 99999999999]}}}',
    ],
)
async def test_a_damaged_file_costs_only_the_memory(open_deck, home, content):
    (home / "deck").mkdir(exist_ok=True)
    (home / "deck" / "window.json").write_text(content)
    deck, memory = await reopen(open_deck)
    memory.save()
    assert deck.window.server.name == "first"
    assert min(deck.window.splitters["sidebar"].sizes()) >= 200
