"""The timed process: the real entry point, with the driver attached once the app has made its QApplication.

Usage: python -m tests.bench.app KIND N [ARGUMENT OF mcp-deck]...
Nothing is imported here ahead of the app, so that it launches as it does for a person.
"""

import sys
from importlib.machinery import PathFinder


class AwaitQt:
    """An import hook that waits for the app to import Qt's widgets."""

    def __init__(self, kind, n):
        self._case = kind, n

    def find_spec(self, name, path, target=None):
        if name != "PySide6.QtWidgets":
            return None
        sys.meta_path.remove(self)
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_wrap(module):
            load(module)
            self._wrap(module.QApplication)

        spec.loader.exec_module = load_and_wrap
        return spec

    def _wrap(self, application):
        create = application.__init__

        def create_and_attach(app, *args):
            create(app, *args)
            from tests.bench.scripts import attach

            attach(app, *self._case)

        application.__init__ = create_and_attach


if __name__ == "__main__":
    sys.meta_path.insert(0, AwaitQt(sys.argv[1], int(sys.argv[2])))
    from manager.cli.main import main

    main(sys.argv[3:], prog_name="mcp-deck")
