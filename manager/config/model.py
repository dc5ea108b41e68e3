"""Servers as their configs describe them. Nothing here is expanded or run."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from manager.base.errors import ConfigError, DeckError
from manager.base.launch import Transport
from manager.base.masking import mask_args, mask_url
from manager.config.tap_line import Tap


@dataclass(frozen=True)
class Source:
    """Where a group of servers comes from."""

    id: str  # short, for SOURCE/NAME
    title: str
    detail: str = ""
    path: Path | None = None
    folder: Path | None = None  # the project that it belongs to
    trusted: bool = False  # the person's own, so its servers start without a review
    client: str = ""  # a key of CLIENTS; empty where no client owns the file


EXAMPLES = Source("examples", "Examples", "bundled", trusted=True)
_T = TypeVar("_T")
Severity = Literal["error", "warning"]
_SIGN_IN_KEYS = ("oauth", "auth", "headersHelper")


@dataclass(frozen=True)
class InputDefinition:
    """A value that a config asks its person for, as `${input:id}`."""

    id: str
    type: str = "promptString"  # or pickString, or command
    description: str = ""
    default: str = field(default="", repr=False)
    password: bool = False
    options: tuple[tuple[str, str], ...] = ()  # label, value


@dataclass(frozen=True)
class ServerDefinition:
    name: str
    source: Source
    line: int = 1
    transport: Transport = "stdio"
    command: str = field(default="", repr=False)  # no repr for what may hold a secret
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str | None] = field(default_factory=dict, repr=False, hash=False)  # None removes
    cwd: str = ""
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    disabled: bool = False
    env_file: str = ""
    ca_file: str = ""
    map_path: tuple[str, ...] = ()  # the keys that lead to the map that holds the entry
    occurrence: int = 1  # above 1 where an earlier server would have the same qualified name
    # As decoded, unknown keys too. A number is a `document.Number`: a str that keeps its spelling.
    entry: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    inputs: tuple[InputDefinition, ...] = field(default=(), repr=False)  # all that its file or block declares
    watch: tuple[str, ...] = ()  # globs of the files whose change restarts it
    in_container: bool = False  # meant to run in a dev container, not on this machine
    folder: Path | None = None  # the project that it belongs to; its source's, unless given
    workspace_folders: Mapping[str, Path] = field(default_factory=dict, repr=False, hash=False)
    # What its client starts it through. `command` and `args` are the server's own; we never run the tap.
    tap: Tap | None = None

    def __post_init__(self) -> None:
        if self.folder is None:
            object.__setattr__(self, "folder", self.source.folder)

    def as_written(self) -> "ServerDefinition":
        """With the tap as its command."""
        if not self.tap:
            return self
        command, *args = self.tap.words
        return replace(self, command=command, args=(*args, self.command, *self.args), tap=None)

    @property
    def why_not_watchable(self) -> str:
        if self.tap:
            return "it already goes through the tap"
        if self.transport != "stdio":
            return "the tap stands only in front of stdio servers"
        if not self.source.path or self.source.client == "deck":
            return "only MCP Deck starts it, and records that anyway"
        if self.in_container or self.source.client == "copilot-cloud":
            return "it runs on another machine"
        return ""

    @property
    def sign_in_keys(self) -> list[object]:
        return [self.entry.get(key) for key in _SIGN_IN_KEYS]

    def same_launch(self, other: "ServerDefinition") -> bool:
        """Whether starting either would do the same."""
        return self._launch() == other._launch()

    def _launch(self) -> tuple[object, ...]:
        process = (self.command, self.args, self.env, self.cwd, self.env_file)
        remote = (self.url, self.headers, self.ca_file, self.sign_in_keys)
        # An input or a named folder that only other entries use decides nothing here.
        written = repr((process, remote))
        inputs = {declared for declared in self.inputs if f"${{input:{declared.id}}}" in written}
        folders = {name: path for name, path in self.workspace_folders.items() if f":{name}}}" in written}
        return self.transport, process, remote, inputs, folders, self.folder, self.source.client

    @property
    def key(self) -> str:
        """The file and a JSON pointer into it: the same in every run, from every folder."""
        steps = (step.replace("~", "~0").replace("/", "~1") for step in (*self.map_path, self.name))
        return f"{self.source.path or self.source.id}#/{'/'.join(steps)}"

    @property
    def source_label(self) -> str:
        return f"{self.source.id}@{self.occurrence}" if self.occurrence > 1 else self.source.id

    @property
    def qualified_name(self) -> str:
        return f"{self.source_label}/{self.name}"

    @property
    def command_line(self) -> str:
        """For display only, with literal secrets masked."""
        if self.transport != "stdio":
            return spelled_out(mask_url(self.url))
        words = mask_args([self.command, *self.args])
        return spelled_out(" ".join(word if word and " " not in word else f'"{word}"' for word in words))


def once_per_entry(work_out: Callable[[ServerDefinition], _T]) -> Callable[[ServerDefinition], _T]:
    """Keeps the result on the definition, as `cached_property` would. Callers must not change it."""
    name = f"{work_out.__module__}.{work_out.__name__}"

    @wraps(work_out)
    def kept(definition: ServerDefinition) -> _T:
        if name not in (held := vars(definition)):
            held[name] = work_out(definition)
        return cast(_T, held[name])

    return kept


@dataclass(frozen=True)
class Fault:
    source: Source
    line: int
    cause: str
    name: str | None = None  # the entry that it is about; None for the whole file
    # Of a skipped entry: its name, place and text, which is enough to remove it.
    skipped: ServerDefinition | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.source.path or self.source.title}:{self.line}: {self.cause}"


@dataclass(frozen=True)
class Catalog:
    servers: tuple[ServerDefinition, ...] = ()
    faults: tuple[Fault, ...] = ()  # skipped entries and refused files
    warnings: tuple[Fault, ...] = ()  # loaded, but probably not what was meant
    files_were_named: bool = False
    paths: tuple[Path, ...] = ()  # every file that was read, or would be if it appeared
    memory: object = field(default=None, repr=False, compare=False)  # what makes the next load quick

    def require_readable(self) -> None:
        """Raises if a file that the person named was refused. One that was only found stops nothing."""
        for fault in self.faults:
            if self.files_were_named and fault.name is None:
                raise ConfigError(fault.source.path or fault.source.id, fault.line, fault.cause)

    def find(self, name: str, *, skipped_too: bool = False) -> ServerDefinition:
        """Takes NAME or SOURCE/NAME. The bundled example gives way to an entry of the same name."""
        for server in self.servers:
            if server.qualified_name == name:
                return server
        named = [server for server in self.servers if server.name == name]
        configured = [server for server in named if server.source != EXAMPLES]
        if len(configured) > 1:
            choices = ", ".join(server.qualified_name for server in configured)
            raise DeckError(f'"{name}" is ambiguous. Use one of: {choices}.')
        if configured:
            return configured[0]
        faults = [
            f for f in self.faults if f.name is not None and name in (f.name, f"{f.source.id}/{f.name}")
        ]
        if skipped_too and len(faults) == 1 and faults[0].skipped:
            return faults[0].skipped
        if faults:
            raise DeckError("\n".join(map(str, faults)))
        if named:
            return named[0]
        raise DeckError(self._unknown(name))

    def _unknown(self, name: str) -> str:
        from difflib import get_close_matches  # late: only a mistake needs it

        names = {(s.qualified_name if "/" in name else s.name) for s in self.servers}
        by_lower_case = {known.lower(): known for known in sorted(names)}
        near = [by_lower_case[match] for match in get_close_matches(name.lower(), by_lower_case)]
        hint = f"Did you mean {' or '.join(near)}?" if near else "`mcp-deck list` shows the names."
        if not near and re.match(r"[\w.-]+:\d|[\w-]+(\.[\w-]+)+/", name):
            hint = "If it is an address, start it with http:// or https://."
        refused = [f"Not read: {fault}" for fault in self.faults if fault.name is None]
        return "\n".join([f'No server is named "{name}". {hint}', *refused])


def slug(name: str) -> str:
    """A name as part of a source's id: nothing that a shell or SOURCE/NAME would take apart."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")


def spelled_out(text: str) -> str:
    """One line that hides nothing: line breaks, escapes and invisible characters become their codes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
