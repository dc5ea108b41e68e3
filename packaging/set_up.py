"""The Makefile's set-up steps, run by the system's Python: `libraries`, `binutils` or `venv FOLDER`."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from manager.ui import preflight


def install_libraries() -> None:
    if sys.platform != "linux" or not preflight.has_apt():
        return  # the app names what is missing when it starts
    platforms = ["xcb", "wayland"] if os.environ.get("WAYLAND_DISPLAY") else ["xcb"]
    if missing := preflight.missing_libraries(platforms):
        apt_install("Qt needs system libraries that are missing", list(missing.values()))


def install_binutils() -> None:
    if sys.platform == "linux" and preflight.has_apt() and not shutil.which("objdump"):
        apt_install("PyInstaller needs objdump", ["binutils"])


def make_venv(folder: Path) -> None:
    python = folder / "bin" / "python"
    if python.exists() and (folder / "bin" / "pip").exists():
        return
    if not find_spec("ensurepip") and preflight.has_apt():
        package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
        apt_install("This Python cannot make a virtual environment yet", [package])
    print(f"Making a virtual environment in {folder}", flush=True)
    sys.exit(subprocess.call([python if python.exists() else sys.executable, "-m", "venv", folder]))


def apt_install(reason: str, packages: list[str]) -> None:
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    by_hand = f"Run this as root, then run make again: {' '.join(install)}"
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        sys.exit(f"{reason}. {by_hand}")
    print(f"{reason}. Installing with: {' '.join([*sudo, *install])}", flush=True)
    subprocess.call([*sudo, "apt-get", "update", "-qq"])  # one broken source need not stop the install
    if subprocess.call([*sudo, *install, "-qq"]):
        sys.exit(f"The install failed. {by_hand}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["libraries"]:
            install_libraries()
        case ["binutils"]:
            install_binutils()
        case ["venv", folder]:
            make_venv(Path(folder))
        case _:
            sys.exit(__doc__)
