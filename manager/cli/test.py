"""`mcp-deck test`"""

from pathlib import Path

import click

from manager.cli.connected import Options, with_options
from manager.cli.options import json_option

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("test")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--file", type=_FILE, metavar="FILE", help="Read the calls here, not in .mcp-deck/calls.json.")
@click.option("--mine", is_flag=True, help="Run the calls in your own store, not the project's.")
@click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="SERVER",
    help="Let the file call this server from your own settings. May be repeated.",
)
@click.option("--junit", type=_FILE, metavar="FILE", help="Also write a JUnit XML report.")
@with_options
@json_option
def command(
    options: Options,
    names: tuple[str, ...],
    file: Path | None,
    mine: bool,
    allowed: tuple[str, ...],
    junit: Path | None,
    as_json: bool,
) -> None:
    """Run saved calls in order, and check each result.

    A project's calls read secrets from the environment only with --trust.
    """
    if file and mine:
        raise click.UsageError("Give --file or --mine, not both.")
    # Late: `--help` does without asyncio.
    from asyncio import CancelledError

    from manager.cli import suite, suite_report
    from manager.cli.runner import run_in_workspace
    from manager.workspace.saved.checking import Verdict
    from manager.workspace.workspace import Workspace

    def report(results: suite_report.Results) -> None:
        suite_report.print_end(results, as_json=as_json)
        if junit:
            suite_report.write_junit(junit, results)

    async def run(workspace: Workspace) -> int:
        calls = suite.choose(workspace, names, file, mine=mine)
        steps = suite.plan(workspace, calls, options, allowed)
        results = []
        try:
            async for step, verdict in suite.run(steps, options):
                results.append((step.server.name, verdict))
                if not as_json:
                    suite_report.print_line(step.server.name, verdict)
        except CancelledError:  # Ctrl+C, or CI ending the job
            for step in steps[len(results) :]:
                results.append((step.server.name, Verdict(step.saved, "error", detail="Interrupted.")))
            report(results)
            raise
        report(results)
        return max({"passed": 0, "failed": 1, "error": 3}[verdict.status] for _, verdict in results)

    raise SystemExit(run_in_workspace(options, run))
