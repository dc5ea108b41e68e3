"""Runs a script inside the app's own event loop, and times what reaches the screen.

A script is a generator that waits with `yield from driver.rest(...)`, `until(...)` or `painted(...)`.
Times are `time.monotonic()`, which all processes share.
"""

import sys
import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QWidget

TICK_MS = 10
FRAME_EVENTS = (QEvent.Type.UpdateRequest, QEvent.Type.Paint)
INK_HEIGHT = 60  # pixels at the top of a view in which its first line must show
BLANK_COLOURS = 2  # a background and a border


class Driver(QObject):
    def __init__(self, app):
        super().__init__(app)
        self.window = None
        self._script = None
        self._awaited = None
        self._drawing = None
        self._last_tick = self._longest_gap = 0.0
        self._ticker = self._timer(self._tick)
        self._waker = self._timer(self._resume)
        self._waker.setSingleShot(True)

    def run(self, script):
        """When the script ends, prints its figures as a line of JSON and leaves the app alone."""
        self._script = script
        self._waker.start(0)

    def rest(self, seconds):
        self._waker.start(round(seconds * 1000))
        yield

    def until(self, what, condition, every=0.01):
        _announce(what)
        while not (value := condition()):
            yield from self.rest(every)
        _announce("the next step")
        return value

    def painted(self, what, view):
        """Waits for a frame that starts with `view()` giving a view, and leaves text in it on screen."""
        _announce(what)
        self._awaited = view
        self.window.installEventFilter(self)
        yield
        end = time.monotonic()
        _announce("the next step")
        return end

    def watch_freezes(self):
        self._last_tick, self._longest_gap = time.monotonic(), 0.0
        self._ticker.start(TICK_MS)
        return self._last_tick

    def take_freeze(self):
        """The longest gap between ticks since the last time this was asked, in ms."""
        self._tick()
        gap, self._longest_gap = self._longest_gap, 0.0
        return gap * 1000

    def shows_text(self, view):
        """Reads the pixels back from the display, so an empty or unflushed view does not count."""
        port = view.viewport()
        if not port.isVisible():
            return False
        corner = port.mapTo(self.window, QPoint())
        size = port.width(), min(port.height(), INK_HEIGHT)
        image = self.window.screen().grabWindow(self.window.winId(), corner.x(), corner.y(), *size).toImage()
        return not image.isNull() and len(set(image.constBits().cast("I"))) > BLANK_COLOURS

    def eventFilter(self, watched, event):
        if event.type() in FRAME_EVENTS and not self._drawing and (view := self._awaited()):
            self._drawing = view
            # Delivered once this frame has been painted and flushed.
            QCoreApplication.postEvent(
                self, QEvent(QEvent.Type.User), Qt.EventPriority.HighEventPriority.value
            )
        return False

    def customEvent(self, event):
        view, self._drawing = self._drawing, None
        if self.shows_text(view):
            self.window.removeEventFilter(self)
            self._resume()

    def _timer(self, slot):
        timer = QTimer(self)
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(slot)
        return timer

    def _tick(self):
        now = time.monotonic()
        self._longest_gap = max(self._longest_gap, now - self._last_tick)
        self._last_tick = now

    def _resume(self):
        try:
            next(self._script)
        except StopIteration as end:
            self._finish(end.value)
        except Exception as error:
            self._finish({"error": f"{type(error).__name__}: {error}"})

    def _finish(self, figures):
        import json

        self._ticker.stop()
        print(json.dumps(figures), flush=True)


class LastPaint(QObject):
    """Notes when a pane, or anything that is or comes to be inside it, was last painted."""

    def __init__(self):
        super().__init__()
        self.at = 0.0

    def watch(self, pane):
        for widget in (pane, *pane.findChildren(QWidget)):
            widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.at = time.monotonic()
        elif event.type() == QEvent.Type.ChildPolished:
            self.watch(watched)
        return False


def _announce(what):
    """The last line of stderr explains a run that ran out of time."""
    print(f"waiting for {what}", file=sys.stderr)
