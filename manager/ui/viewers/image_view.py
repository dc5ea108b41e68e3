"""A picture fitted to its pane. A click shows it at full size."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from manager.base.errors import DeckError
from manager.ui import theme, widgets
from manager.ui.viewers import images
from manager.ui.viewers.background import Background
from manager.ui.viewers.viewer import LEFT, LINE, RIGHT, TOP

PREVIEW = QSize(1600, 1600)  # the most that is scaled on the window's thread
KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio
SMOOTH = Qt.TransformationMode.SmoothTransformation


class ImageView(QWidget):
    content_changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.image = self._preview = self._fitted = QImage()
        self._work = Background(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click for the full size")

    @property
    def busy(self) -> bool:
        return self._work.busy

    def set_slices(self, slices: Iterable[bytes]) -> None:
        """They are read on another thread."""
        self.clear()
        self._work.run(partial(_decode, slices), self._show)

    def clear(self) -> None:
        self._work.stop()
        self.image = self._preview = self._fitted = QImage()

    def fitting_height(self, most: int) -> int:
        if self.image.isNull():
            return LINE if self.busy else 0
        return self._size_within(most).height() + 2 * TOP

    def show_full_size(self) -> None:
        if self.image.isNull():
            return
        dialog, scroll = QDialog(self), QScrollArea()
        dialog.setObjectName("fullImage")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(self.accessibleDescription())
        scroll.setAlignment(Qt.AlignmentFlag.AlignCenter)
        scroll.setWidget(_FullSize(self.image))
        foot = widgets.row(widgets.STRETCH, widgets.button("Close", dialog.close), margins=(12, 0, 12, 12))
        dialog.setLayout(widgets.column(scroll, foot))
        dialog.resize((self.image.size() + QSize(40, 80)).boundedTo(self.screen().availableSize() * 0.9))
        dialog.show()

    def _show(self, decoded: tuple[QImage, QImage] | str) -> None:
        if isinstance(decoded, str):
            self.failed.emit(decoded)
        else:
            self.image, self._preview = decoded
            self.setAccessibleDescription(f"{self.image.width():,} × {self.image.height():,}")
        self.update()
        self.content_changed.emit()

    def _size_within(self, height: int) -> QSize:
        room = QSize(self.width() - LEFT - RIGHT, height - 2 * TOP).boundedTo(self.image.size())
        return self.image.size().scaled(room, KEEP_SHAPE).expandedTo(QSize(1, 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.setPen(theme.color("dim"))
                painter.drawText(LEFT, LINE - 4, "Decoding…" if self.busy else "")
                return
            size = self._size_within(self.height())
            if self._fitted.size() != (pixels := size * self.devicePixelRatioF()):
                self._fitted = self._preview.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, SMOOTH)
            area = QRect(LEFT, TOP, size.width(), size.height())
            painter.fillRect(area, Qt.GlobalColor.white)  # most clear pictures are drawn for a white page
            painter.drawImage(area, self._fitted)
            painter.setPen(theme.color("accent" if self.hasFocus() else "line"))
            painter.drawRect(area.adjusted(-1, -1, 0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.show_full_size()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space) and not event.modifiers():
            self.show_full_size()
        else:
            event.ignore()


class _FullSize(QWidget):
    def __init__(self, image: QImage) -> None:
        super().__init__()
        self._image = image
        self.setFixedSize(image.size())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), Qt.GlobalColor.white)
            painter.drawImage(event.rect(), self._image, event.rect())


def _decode(slices: Iterable[bytes]) -> tuple[QImage, QImage] | str:
    """The image and a smaller copy, or why there is none."""
    try:
        image = images.decode(b"".join(slices))
    except DeckError as error:
        return str(error)
    if image.size().boundedTo(PREVIEW) == image.size():
        return image, image
    smaller = image.size().scaled(PREVIEW, KEEP_SHAPE).expandedTo(QSize(1, 1))
    return image, image.scaled(smaller, Qt.AspectRatioMode.IgnoreAspectRatio, SMOOTH)
