"""What every command that starts a server shares: its options, the start, the time limit, the clean-up."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager.base.errors import DeckError
from manager.cli.options import config_option

if TYPE_CHECKING:
    from manager.base.launch import Transport
    from manager.cli.runner import OnFailure, Work
    from manager.client.sdk import Era
    from manager.workspace.server import Server
    from manager.workspace.workspace import Workspace

# The specification calls the two eras legacy and modern.
ERAS: dict[str, "Era"] = {
    "auto": "auto",
    "handshake": "handshake",
    "stateless": "stateless",
    "legacy": "handshake",
    "modern": "stateless",
}


@dataclass(frozen=True)
class Options:
    """How a command finds and starts its servers."""

    config_files: tuple[Path, ...]
    timeout: float | None
    protocol: str | None
    trust: bool
    inputs: dict[str, str]


@dataclass(frozen=True)
class Target(Options):
    server_name: str  # or a URL
    headers: tuple[str, ...] = ()
    transport: "Transport | None" = None
    ca_file: Path | None = None

    def server_in(self, workspace: "Workspace") -> "Server":
        from manager.config import answers  # late: `--help` reads no config
        from manager.config.addresses import define, is_url

        is_listed = any(server.name == self.server_name for server in workspace.servers)
        if is_url(self.server_name) and not is_listed:
            definition = define(self.server_name, self.headers, self.transport, self.ca_file)
            if self.trust:  # no entry exists that `mcp-deck trust` could grant a stored secret to
                stored = {each.name: answers.USE_STORED for each in answers.withheld(definition)}
                workspace.context.inputs = {**stored, **self.inputs}
            return workspace.trial(definition)
        if self.headers or self.transport or self.ca_file:
            raise DeckError(
                "--header, --transport and --ca-file go with a URL that starts with http:// or https://. "
                'For a named server, set "headers", "type" or "caFile" in its entry.'
            )
        return workspace.find(self.server_name)

    def run(self, work: "Work", on_failure: "OnFailure | None" = None) -> None:
        """Starts the server, does the work, stops the server and exits with the work's status.

        `on_failure` takes over from the usual error when it does not start, or plainly never will.
        """
        from manager.cli.runner import run_on_server  # late: `--help` does without asyncio

        raise SystemExit(run_on_server(self, work, on_failure))


def _read_inputs(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write each as ID=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def _passed_as(name: str, kind: type[Options], command: Callable[..., None]) -> Callable[..., None]:
    @config_option
    @click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="Bound the whole command. Without it, only the start is bounded, at 120 s.",
    )
    @click.option("--protocol", type=click.Choice(list(ERAS)), help="Force a protocol era for this run.")
    @click.option("--trust", is_flag=True, help="Trust a project's server for this run.")
    @click.option(
        "--input",
        "inputs",
        multiple=True,
        metavar="ID=VALUE",
        callback=_read_inputs,
        help="Answer an input or a variable, for this run. May be repeated.",
    )
    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        bundle = kind(**{field.name: options.pop(field.name) for field in fields(kind)})
        command(**{name: bundle}, **options)

    return wrapper


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options for starting servers, and passes them on as `options`."""
    return _passed_as("options", Options, command)


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """Adds SERVER, a name or a URL, and the options for starting it, and passes them on as `target`."""
    command = _passed_as("target", Target, command)
    for add in (
        click.option(
            "--ca-file",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            metavar="FILE",
            help="With a URL: also trust the certificates in this PEM file.",
        ),
        click.option(
            "--transport",
            type=click.Choice(["http", "sse"]),
            help="With a URL: the transport to begin with. http falls back to sse.",
        ),
        click.option(
            "--header",
            "-H",
            "headers",
            multiple=True,
            metavar='"NAME: VALUE"',
            help="With a URL as SERVER: send this header. May hold ${env:NAME}, and be repeated.",
        ),
        click.argument("server_name", metavar="SERVER"),
    ):
        command = add(command)
    return command
