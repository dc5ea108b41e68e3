"""Finds the parts of a screen that a person cannot see whole."""

import asyncio

from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QLabel, QLineEdit, QTabBar, QWidget

from manager.ui.widgets import ElidedLabel

MOST_TURNS = 100


def described(widget):
    name = widget.accessibleName() or (
        widget.text()[:40] if isinstance(widget, QAbstractButton | QLabel) else ""
    )
    return f"{type(widget).__name__} {name!r} in {type(widget.parentWidget()).__name__}"


async def cut_off(top):
    """What stays so: a part that has just come may take some turns to get its room."""
    for _ in range(MOST_TURNS):
        await asyncio.sleep(0.01)
        parts = [each for each in top.findChildren(QWidget) if each.window() is top and each.isVisible()]
        if not (faults := [each for each in parts if is_squeezed(each) or sticks_out(each)]):
            break
    return [f"cut off: {described(each)}" for each in faults]


def is_squeezed(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return bool(widget.text()) and widget.height() < widget.heightForWidth(widget.width())
    if isinstance(widget, QAbstractButton | QLineEdit) and widget.height() < widget.fontMetrics().height():
        return True
    has_one_size = isinstance(widget, QAbstractButton | QLabel | QTabBar) and not isinstance(
        widget, ElidedLabel
    )
    return has_one_size and widget.width() < widget.sizeHint().width()


def sticks_out(widget):
    """What scrolls may."""
    ancestor = widget
    while not ancestor.isWindow():
        if isinstance(ancestor := ancestor.parentWidget(), QAbstractScrollArea):
            return False
    return not widget.size().isEmpty() and not widget.parentWidget().rect().contains(widget.geometry())
