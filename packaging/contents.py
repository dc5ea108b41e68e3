"""What goes into the self-contained app, besides what PyInstaller finds by following imports."""

import shutil
import sys
from collections.abc import Iterable
from importlib.metadata import Distribution
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

HERE = Path(__file__).parent
RESOURCES = HERE.parent / "resources"
ICON = RESOURCES / "icons" / "mcp-deck.svg"

_IMPORTED_BY_NAME = ("manager", "mcp", "mcp_types", "anyio", "httpx2", "httpcore2", "keyring.backends")
UNUSED_MODULES = [
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtTest", "mcp.cli", "anyio.pytest_plugin"),
    *("pydantic.mypy", "pydantic.v1.mypy", "pytest", "setuptools", "tkinter"),
    "readline",  # under the GPL
]
# Linux: what a desktop may lack or have in another version. We use its own X11, D-Bus and C++ library.
CARRIED_LIBRARIES = [
    f"lib{name}.so*"
    for name in (
        *("ssl", "crypto", "sqlite3", "ffi", "bz2", "lzma", "z", "zstd", "mpdec", "uuid"),
        *("xcb-cursor", "xcb-icccm", "xcb-image", "xcb-keysyms", "xcb-render-util", "xcb-util"),
    )
]


def modules() -> list[str]:
    found = []
    for package in _IMPORTED_BY_NAME:
        spec = find_spec(package)
        assert spec and spec.origin, f"{package} is not installed"
        folder = Path(spec.origin).parent
        for file in folder.rglob("*.py"):
            name = ".".join([package, *file.relative_to(folder).with_suffix("").parts])
            if file.stem != "__main__" and not name.startswith(tuple(UNUSED_MODULES)):
                found.append(name.removesuffix(".__init__"))
    return sorted(found)


def data() -> list[tuple[str, str]]:
    files = (file for file in RESOURCES.rglob("*") if file.is_file() and file.suffix != ".pyc")
    ours = [(str(file), str(file.parent.relative_to(HERE.parent))) for file in files]
    return ours + collect_data_files("jsonschema_specifications")


def metadata(packages: Iterable[Distribution]) -> list[tuple[str, str, str]]:
    """Packages read their own versions from it, and keyring its backends. It holds their licences too."""
    return [
        (str(target / file.relative_to(source)), str(file), "DATA")
        for package in packages
        for source, target in copy_metadata(package.name)
        for file in Path(source).rglob("*")
        if file.is_file()
    ]


def icon(folder: Path, platform: str = sys.platform) -> str | None:
    """In the platform's own format. A Linux program holds none."""
    if platform == "linux":
        return None
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    name, side = ("mcp-deck.icns", 512) if platform == "darwin" else ("mcp-deck.ico", 256)
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(folder / name)):
        sys.exit(f"Cannot make {name} from {ICON}.")
    return str(folder / name)


def add_desktop_files(app: Path) -> None:
    for file in (ICON, *(HERE / "linux").iterdir()):
        shutil.copy(file, app)
