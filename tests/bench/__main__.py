"""python -m tests.bench [CASE]..."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import click

from tests.bench import inspector, ours
from tests.bench.cases import DEFAULT, Case
from tests.bench.table import Row, render


@click.command(epilog=f"The default cases are: {', '.join(DEFAULT)}. Any other number works too.")
@click.argument("cases", metavar="[CASE]...", nargs=-1, type=Case.parse)
@click.option("--repeat", type=click.IntRange(1), default=1, metavar="N", help="Give medians of N runs.")
@click.option("--ours", "ours_only", is_flag=True, help="Skip the Inspector.")
@click.option("--markdown", is_flag=True, help="Print the table for the docs.")
@click.option("--limit", type=click.IntRange(1), default=40, metavar="SECONDS", help="For one run (40).")
def main(cases, repeat, ours_only, markdown, limit):
    """Time MCP Deck beside the MCP Inspector. docs/speed.md gives the method."""
    if sys.platform != "linux":
        raise click.UsageError("The benchmark runs on Linux only.")
    folder = Path(os.environ.get("MCP_DECK_TEST_DATA", ""), "bench").resolve()
    if not (folder / "load_server.py").is_file():
        raise click.UsageError("Set MCP_DECK_TEST_DATA to the folder that holds bench/load_server.py.")
    if not ours_only and (steps := inspector.missing()):
        click.echo("\n  - ".join(["Timing MCP Deck alone. To time the Inspector too:", *steps]), err=True)
        ours_only = True
    rows = [Row(case) for case in cases or map(Case.parse, DEFAULT)]
    with _display():
        for row in rows:
            for run in range(repeat):
                click.echo(f"{row.case.name}, run {run + 1} of {repeat}", err=True)
                if not ours_only and not row.case.ours_only:
                    row.theirs.add(inspector.measure, row.case, folder / "inspector.mjs", limit)
                row.ours.add(ours.measure, row.case, folder / "load_server.py", limit)
    click.echo(render(rows, markdown))
    sys.exit(1 if any(row.failed for row in rows) else 0)


@contextmanager
def _display():
    if os.environ.get("DISPLAY"):
        yield
        return
    if not shutil.which("Xvfb"):
        raise click.UsageError("There is no DISPLAY and no Xvfb (Debian: sudo apt-get install xvfb).")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as xvfb:
        try:
            if not (number := xvfb.stdout.readline().strip()):
                raise click.ClickException("Xvfb did not start.")
            os.environ["DISPLAY"] = f":{number}"
            yield
        finally:
            xvfb.terminate()


if __name__ == "__main__":
    main(prog_name="python -m tests.bench")
