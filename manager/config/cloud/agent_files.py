"""The custom agents in a repository's .github/agents."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from manager.base.errors import ConfigError, DeckError
from manager.config import formats
from manager.config.cloud.levels import CLIENT, Level, Problem
from manager.config.disk import Disk, real, stamp_of
from manager.config.document import Lines, Table, TextError
from manager.config.model import Severity, Source, slug
from manager.config.reader import file_text, read_text
from manager.config.rules import Rules

MAX_PROMPT_CHARACTERS = 30_000  # GitHub's limit


@dataclass(frozen=True)
class Agent:
    name: str  # the file's, which is what identifies it
    path: Path
    title: str = ""
    description: str = ""
    tools: tuple[str, ...] | None = None  # None allows all
    fault: ConfigError | None = field(default=None, compare=False)  # why the file cannot be read
    level: Level = field(default=Level("agent"), repr=False, compare=False)
    front_matter: Table = field(default_factory=Table, repr=False, compare=False)

    def problem(
        self, key: str, message: str, fix: str, severity: Severity, server: str | None = None
    ) -> Problem:
        line = self.level.line_of(self.front_matter, (key,)) or 1
        return Problem(server, message, fix, severity, self.path, line)

    def problems(self) -> Iterator[Problem]:
        if not self.description.strip():
            fix = 'Add "description: …" to its front matter.'
            yield self.problem("description", f'The agent "{self.name}" has no description.', fix, "error")
        if self.front_matter.get("target") == "vscode":
            message = "Its target is vscode, so the cloud agent does not use it."
            yield self.problem("target", message, 'Remove "target".', "error")
        if not isinstance(self.front_matter.get("tools"), list | str | None):
            message = 'The agent\'s "tools" is neither a list nor a string.'
            yield self.problem("tools", message, 'Write it as ["read", "SERVER/TOOL"].', "error")
        for key in ("mcpServers", "mcp_servers", "mcp-server", "servers"):
            # Where it holds entries, the reader names each of them.
            if key in self.front_matter and not isinstance(self.front_matter[key], Table):
                yield self.problem(
                    key, f'The cloud agent ignores "{key}".', 'Name it "mcp-servers".', "error"
                )
        prompt = self.level.text[formats.locate(self.level.text).end :].partition("\n")[2]
        if len(prompt.strip()) > MAX_PROMPT_CHARACTERS:
            message = f"The agent's prompt is longer than {MAX_PROMPT_CHARACTERS:,} characters."
            yield self.problem("", message, "Shorten it.", "error")


def agents(folder: Path) -> list[Agent]:
    """By name. One whose file cannot be read is listed, with its `fault`."""
    return [_read(name, path, folder) for name, path in agent_paths(folder).items()]


def agent_paths(folder: Path) -> dict[str, Path]:
    place, found = folder / ".github" / "agents", {}
    for name in Disk().names_in(place):
        if name.endswith(".md") and (stamp := stamp_of(place / name)) and stamp.is_file:
            found[name.removesuffix(".md").removesuffix(".agent")] = place / name
    found.pop("README", None)
    return dict(sorted(found.items()))


def find_agent(folder: Path, name: str) -> Agent:
    """By its file's name, or else by the `name` in it."""
    paths = agent_paths(folder)
    if name in paths:
        agent = _read(name, paths[name], folder)
    elif named := [each for each in agents(folder) if name in (each.title, each.path.name)]:
        agent = named[0]
    else:
        near = get_close_matches(name, paths, 1)
        hint = f"Did you mean {near[0]}?" if near else f"It has: {', '.join(paths) or 'none'}."
        raise DeckError(f'No custom agent in {folder / ".github" / "agents"} is named "{name}". {hint}')
    if agent.fault:
        raise agent.fault
    return agent


def _read(name: str, path: Path, folder: Path) -> Agent:
    try:
        text = file_text(path)
        parsed = formats.parse(text) if text.lstrip().startswith("---") else None
    except ConfigError as error:
        return Agent(name, path, fault=error)
    except TextError as error:
        return Agent(name, path, fault=ConfigError(path, Lines(text).at(error.offset), error.cause))
    front = parsed if isinstance(parsed, Table) else Table()
    source = Source(f"agent:{slug(name)}", f"Agent {name}", path=real(path), folder=folder, client=CLIENT)
    level = Level(
        "agent", path, text, read_text(text, source, Rules(("mcp-servers",), syntax="front matter"))
    )
    title, description = (
        each if isinstance(each, str) else "" for each in map(front.get, ("name", "description"))
    )
    return Agent(name, path, title or name, description, _tools(front.get("tools")), None, level, front)


def _tools(written: object) -> tuple[str, ...] | None:
    items = written.split(",") if isinstance(written, str) else written
    if not isinstance(items, list):
        return None
    return tuple(dict.fromkeys(item.strip() for item in items if isinstance(item, str) and item.strip()))
