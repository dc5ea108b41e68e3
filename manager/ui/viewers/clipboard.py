"""Copying text of any size."""

import codecs
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec
from PySide6.QtCore import QByteArray, QCoreApplication, QMimeData, QStringListModel
from PySide6.QtGui import QGuiApplication

from manager.base import rawjson
from manager.ui.viewers.slicer import Slicer

COPIED_AT_ONCE_BYTES = 30_000
MOST_INDENTED_BYTES = 5_000_000  # indenting cannot be paused


def copy_slices(slices: Iterable[bytes]) -> None:
    """UTF-8, gathered a little at a time. A new copy abandons one that is still under way."""
    app = QCoreApplication.instance()
    assert app
    _slicer(app).stop()
    _slicer(app).run(_gather(slices))


def as_text(value: msgspec.Raw) -> Iterator[bytes]:
    """A string without its quotes and escapes; anything else as JSON."""
    if rawjson.kind(value) == "string":
        yield from rawjson.text_slices(value)
    elif len(value) > MOST_INDENTED_BYTES:
        yield from rawjson.slices(value)
    else:
        yield rawjson.indented(value)


@cache
def _slicer(app: QCoreApplication) -> Slicer:
    return Slicer(app)


def _gather(slices: Iterable[bytes]) -> Iterator[None]:
    data = QByteArray()
    for text in codecs.iterdecode(slices, "utf-8", "replace"):
        data.append(text.encode())
        if data.size() > COPIED_AT_ONCE_BYTES:
            yield
    held = _mime_data()
    held.setData("text/plain", data)  # Qt makes text of it only if a paste needs that
    QGuiApplication.clipboard().setMimeData(held)


def _mime_data() -> QMimeData:
    """Made by Qt: the clipboard can outlive Python, and deleting one made here would then crash."""
    model = QStringListModel([""])
    held = model.mimeData([model.index(0)])
    held.clear()
    return held
