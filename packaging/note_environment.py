"""Runs before PyInstaller's own start-up hooks, which overwrite variables such as QT_PLUGIN_PATH."""

import os
import sys

sys.given_environment = dict(os.environ)
