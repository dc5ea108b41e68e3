"""Uses of Qt that end the process, not in an exception. Each runs in a process of its own."""

import os
import subprocess
import sys

DECODING = """
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage
from manager.base.errors import DeckError
from manager.ui.viewers import images

app = QGuiApplication([])
for name in ("png", "jpeg", "webp", "bmp", "ico", "tiff"):
    picture, file = QImage(16, 8, QImage.Format_RGB32), QBuffer()
    picture.fill(0xFFFF0000)
    assert picture.save(file, name)
    data = file.data().data()
    print(name, images.decode(data).width())
    for length in range(0, len(data), 7):
        try:
            images.decode(data[:length])
        except DeckError:
            pass
"""

LAUNCHING = """
import os, sys, threading
from manager.cli.main import main

class Spy:
    def find_spec(self, name, *_):
        if name.startswith(("manager.ui", "PySide6")):
            print(name, threading.current_thread().name, flush=True)
        elif name == "jsonschema":  # the last that a launch loads
            os._exit(0)

sys.meta_path.insert(0, Spy())
main([])
"""


def lines_of(script, folder):
    env = os.environ | {"MALLOC_PERTURB_": "165"}  # glibc then spoils what is freed
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=env, timeout=150)
    assert done.returncode == 0, done.stderr
    return [line.split() for line in done.stdout.splitlines()]


def test_whole_and_cut_images_of_each_format_leave_the_app_alive(tmp_path):
    assert [width for _, width in lines_of(DECODING, tmp_path)] == ["16"] * 6


def test_a_launch_names_qt_classes_on_its_own_thread_alone(tmp_path):
    """PySide makes a class when it is first named, and two threads at it crash the process."""
    threads = dict(lines_of(LAUNCHING, tmp_path))
    assert "manager.ui.results.pane" in threads
    assert set(threads.values()) == {"MainThread"}
