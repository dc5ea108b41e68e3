"""TOOL and its arguments, for the commands that call one."""

import difflib
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager.base.errors import DeckError
from manager.cli.output import warn

if TYPE_CHECKING:
    from manager.workspace.server import Server


@dataclass(frozen=True)
class AskedTool:
    name: str
    assignments: tuple[str, ...]
    given: dict[str, Any]  # by --args

    async def arguments(self, server: "Server") -> dict[str, Any]:
        from manager.schema.arguments import parse_assignments

        if not self.assignments:
            if self.given:
                await server.await_marks()
            return self.given
        await server.tools.get()
        tool = server.tool(self.name)
        return self.given | parse_assignments(tool.input_schema if tool else {}, self.assignments)

    def warn_if_unlisted(self, server: "Server") -> None:
        names = [tool.name for tool in server.tools.items or ()]
        if names and self.name not in names:
            near = difflib.get_close_matches(self.name, names, n=1)
            hint = f" Did you mean {near[0]}?" if near else ""
            warn(f"{server.name} lists no tool named {self.name}.{hint}")


def with_tool(command: Callable[..., None]) -> Callable[..., None]:
    """Adds TOOL, NAME=VALUE and --args, and passes them on as `tool`."""

    @click.argument("tool_name", metavar="TOOL")
    @click.argument("assignments", metavar="[NAME=VALUE]...", nargs=-1)
    @click.option("--args", "source", metavar="JSON", help="Arguments as JSON; @FILE or - reads them.")
    @functools.wraps(command)
    def wrapper(tool_name: str, assignments: tuple[str, ...], source: str | None, **options: Any) -> None:
        given = _read_arguments(source) if source is not None else {}
        command(tool=AskedTool(tool_name, assignments, given), **options)

    return wrapper


def _read_arguments(source: str) -> dict[str, Any]:
    from manager.schema.arguments import parse_arguments

    if source == "-":
        return parse_arguments(sys.stdin.buffer.read())
    if not source.startswith("@"):
        return parse_arguments(source)
    try:
        return parse_arguments(Path(source[1:]).read_bytes())
    except OSError as error:
        raise DeckError(f"Cannot read {source[1:]}: {error.strerror}.") from error
