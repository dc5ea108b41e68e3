"""The server above and the traffic below. On a low screen, either can have all the height."""

from PySide6.QtWidgets import QWidget

from manager.ui.widgets import splitter

SERVER, TRAFFIC = range(2)
LEAST_SERVER_HEIGHT = 228  # its form gives way to a record that is being read


class Halves:
    def __init__(self, above: tuple[QWidget, int], below: tuple[QWidget, int]) -> None:
        self.splitter = splitter(above, below, vertical=True)
        self._panes = (above[0], below[0])
        self._panes[SERVER].setMinimumHeight(LEAST_SERVER_HEIGHT)
        for half in (SERVER, TRAFFIC):
            self.splitter.setStretchFactor(half, 1)

    def is_alone(self, half: int) -> bool:
        return self._panes[1 - half].isHidden()

    def toggle_alone(self, half: int) -> None:
        self.reveal(half)
        self._panes[1 - half].setVisible(self.is_alone(half))

    def reveal(self, half: int) -> None:
        self._panes[half].show()
