"""Colours and fonts. Widgets that paint themselves ask here each time, so they follow a change."""

import json
import os
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from manager.base.folders import RESOURCES

SETTING = "theme"
VARIABLE = "MCP_DECK_THEME"
CHOICES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

_PALETTE = {
    "bg": ("Window", "Base"),
    "side": ("AlternateBase",),
    "raised": ("Button", "ToolTipBase"),
    "line": ("Mid", "Dark", "Light"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "dim": ("PlaceholderText",),
    "accent": ("Link", "LinkVisited", "Accent"),
    "selected": ("Highlight",),
}

_colors: dict[str, QColor] = {}


def color(name: str) -> QColor:
    """One of the names in resources/themes/colors.json."""
    return _colors[name]


@cache
def font(size: int = 13, *, bold: bool = False, mono: bool = False) -> QFont:
    chosen = QFont("JetBrains Mono" if mono else "Inter")
    chosen.setPixelSize(size)
    chosen.setItalic(False)  # said outright, or a styled widget keeps the slant of its last font
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    chosen.setFeature(QFont.Tag("calt"), 0)  # ligatures would show `!=` and `->` as other signs
    return chosen


def mono(size: int = 12) -> QFont:
    return font(size, mono=True)


def icon() -> QIcon:
    return QIcon(str(RESOURCES / "icons" / "mcp-deck.svg"))


@cache
def prepare(app: QApplication) -> None:
    """Enough to build widgets with. `apply` must follow before they are painted."""
    for file in (RESOURCES / "fonts").glob("*.?tf"):
        QFontDatabase.addApplicationFont(str(file))
    app.setStyle("Fusion")
    app.setFont(font())


def follow(chosen: object) -> None:
    """Applies the first of CHOICES that the environment or else the person's setting names."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    forced = os.environ.get(VARIABLE, "").lower()
    choice = forced if forced in CHOICES else chosen
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply(app, dark=choice == "dark" or (choice != "light" and system_is_dark))


def apply(app: QApplication, *, dark: bool) -> None:
    prepare(app)
    themes = RESOURCES / "themes"
    names = json.loads((themes / "colors.json").read_bytes())["dark" if dark else "light"]
    _colors.update({name: QColor(value) for name, value in names.items()})
    palette = QPalette()
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], color(name))
    sheet = Template((themes / "deck.qss").read_text(encoding="utf-8"))
    if app.styleSheet():  # from one sheet straight to another, Qt styles a widget once for each ancestor
        app.setStyleSheet("")
    app.setPalette(palette)
    app.setStyleSheet(sheet.substitute(names, icons=(RESOURCES / "icons").as_posix()))
