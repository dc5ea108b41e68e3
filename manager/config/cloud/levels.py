"""A text that gives the cloud agent servers: a custom agent's file, or the repository's JSON."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from manager.base.errors import ConfigError
from manager.config.disk import real
from manager.config.document import Items, Table
from manager.config.launch_checks import Place
from manager.config.model import Catalog, ServerDefinition, Severity, Source
from manager.config.reader import read_text

CLIENT = "copilot-cloud"
Origin = Literal["default", "agent", "repository"]


class Flaw(NamedTuple):
    """A problem of an entry, before its line is known."""

    place: Place
    message: str
    fix: str
    severity: Severity = "error"


@dataclass(frozen=True)
class Problem:
    server: str | None
    message: str
    fix: str
    severity: Severity
    path: Path | None  # None for pasted text
    line: int


@dataclass(frozen=True)
class Level:
    origin: Origin
    path: Path | None = None
    text: str = field(default="", repr=False)
    reading: Catalog = field(default_factory=Catalog)

    @property
    def entries(self) -> list[ServerDefinition]:
        """Also those too faulty to start."""
        skipped = [fault.skipped for fault in self.reading.faults if fault.skipped]
        return sorted([*self.reading.servers, *skipped], key=lambda server: server.line)

    def reading_problems(self) -> Iterator[Problem]:
        for fault in self.reading.faults:
            why = fault.cause.partition('": ')[2]
            message = f"The entry cannot be used: {why}."
            fix = 'Give it "type": "local" with "command" and "args", or "type": "http" with "url".'
            if not fault.skipped:
                fix = f'Put it directly under "{"mcp-servers" if self.origin == "agent" else "mcpServers"}".'
            yield Problem(fault.name, message, fix, "error", self.path, fault.line)
        for fault in self.reading.warnings:
            yield Problem(
                fault.name, f"{fault.cause}.", "Correct that line.", "warning", self.path, fault.line
            )

    def problem(self, server: ServerDefinition, flaw: Flaw) -> Problem:
        line = self.line_of(server.entry, flaw.place) or server.line
        return Problem(server.name, flaw.message, flaw.fix, flaw.severity, self.path, line)

    def line_of(self, value: object, place: Place) -> int | None:
        """Of the deepest step of `place` that is written."""
        offset = None
        for step in place:
            if isinstance(value, Table) and step in value.spans:
                offset, value = value.spans[str(step)].start, value[str(step)]
            elif isinstance(value, Items) and isinstance(step, int) and step < len(value.spans):
                offset, value = value.spans[step].start, None
        return None if offset is None else bisect_left(self._breaks, offset) + 1

    @cached_property
    def _breaks(self) -> list[int]:
        breaks, at = [], -1
        while (at := self.text.find("\n", at + 1)) >= 0:
            breaks.append(at)
        return breaks


def repository(text: str, folder: Path, path: Path | None = None) -> Level:
    """Raises ConfigError if the text cannot be read even leniently."""
    text = text.removeprefix("\ufeff")
    source = Source("repository", "Repository", path=path and real(path), folder=folder, client=CLIENT)
    reading = read_text(text, source)
    for fault in reading.faults:
        if fault.name is None:
            raise ConfigError(path or "Repository JSON", fault.line, fault.cause)
    return Level("repository", path, text, reading)


def json_problems(level: Level) -> Iterator[Problem]:
    """Where GitHub is stricter about the text than our reader."""
    if not level.text.strip():
        return
    has_map = any(server.map_path == ("mcpServers",) for server in level.entries)
    try:
        root = json.loads(level.text, parse_int=str)
        has_map = isinstance(root, dict) and isinstance(root.get("mcpServers"), dict)
    except json.JSONDecodeError as error:
        has_map = has_map or not level.entries
        if level.text.startswith(("//", "/*"), error.pos):
            message, fix = "There is a comment, and GitHub takes only strict JSON.", "Remove every comment."
        elif level.text[: error.pos + 1].rstrip("]}").rstrip().endswith(","):
            message, fix = "There is a trailing comma, and GitHub takes only strict JSON.", "Remove it."
        else:
            message, fix = f"This is not strict JSON: {error.msg}.", "Give one JSON object and nothing else."
        yield Problem(None, message, fix, "error", level.path, error.lineno)
    strays = [server for server in level.entries if server.map_path != ("mcpServers",)]
    if strays or not has_map:
        message = 'The cloud agent reads servers only from a top-level "mcpServers" object.'
        line = strays[0].line if strays else 1
        yield Problem(None, message, 'Write {"mcpServers": {"NAME": {…}}}.', "error", level.path, line)
