"""`mcp-deck repeat`"""

from typing import TYPE_CHECKING

import click

from manager.base.errors import ServerError
from manager.base.limits import MAX_CONCURRENCY, MAX_REPEATS
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.output import say_json, say_table
from manager.cli.tool_arguments import AskedTool, with_tool

if TYPE_CHECKING:
    from manager.workspace.repeat import Repeat
    from manager.workspace.server import Server


@click.command("repeat")
@with_target
@with_tool
@click.option(
    "--times",
    type=click.IntRange(1, MAX_REPEATS),
    default=100,
    show_default=True,
    metavar="N",
    help="How many calls.",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    default=1,
    show_default=True,
    metavar="C",
    help="How many at once.",
)
@json_option
def command(target: Target, tool: AskedTool, times: int, concurrency: int, as_json: bool) -> None:
    """Call a tool many times, and print its latency and errors."""

    async def measure(server: "Server") -> int:
        from manager.workspace.repeat import repeat

        run = repeat(server, tool.name, await tool.arguments(server), times, concurrency)
        try:
            await run.wait()
        finally:  # a time-out or Ctrl+C still gives the figures so far
            run.cancel()
            await run.wait()
            (_print_json if as_json else _print_table)(run)
        if run.lost:
            raise ServerError(run.lost.reason)
        if run.errors:
            tool.warn_if_unlisted(server)
        return int(bool(run.errors))

    target.run(measure)


def _print_json(run: "Repeat") -> None:
    say_json(
        {
            "times": run.times,
            "calls": run.done,
            "seconds": round(run.seconds, 6),
            "calls_per_second": round(run.per_second, 2),
            "latency_ms": {name: round(value * 1000, 3) for name, value in run.percentiles().items()},
            "errors": dict(run.errors.most_common()),
        }
    )


def _print_table(run: "Repeat") -> None:
    from manager.workspace.repeat import latency

    say_table(
        [
            ("calls", f"{run.done:,} of {run.times:,} in {latency(run.seconds)}"),
            ("per second", f"{run.per_second:,.1f}"),
            *((name, latency(value)) for name, value in run.percentiles().items()),
            ("errors", run.errors_in_words() or "none"),
        ]
    )
