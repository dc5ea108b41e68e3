"""What the person chose, kept apart from the configs that define their servers."""

from pathlib import Path
from typing import Any

from manager.base.folders import config_folder
from manager.base.state_file import StateFile

MOST_RECENT_FOLDERS = 10
ROOTS, LOG_LEVEL, PREFER_TASKS = "roots", "log_level", "prefer_tasks"


class Settings:
    def __init__(self) -> None:
        self._file = StateFile(config_folder() / "settings.json")
        self._data: dict[str, Any] = {}

    def load(self) -> None:
        self._data = self._file.read()

    def get(self, name: str, default: Any = None) -> Any:
        return self._data.get(name, default)

    def set(self, name: str, value: object) -> None:
        with self._file.edit() as data:
            data[name] = value
        self._data = data

    @property
    def recent_folders(self) -> list[Path]:
        return [Path(folder) for folder in self.get("recent_folders", [])]

    def note_folder(self, folder: Path) -> None:
        recent = self.recent_folders
        if recent[:1] != [folder]:
            newest_first = [folder, *(other for other in recent if other != folder)]
            self.set("recent_folders", list(map(str, newest_first[:MOST_RECENT_FOLDERS])))

    def of_server(self, key: str) -> dict[str, Any]:
        return dict(self._data.get("servers", {}).get(key, {}))

    def set_for_server(self, key: str, name: str, value: object) -> None:
        with self._file.edit() as data:
            data.setdefault("servers", {}).setdefault(key, {})[name] = value
        self._data = data
