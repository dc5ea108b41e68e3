"""Files that could not be read, and entries that were skipped, each with its reason."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from manager.base.text import count, one_line
from manager.config.model import Catalog
from manager.ui import theme
from manager.ui.desktop import open_at
from manager.ui.widgets import STRETCH, button, column, label, panel, row, tooltip

MOST_SHOWN = 30
MOST_HEIGHT = 190
BORDER = 1


class FaultList(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("configFaults")
        self.setAccessibleName("Faults in configs")
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.resize(270, MOST_HEIGHT)
        self.hide()

    def show_faults(self, catalog: Catalog) -> None:
        faults = catalog.faults + catalog.warnings
        self.setVisible(bool(faults))
        self.setAccessibleDescription("\n".join(map(str, faults[:MOST_SHOWN])))
        if not faults:
            return
        lines = column(margins=(12, 8, 12, 10), spacing=2)
        for fault in faults[:MOST_SHOWN]:
            file = fault.source.path.name if fault.source.path else fault.source.title
            what = "Entry skipped" if fault.name else "File not read"
            if fault in catalog.warnings:
                what = "Check this"
            link = button(
                f"{one_line(file, 24)}:{fault.line}", partial(open_at, fault.source, fault.line), kind="link"
            )
            link.setToolTip(tooltip(str(fault)))
            lines.addLayout(
                row(label(f"! {what}", tone="warn", font=theme.font(12)), link, STRETCH, spacing=4)
            )
            cause = fault.cause.removeprefix("skipped ")  # the line above says so
            lines.addWidget(label(one_line(cause, 400), tone="dim", font=theme.font(12), wrap=True))
            lines.addSpacing(6)
        if len(faults) > MOST_SHOWN:
            more = count(len(faults) - MOST_SHOWN, "more fault")
            lines.addWidget(label(f"{more}: mcp-deck list names them all.", tone="dim", wrap=True))
        content = panel(column(lines, STRETCH), "side")
        self.setWidget(content)
        self.setFixedHeight(min(MOST_HEIGHT, content.heightForWidth(self.width()) + BORDER))
