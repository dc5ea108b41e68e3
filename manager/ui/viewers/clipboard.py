"""Copying text of any size."""

from collections.abc import Iterable, Iterator
from functools import cache

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QGuiApplication

from manager.ui.viewers.slicer import Slicer


def copy_slices(slices: Iterable[bytes]) -> None:
    """UTF-8, gathered a little at a time. A new copy abandons one that is still under way."""
    app = QCoreApplication.instance()
    assert app
    _slicer(app).stop()
    _slicer(app).run(_gather(slices))


@cache
def _slicer(app: QCoreApplication) -> Slicer:
    return Slicer(app)


def _gather(slices: Iterable[bytes]) -> Iterator[None]:
    data = bytearray()
    for piece in slices:
        data += piece
        yield
    text = data.decode(errors="replace")
    del data
    yield
    QGuiApplication.clipboard().setText(text)
