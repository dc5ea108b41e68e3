"""Where the self-contained app starts. With no Python at hand, it also stands in for one."""

import os
import sys

BUNDLE = sys._MEIPASS


def restore_environment() -> None:
    """Servers, editors and browsers must get the person's own. The loader has read ours by now."""
    given = {name: value for name, value in sys.given_environment.items() if not name.startswith("_PYI_")}
    if given.get("LD_LIBRARY_PATH") == BUNDLE:
        del given["LD_LIBRARY_PATH"]
    elif given.get("LD_LIBRARY_PATH", "").startswith(f"{BUNDLE}:"):
        given["LD_LIBRARY_PATH"] = given["LD_LIBRARY_PATH"].removeprefix(f"{BUNDLE}:")
        given.pop("LD_LIBRARY_PATH_ORIG", None)
    for name in os.environ.keys() - given.keys():
        del os.environ[name]
    os.environ.update(given)


def suit_windows() -> None:
    import ctypes

    # Children inherit the bootloader's DLL folder, but not one that is added this way.
    os.add_dll_directory(BUNDLE)
    ctypes.windll.kernel32.SetDllDirectoryW(None)
    # Taps and the example need standard streams, which the windowed program lacks.
    sys.executable = os.path.join(os.path.dirname(sys.executable), "mcp-deck.exe")  # noqa: PTH118, PTH120
    for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream) is None:
            setattr(sys, stream, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def main() -> None:
    restore_environment()
    if sys.platform == "win32":
        suit_windows()
    match sys.argv[1:]:
        case ["--side-process", ("manager.process.watchdog_main" | "manager.cli.tap_recorder") as module]:
            __import__(module, fromlist=["main"]).main()
        case ["--example"]:
            import runpy

            runpy.run_path(f"{BUNDLE}/resources/examples/calculator.py", run_name="__main__")
        case _:
            from manager.cli import entry

            entry.main()


main()
