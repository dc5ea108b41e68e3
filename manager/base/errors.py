"""Errors whose message is meant for the person. Each face shows them in one place."""

from pathlib import Path


class DeckError(Exception):
    """Bad usage, arguments, config or stored data."""

    exit_status = 2


class ConfigError(DeckError):
    """A fault at a known place in a file."""

    def __init__(self, path: Path | str, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}")
        self.path = path
        self.line = line
        self.cause = cause


class ServerError(DeckError):
    """A server did not start, died or timed out."""

    exit_status = 3
