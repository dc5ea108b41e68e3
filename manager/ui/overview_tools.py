"""Overview's sections on a server's tools: what has changed, and what they cost an agent."""

import heapq
import time
from collections import Counter
from itertools import islice

from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QWidget

from manager.base.text import count, one_line
from manager.ui import theme
from manager.ui.widgets import ElidedLabel, column, label, panel
from manager.workspace import tokens
from manager.workspace.tool_memory import Comparison
from manager.workspace.tools import Tool

MOST_CHANGES = 40
COSTLIEST = 5

_LOOKS = {"added": ("+", "ok"), "removed": ("\N{MINUS SIGN}", "error"), "changed": ("~", "warn")}


def section(title: str, name: str, *parts: QWidget | QLayout) -> QWidget:
    frame = panel(column(label(title, font=theme.font(bold=True)), *parts, spacing=6))
    frame.setObjectName(name)
    frame.setAccessibleName(title)
    return frame


def changes_section(comparison: Comparison) -> QWidget:
    changes, since, fault = comparison
    when = "since it started"
    if since is not None:
        when = f"since its last run ({time.strftime('%Y-%m-%d %H:%M', time.localtime(since))})"
    if changes:
        kinds = Counter[str](change.kind for change in changes.values())
        summary = ", ".join(f"{kinds[kind]:,} {kind}" for kind in _LOOKS if kinds[kind]) + f" {when}."
    else:
        summary = fault or (f"None {when}." if since else "None yet. This is its first run here.")
    lines: list[tuple[QLabel, ...]] = []
    for name, change in islice(changes.items(), MOST_CHANGES):
        sign, tone = _LOOKS[change.kind]
        parts = ElidedLabel(one_line(", ".join(change.parts[:20])), tone="dim")
        lines.append((label(f"{sign} {change.kind}", tone=tone), _name(name), parts))
    if len(changes) > MOST_CHANGES:
        summary += f" These are the first {MOST_CHANGES}."
    return section("Tool changes", "toolChanges", label(summary, tone="dim", wrap=True), _table(lines))


def cost_section(tools: list[Tool], costs: list[int]) -> QWidget:
    total = sum(costs)
    summary = (
        f"About {tokens.rounded(total)} tokens in every request, for {count(len(tools), 'tool')}. "
        "Estimated from the length of names, descriptions and input schemas; models count differently."
    )
    lines: list[tuple[QLabel, ...]] = [
        (label(f"≈ {tokens.rounded(cost)}"), _name(tool.name), label(f"{cost / total:.0%}", tone="dim"))
        for cost, tool in heapq.nlargest(COSTLIEST, zip(costs, tools, strict=True), key=lambda pair: pair[0])
    ]
    return section("Cost to an agent", "toolCost", label(summary, tone="dim", wrap=True), _table(lines))


def _name(name: str) -> QLabel:
    return ElidedLabel(one_line(name, 80) or "(no name)", font=theme.mono())


def _table(lines: list[tuple[QLabel, ...]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(20)
    grid.setVerticalSpacing(4)
    grid.setColumnMinimumWidth(0, 70)
    grid.setColumnStretch(2, 1)
    for line, cells in enumerate(lines):
        for place, cell in enumerate(cells):
            grid.addWidget(cell, line, place)
    return grid
