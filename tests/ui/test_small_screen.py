"""A 1920x1080 screen at 200%."""

import threading

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen

from manager.ui.dialogs import TITLE_BAR
from tests.support import plain_server, until
from tests.ui.fit import cut_off
from tests.ui.tour import CONFIG, crowded_screens, screens

SCREEN = QSize(960, 540)
ROOM = SCREEN - QSize(0, TITLE_BAR)


@pytest.fixture
def open_small(open_deck, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: SCREEN)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)  # an error dialog's owner takes it

    async def opened(**servers):
        deck = await open_deck(**servers)
        deck.window.resize(ROOM)
        return deck

    return opened


@pytest.mark.parametrize("tour", [screens, crowded_screens])
async def test_every_screen_fits_with_nothing_cut_off(open_small, tour):
    faults = {}
    async for title, top in tour(await open_small(**CONFIG)):
        cut = await cut_off(top)
        needed = top.size().expandedTo(top.minimumSizeHint())
        for fault in cut + [f"too large: {needed}"] * (needed.boundedTo(ROOM) != needed):
            faults.setdefault(fault, title)
    assert not faults, "\n".join(f"{title}: {fault}" for fault, title in faults.items())


async def test_either_half_can_have_all_the_height_until_the_other_is_needed(open_small):
    deck = await open_small(demo=plain_server())
    window = deck.window
    await deck.start("demo")
    await until(lambda: deck.rows("tools"))

    def after(title):
        window.menus.item(title).trigger()
        return window.page.isVisible(), window.dock.isVisible()

    for needs_traffic in ("Hide the traffic", "Timeline", "Filter traffic"):
        assert after("Hide the traffic") == (True, False)
        assert after(needs_traffic) == (True, True)
    for needs_server in ("Traffic only", "History", "Overview"):
        assert after("Traffic only") == (False, True)
        assert after(needs_server) == (True, True)
    assert after("Hide the traffic") == (True, False)
    assert after("Traffic only") == (False, True)
