import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from manager.base.errors import DeckError
from manager.ui import preflight
from tests.support import run_deck

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")

QT = Path(PySide6.__file__).parent / "Qt"


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def x_server(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield server
        server.terminate()


def refusal():
    """The one line with which the real command declines to open the window."""
    done = run_deck()
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    return line


def opens_after_check():
    code = "from manager.ui import preflight; preflight.check(); import PySide6.QtWidgets as w; "
    code += "print(w.QApplication().platformName())"
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def break_libraries(names, folder, monkeypatch):
    for name in names:
        (folder / name).write_text("not a library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))


def test_without_a_display_it_says_so():
    assert "DISPLAY is not set" in refusal()


def test_offscreen_needs_no_display(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert opens_after_check() == "offscreen"


def test_a_live_display_passes(x_server):
    assert opens_after_check() == "xcb"


def test_a_display_that_is_gone_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", str(tmp_path / "gone"))
    assert f"DISPLAY is {tmp_path / 'gone'}" in refusal()


def test_a_dead_wayland_display_falls_back_to_x(x_server, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "gone"))
    assert opens_after_check() == "xcb"


@pytest.mark.skipif(bool(preflight.missing_libraries(["wayland"])), reason="no Wayland libraries")
def test_wayland_passes_only_while_it_listens(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    monkeypatch.setenv("XDG_RUNTIME_DIR", ".")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-7")
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind("wayland-7")
        compositor.listen()
        preflight.check()
    with pytest.raises(DeckError, match="wayland-7 does not accept"):
        preflight.check()


def test_every_missing_library_is_named_at_once(monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", str(tmp_path / "gone"))
    break_libraries(["libEGL.so.1", "libxcb-cursor.so.0"], tmp_path, monkeypatch)
    line = refusal()
    assert "(libEGL.so.1, libxcb-cursor.so.0)" in line
    assert line.endswith("apt-get install libegl1 libxcb-cursor0") == preflight.has_apt()


def test_an_unknown_platform_is_named(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xbc")
    assert "QT_QPA_PLATFORM names xbc" in refusal()


@pytest.mark.skipif(not shutil.which("readelf"), reason="readelf is not installed")
def test_the_list_of_libraries_is_what_this_qt_links_to(monkeypatch):
    needed, pending = set(), [QT / "plugins/platforms/libqxcb.so", QT / "lib/libQt6Widgets.so.6"]
    while pending:
        table = subprocess.check_output(["readelf", "-d", pending.pop()], env=os.environ | {"LC_ALL": "C"})
        names = set(re.findall(r"NEEDED.*\[(.*)\]", table.decode())) - needed
        needed |= names
        pending += [QT / "lib" / name for name in names if (QT / "lib" / name).exists()]
    # Qt's own, those of every system, and those that come with a listed package.
    given = r"libQt|libicu|ld-|lib(c|m|z|dl|rt|zstd|pthread|gcc_s|stdc\+\+|gthread-2\.0|xcb)\.so"
    monkeypatch.setattr(preflight, "_load_error", lambda library: "missing")
    assert {name for name in needed if not re.match(given, name)} == set(preflight.missing_libraries(["xcb"]))
