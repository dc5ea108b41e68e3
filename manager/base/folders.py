"""Where our own files live."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "mcp-deck"
RESOURCES = Path(__file__).parents[2] / "resources"


def config_folder() -> Path:
    """For what the person chose: settings, trust, our own server list. May not exist yet."""
    return _home() or platformdirs.user_config_path(APP_NAME, appauthor=False)


def data_folder() -> Path:
    """For what was recorded. May not exist yet."""
    return _home() or platformdirs.user_data_path(APP_NAME, appauthor=False)


def _home() -> Path | None:
    home = os.environ.get("MCP_DECK_HOME")
    return Path(home).absolute() if home else None
