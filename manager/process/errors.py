"""Why a program could not be started."""

from pathlib import Path

from manager.base.errors import ServerError


class SpawnError(ServerError):
    """No process came to be."""


class ProgramNotFound(SpawnError):
    def __init__(self, command: str, searched: tuple[Path, ...]) -> None:
        places = ", ".join(map(str, searched)) or "no folder, as PATH is empty"
        super().__init__(f'The program "{command}" was not found. Looked in {places}.')
        self.command = command
        self.searched = searched


class NotExecutable(SpawnError):
    def __init__(self, path: Path, cause: str = "") -> None:
        super().__init__(f"{path} cannot be run: {cause or 'it has no execute permission'}.")
        self.lacks_permission = not cause
        self.path = path


class FolderNotFound(SpawnError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The working folder {path} does not exist or is not a folder.")
        self.path = path
