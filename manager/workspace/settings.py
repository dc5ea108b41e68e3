"""What the person chose for each server, kept apart from the config that defines it."""

from typing import Any

from manager.base.folders import config_folder
from manager.base.state_file import StateFile


class Settings:
    def __init__(self) -> None:
        self._file = StateFile(config_folder() / "settings.json")
        self._data: dict[str, Any] = {}

    def load(self) -> None:
        self._data = self._file.read()

    def of_server(self, key: str) -> dict[str, Any]:
        return dict(self._data.get("servers", {}).get(key, {}))

    def set_for_server(self, key: str, name: str, value: object) -> None:
        with self._file.edit() as data:
            data.setdefault("servers", {}).setdefault(key, {})[name] = value
        self._data = data
