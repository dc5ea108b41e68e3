"""Tab follows the layout, whenever a part was built, and shows where it has arrived."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QFrame,
    QGridLayout,
    QLayout,
    QSplitter,
    QWidget,
)

Position = tuple[tuple[int, ...], bool]  # the places that lead to a widget; whether the last one scrolls


def step(window: QWidget, forwards: bool) -> bool:
    """Moves the focus on. Qt's own order is that of building, which puts a late pane last."""
    current, positions = window.focusWidget(), _Positions(window)
    stops = sorted((each for each in _chain(window) if each is current or _is_stop(each)), key=positions.of)
    if not forwards:
        stops.reverse()
    if not stops:
        return False
    target = stops[(stops.index(current) + 1) % len(stops) if current in stops else 0]
    if target is not current:
        target.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        if _has_no_border(target):  # or else the theme colours it
            _Ring(target).show()
    return True


class _Positions:
    """All that is in something that scrolls has one position: a form keeps the order it gave itself."""

    def __init__(self, window: QWidget) -> None:
        self._known: dict[QWidget, Position] = {window: ((), False)}

    def of(self, widget: QWidget) -> Position:
        if widget not in self._known:
            parent = widget.parentWidget()
            assert parent
            path, scrolls = self.of(parent)
            if not scrolls:
                parts = [*_parts(parent), widget]
                path, scrolls = (*path, parts.index(widget)), isinstance(widget, QAbstractScrollArea)
            self._known[widget] = path, scrolls
        return self._known[widget]


def _chain(window: QWidget) -> Iterator[QWidget]:
    widget = window.nextInFocusChain()
    while widget and widget is not window:
        if widget.isVisible() and widget.window() is window:
            yield widget
        widget = widget.nextInFocusChain()


def _has_no_border(widget: QWidget) -> bool:
    if isinstance(widget, QAbstractItemView):  # its padding counts as a frame
        return True
    return isinstance(widget, QAbstractScrollArea) and not widget.frameWidth()


def _is_stop(widget: QWidget) -> bool:
    if not widget.isEnabled() or widget.focusProxy():
        return False
    group = widget.group() if isinstance(widget, QAbstractButton) else None
    if group and group.exclusive() and group.checkedButton():  # the arrow keys reach the others
        return widget is group.checkedButton()
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _parts(parent: QWidget) -> Iterator[QWidget | None]:
    if isinstance(parent, QSplitter):
        return map(parent.widget, range(parent.count()))
    return _laid_out(parent.layout())


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    if layout is None:
        return
    places = list(range(layout.count()))
    if isinstance(layout, QGridLayout):
        places.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for item in filter(None, map(layout.itemAt, places)):
        if widget := item.widget():
            yield widget
        else:
            yield from _laid_out(item.layout())


class _Ring(QFrame):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setObjectName("focusRing")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(view.size())
        view.installEventFilter(self)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(view, QWidget):
            self.resize(view.size())
        elif event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        return False
