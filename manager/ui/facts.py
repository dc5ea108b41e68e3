"""A table of labels and values."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from manager.base.text import printable
from manager.ui import theme
from manager.ui.widgets import label


def fact_table(facts: Iterable[tuple[str, str | QWidget]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(28)
    grid.setVerticalSpacing(7)
    grid.setColumnStretch(1, 1)
    for line, (name, value) in enumerate(facts):
        grid.addWidget(label(name, tone="dim"), line, 0, Qt.AlignmentFlag.AlignTop)
        if isinstance(value, str):
            grid.addWidget(label(printable(value), font=theme.mono(), wrap=True), line, 1)
        else:
            grid.addWidget(value, line, 1, Qt.AlignmentFlag.AlignLeft)
    return grid
