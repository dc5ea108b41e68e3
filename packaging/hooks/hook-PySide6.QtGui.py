"""Takes the place of PyInstaller's hook: unused plugins would bring in QML, PDF, OpenGL and GTK."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_UNUSED = re.compile(
    r"egl|evdev|tuiotouch|virtualkeyboard|qpdf|gtk3|vnc|linuxfb|vkkhr|minimal|glx|-server|(ivi|qt)-shell"
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [(source, target) for source, target in binaries if not _UNUSED.search(Path(source).name)]
