"""What knowing a file's place adds to the reading rules that hold for any text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from manager.base.launch import Transport


@dataclass(frozen=True)
class Switch:
    """A setting in one file that turns off servers, also those of other files."""

    key: str  # holds a list of names; if empty, the file is a map of names to {"enabled": false}
    client: str
    project_files_only: bool = False
    any_case: bool = False


@dataclass(frozen=True)
class Rules:
    blocks: tuple[str, ...] | None = None  # in a file of general settings, the dotted paths that hold servers
    projects: frozenset[str] | None = None  # the keys under `projects` to read; None for all
    syntax: Literal["any", "json", "toml", "front matter"] = "any"
    untyped_url: Transport = "http"
    allow_list: bool = False  # `mcp.allowed` turns off every server that it leaves out
    switches: tuple[Switch, ...] = ()
    # Where files are layered: the entries below this file, which one with no command or URL amends.
    inherited: Mapping[str, Mapping[str, object]] | None = field(default=None, repr=False, hash=False)


GENERAL = Rules()
