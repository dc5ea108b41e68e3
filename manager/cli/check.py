"""`mcp-deck check`"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base.launch import Launch
from manager.base.text import count
from manager.cli.options import config_option, json_option
from manager.cli.output import say, say_json, warn
from manager.config.catalog import load_catalog
from manager.config.model import EXAMPLES, spelled_out

if TYPE_CHECKING:
    from manager.config.checks import Finding


@click.command("check")
@config_option
@json_option
def command(config_files: tuple[Path, ...], as_json: bool) -> None:
    """Find faults in configs, with file and line. Runs nothing."""
    from manager.config.checks import check  # late: `--help` imports this module

    catalog = load_catalog(Path.cwd(), config_files)
    catalog.require_readable()
    findings = check(catalog, Path.cwd(), _find_program)
    if as_json:
        say_json([{**vars(finding), "path": str(finding.path)} for finding in findings])
    elif findings:
        say("\n".join(map(_lines, findings)))
    errors = sum(finding.severity == "error" for finding in findings)
    servers = sum(server.source != EXAMPLES for server in catalog.servers)
    found = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}"
    warn(f"Checked {count(servers, 'server')}: {found if findings else 'no faults'}.")
    sys.exit(1 if findings else 0)


def _find_program(program: str, cwd: Path, path: str | None) -> None:
    from manager.process.lookup import resolve

    # With a PATH of its own, a launch never asks the login shell for one.
    resolve(
        Launch(command=program, cwd=cwd, env={"PATH": os.environ.get("PATH", "") if path is None else path})
    )


def _lines(finding: "Finding") -> str:
    about = f"{finding.server}: " if finding.server and f'"{finding.server}"' not in finding.message else ""
    first = spelled_out(f"{finding.path}:{finding.line}: {finding.severity}: {about}{finding.message}")
    return f"{first}\n  Fix: {spelled_out(finding.fix)}" if finding.fix else first
