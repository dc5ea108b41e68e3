"""What must hold on every screen, checked on one tour of them."""

import traceback
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMainWindow, QWidget

from tests.support import until
from tests.ui.fit import cut_off, described
from tests.ui.tour import CONFIG, screens

SMALL = (1280, 720)
FRAME = 60  # of a screen's height, for a title bar and a task bar


class StrayWindows(QObject):
    """A part that is shown before it has a parent is a window for a moment, and takes the focus."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def eventFilter(self, watched, event):
        is_part = isinstance(watched, QWidget) and not isinstance(watched, QMainWindow | QDialog)
        if event.type() == QEvent.Show and is_part and watched.windowType() == Qt.Window:
            caller = traceback.extract_stack()[-2]
            self.seen.add(f"stray window from {caller.filename}:{caller.lineno}")
        return False


def takes_tab(widget):
    return widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.TabFocus


def is_named(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or any(letter.isalnum() for letter in text)


def area(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def tab_stops(top):
    """Where the Tab key leads, once round, each with whether it looks different while it has the focus."""
    stops, shows = [], {}
    QTest.keyClick(top.focusWidget() or top, Qt.Key_Tab)
    while (reached := top.focusWidget()) not in stops:
        stops.append(reached)
        focused = reached.grab().toImage()
        QTest.keyClick(reached, Qt.Key_Tab)
        shows[reached] = focused != reached.grab().toImage()
    return {each: shows[each] for each in stops[stops.index(reached) :]}


def goes_back(first, second):
    """Onwards is to the right or down."""
    here, there = area(first), area(second)
    return there.top() < here.center().y() and there.left() <= here.left()


async def faults_of(top):
    top.activateWindow()
    await until(top.isActiveWindow)
    QApplication.sendPostedEvents(None, QEvent.LayoutRequest)
    faults = await cut_off(top)
    least = top.minimumSizeHint()
    room = SMALL[1] - (0 if isinstance(top, QMainWindow) else FRAME)
    if max(least.width(), top.width()) > SMALL[0] or max(least.height(), top.height()) > room:
        faults.append(f"too large: {top.size()}, at least {least}")
    controls = [each for each in top.findChildren(QWidget) if each.window() is top and takes_tab(each)]
    faults += [
        f"no name: {described(each)}" for each in controls if not (each.focusProxy() or is_named(each))
    ]
    stops = tab_stops(top)
    first_stop = next(iter(stops))
    if len(stops) == 1 < len(controls):
        faults.append(f"keeps Tab: {described(first_stop)}")
    QTest.keyClick(first_stop, Qt.Key_Backtab)
    if top.focusWidget() is not list(stops)[-1]:
        faults.append(f"Shift+Tab does not undo Tab: {described(first_stop)}")
    backwards = [pair for pair in pairwise([*stops, first_stop]) if goes_back(*pair)]
    if len(backwards) > 1:  # once is from the last to the first
        faults += [f"Tab goes back: {described(first)} to {described(second)}" for first, second in backwards]
    if len(controls) == 1:  # the focus cannot leave it, so there is nothing to compare
        return faults
    return faults + [f"focus does not show: {described(each)}" for each in stops if not stops[each]]


async def test_every_screen_fits_a_small_display_and_works_from_the_keyboard(open_deck):
    strays, faults = StrayWindows(), {}
    QApplication.instance().installEventFilter(strays)
    try:
        deck = await open_deck(**CONFIG)
        deck.window.resize(*SMALL)
        async for title, top in screens(deck):
            for fault in await faults_of(top):
                faults.setdefault(fault, title)
    finally:
        QApplication.instance().removeEventFilter(strays)
    found = [*strays.seen, *(f"{title}: {fault}" for fault, title in faults.items())]
    assert not found, "\n".join(found)
