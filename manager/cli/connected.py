"""What every command that starts a server shares: its options, the start, the time limit, the clean-up."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from manager.cli.options import config_option

if TYPE_CHECKING:
    from manager.cli.runner import OnFailure, Work
    from manager.client.connection import Era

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
    server_name: str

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
    """Adds SERVER and the options for starting it, and passes them on as `target`."""
    return click.argument("server_name", metavar="SERVER")(_passed_as("target", Target, command))
