"""`mcp-deck cloud`"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from manager.base.text import count
from manager.cli.options import json_option
from manager.cli.output import say, say_json, say_table, warn
from manager.config.catalog import load_catalog
from manager.config.model import spelled_out
from manager.config.reader import file_text

if TYPE_CHECKING:
    from manager.workspace.cloud import CloudServer, Problem, Survey


@click.command("cloud")
@click.argument("words", nargs=-1, metavar="[FOLDER]")
@click.option("--agent", metavar="NAME", help="A custom agent in the folder's .github/agents.")
@click.option(
    "--config",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The repository's mcpServers JSON. With --export, the file that holds the servers.",
)
@click.option(
    "--export", "exported", multiple=True, metavar="SERVER...", help="Print these local servers for it."
)
@click.option("--as-agent", metavar="NAME", help="Export a custom agent's file, not repository JSON.")
@click.option(
    "--tool", "tools", multiple=True, metavar="SERVER/TOOL", help="Export only these tools of a server."
)
@json_option
def command(
    words: tuple[str, ...],
    agent: str | None,
    config: Path | None,
    exported: tuple[str, ...],
    as_agent: str | None,
    tools: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show what Copilot's cloud agent would get, and what is wrong with it. Runs nothing."""
    if exported and agent:
        raise click.UsageError("--agent does not go with --export. To export an agent, use --as-agent.")
    if exported:
        _export((*exported, *words), config, as_agent, tools, as_json)
        return
    if as_agent is not None or tools:
        raise click.UsageError("--as-agent and --tool go with --export.")
    if len(words) > 1:
        raise click.UsageError("Give one folder.")
    folder = Path(*words).absolute()
    if not folder.is_dir():
        raise click.UsageError(f"{folder} is not a folder.")
    _survey(folder.resolve(), agent, config, as_json)


def _survey(folder: Path, agent: str | None, config: Path | None, as_json: bool) -> None:
    from manager.config.cloud.agent_files import agent_paths  # late: `--help` imports this module
    from manager.workspace.cloud import survey

    found = survey(folder, agent, file_text(config) if config else None, config, load_catalog(folder).servers)
    if as_json:
        say_json(_as_json(found))
    else:
        _print(found)
    if agent is None and (names := agent_paths(folder)):
        warn(spelled_out(f"Custom agents, for --agent: {', '.join(names)}."))
    warn(f"{count(len(found.servers), 'server')}, {count(len(found.problems), 'problem')}.")
    sys.exit(1 if found.problems else 0)


def _as_json(found: "Survey") -> dict[str, object]:
    return {
        "servers": [
            {
                "name": server.name,
                "origin": server.origin,
                "tools": server.tools,
                "replaces": server.replaces,
                "known_tools": server.known_tools and [tool.name for tool in server.known_tools],
            }
            for server in found.servers
        ],
        "secrets": found.secrets,
        "problems": [{**vars(each), "path": each.path and str(each.path)} for each in found.problems],
        "not_checked": [vars(each) for each in found.not_checked],
    }


def _print(found: "Survey") -> None:
    say_table([("SERVER", "ORIGIN", "TOOLS"), *map(_row, found.servers)])
    sections = {
        "Secrets needed": [*map(_secret, found.secrets)],
        "Problems": [line for problem in found.problems for line in _lines(problem)],
        "Not checked": [*map(str, found.not_checked)],
    }
    for title, lines in sections.items():
        if lines:
            say("\n  ".join([f"\n{title}:", *map(spelled_out, lines)]))


def _secret(name: str) -> str:
    from manager.config.cloud.credentials import cloud_name

    return name if cloud_name(name) == name else f"{name}: rename it to {cloud_name(name)}"


def _row(server: "CloudServer") -> tuple[str, ...]:
    origin = f"{server.origin} (replaces {server.replaces})" if server.replaces else server.origin
    return spelled_out(server.name), origin, spelled_out(", ".join(server.tools) or "none")


def _lines(problem: "Problem") -> tuple[str, str]:
    about = f"{problem.server}: " if problem.server else ""
    return (
        f"{problem.path}:{problem.line}: {problem.severity}: {about}{problem.message}",
        f"  Fix: {problem.fix}",
    )


def _export(
    names: Sequence[str], config: Path | None, as_agent: str | None, tools: Sequence[str], as_json: bool
) -> None:
    from manager.config.cloud import export

    catalog = load_catalog(Path.cwd(), [config] if config else [])
    catalog.require_readable()
    servers = {name: catalog.find(name) for name in names}
    chosen: dict[str, list[str]] = {name: [] for name in servers}
    for item in tools:
        owners = [(name, f"{each}/") for name in servers for each in (name, servers[name].name)]
        name, prefix = next((pair for pair in owners if item.startswith(pair[1])), ("", item))
        if item == prefix:
            raise click.UsageError(f"--tool {spelled_out(item)} is not SERVER/TOOL for an exported server.")
        chosen[name].append(item.removeprefix(prefix))
    choices = [(servers[name], chosen[name] or ["*"]) for name in servers]
    made = export.repository_json(choices) if as_agent is None else export.agent_file(as_agent, "", choices)
    if as_json:
        say_json(vars(made))
        return
    say(made.text.rstrip("\n"))
    notes = [*made.notes]
    if made.secrets:
        notes.append(f"Secrets to create: {', '.join(made.secrets)}")
    if as_agent is not None:
        notes.append(f"Save it as {export.agent_path(as_agent)}.")
    for note in notes:
        warn(spelled_out(note))
