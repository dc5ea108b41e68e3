"""Says in a sentence what Qt would otherwise abort on. Uses the standard library alone, for set-up."""

import ctypes
import os
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from manager.base.errors import DeckError

# What Qt's wheels link to and do not ship, with the Debian package of each.
_CORE = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_BY_PLATFORM = {
    "xcb": {
        "libX11-xcb.so.1": "libx11-xcb1",
        "libxcb-cursor.so.0": "libxcb-cursor0",
        "libxcb-icccm.so.4": "libxcb-icccm4",
        "libxcb-image.so.0": "libxcb-image0",
        "libxcb-keysyms.so.1": "libxcb-keysyms1",
        "libxcb-randr.so.0": "libxcb-randr0",
        "libxcb-render-util.so.0": "libxcb-render-util0",
        "libxcb-render.so.0": "libxcb-render0",
        "libxcb-shape.so.0": "libxcb-shape0",
        "libxcb-shm.so.0": "libxcb-shm0",
        "libxcb-sync.so.1": "libxcb-sync1",
        "libxcb-util.so.1": "libxcb-util1",
        "libxcb-xfixes.so.0": "libxcb-xfixes0",
        "libxcb-xkb.so.1": "libxcb-xkb1",
        "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    },
    "wayland": {
        "libwayland-client.so.0": "libwayland-client0",
        "libwayland-cursor.so.0": "libwayland-cursor0",
    },
}


def check() -> None:
    """Raises DeckError unless one of the platforms that Qt will try can open a window."""
    if sys.platform != "linux":
        return
    problems = []
    for platform in _platforms():
        problem = _unset_display(platform) or _library_problem(platform) or _dead_display(platform)
        if not problem:
            return
        problems.append(problem)
    raise DeckError(problems[0])


def missing_libraries(platforms: Iterable[str]) -> dict[str, str]:
    """Each library that Qt needs on these platforms and cannot load, with its Debian package."""
    needed = _CORE.copy()
    for platform in platforms:
        needed |= _BY_PLATFORM.get(platform, {})
    return {library: package for library, package in needed.items() if _load_error(library)}


def has_apt() -> bool:
    return Path("/etc/debian_version").exists()


def _platforms() -> list[str]:
    chosen = [entry.partition(":")[0] for entry in os.environ.get("QT_QPA_PLATFORM", "").lower().split(";")]
    if any(chosen):
        return ["wayland" if name.startswith("wayland") else name for name in chosen if name]
    if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        return ["wayland", "xcb"]
    return ["xcb"]


def _unset_display(platform: str) -> str | None:
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return _no_display("DISPLAY is not set")
    return None


def _library_problem(platform: str) -> str | None:
    """Loads what Qt is about to load, so that the time is not spent twice."""
    spec = find_spec("PySide6")
    if spec is None or spec.origin is None:
        return "The window needs the Python package PySide6-Essentials, which is not installed."
    plugins = Path(spec.origin).parent / "Qt/plugins/platforms"
    if not plugins.is_dir():  # a distribution's own Qt, which comes with what it needs
        return None
    plugin = plugins / f"libq{platform}.so"
    if not plugin.exists():
        return f"QT_QPA_PLATFORM names {platform}, which Qt does not have; unset it to use your desktop."
    error = _load_error(str(plugin))
    if not error:
        return None
    missing = missing_libraries([platform])
    if not missing:
        return f"The window cannot open because Qt does not load: {error}."
    advice = (
        f"install with: sudo apt-get install {' '.join(missing.values())}"
        if has_apt()
        else "install with your package manager."
    )
    return f"The window needs system libraries that are missing ({', '.join(missing)}); {advice}"


def _dead_display(platform: str) -> str | None:
    if platform == "xcb" and not _x_answers():
        return _no_display(f"DISPLAY is {os.environ['DISPLAY']}, which does not accept a connection")
    if platform == "wayland" and "WAYLAND_SOCKET" not in os.environ:
        name = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
        if not _listens(Path(os.environ.get("XDG_RUNTIME_DIR", "/"), name)):
            return _no_display(f"the Wayland display {name} does not accept a connection")
    return None


def _no_display(cause: str) -> str:
    return (
        f"There is no display for the window ({cause}); "
        "run it on a desktop, or use the commands in `mcp-deck --help`."
    )


def _x_answers() -> bool:
    if _load_error("libxcb.so.1"):  # a Qt that keeps its libraries elsewhere
        return True
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client goes, and would turn Qt away meanwhile.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def _listens(path: Path) -> bool:
    import socket

    if sys.platform != "win32":
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(path))
            except OSError:
                return False
    return True


def _load_error(library: str) -> str | None:
    try:
        ctypes.CDLL(library)
    except OSError as error:
        return str(error)
    return None
