# PyInstaller's recipe for the self-contained app, on each platform. See docs/install.md.

import sys
from pathlib import Path

HERE = Path(SPECPATH)
sys.path[:0] = [str(HERE), str(HERE.parent)]

import contents
import notices

from manager import __version__

found = Analysis(
    [str(HERE / "frozen_main.py")],
    pathex=[str(HERE.parent)],
    hiddenimports=contents.modules(),
    datas=contents.data(),
    excludes=contents.UNUSED_MODULES,
    hookspath=[str(HERE / "hooks")],
    runtime_hooks=[str(HERE / "note_environment.py")],
)
if sys.platform == "linux":
    found.exclude_system_libraries(contents.CARRIED_LIBRARIES)
    # The links to what was just left out would dangle.
    carried = {Path(name).name for name, _, _ in found.binaries}
    found.datas = [entry for entry in found.datas if entry[2] != "SYMLINK" or entry[0] in carried]
found.datas = [entry for entry in found.datas if "translations" not in Path(entry[0]).parts]
packages = notices.distributions(name for name, _, _ in found.pure)
found.datas += contents.metadata(packages)
licences = notices.write(Path(workpath, "licences"), packages, [path for _, path, _ in found.binaries])
found.datas += Tree(str(licences), prefix="licences")

archive = PYZ(found.pure)
icon = contents.icon(Path(workpath))


def program(name, console):
    return EXE(archive, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# On macOS a windowed program still has its streams in a terminal. On Windows it has none, so there are two.
programs = [program("mcp-deck", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("mcp-deck-window", console=False))
folder = COLLECT(*programs, found.binaries, found.datas, name="mcp-deck", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="MCP Deck.app",
        icon=icon,
        bundle_identifier="mcp-deck",
        version=__version__,
        info_plist={"NSHighResolutionCapable": True, "NSRequiresAquaSystemAppearance": False},
    )
elif sys.platform == "linux":
    contents.add_desktop_files(Path(folder.name))
