"""What Copilot's cloud agent would get from a repository. Blocks on the disk, and runs nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.text import count, one_line
from manager.config.cloud import allow_lists, entry_checks, levels, runner_checks
from manager.config.cloud.agent_files import Agent, find_agent
from manager.config.cloud.allow_lists import ALL, Offer
from manager.config.cloud.built_ins import GITHUB, PLAYWRIGHT
from manager.config.cloud.credentials import literal_values
from manager.config.cloud.levels import Flaw, Level, Origin, Problem
from manager.config.cloud.likeness import Twins
from manager.config.model import Catalog, ServerDefinition, Source
from manager.workspace import last_seen
from manager.workspace.last_seen import LastSeen
from manager.workspace.tools import Tool

__all__ = ["CloudServer", "NotChecked", "Problem", "Survey", "survey"]

_BUILT_IN = Source("built-in", "Built in", client=levels.CLIENT)
_DEFAULTS = Level("default", reading=Catalog(tuple(d.as_definition(_BUILT_IN) for d in (GITHUB, PLAYWRIGHT))))


@dataclass(frozen=True)
class CloudServer:
    name: str
    origin: Origin
    tools: list[str]  # allowed by both lists; ["*"] is all
    definition: ServerDefinition
    known_tools: list[Tool] | None  # all that it offered on its last run here
    local: ServerDefinition | None  # the entry here that starts the same server
    replaces: Origin | None  # of an earlier entry of the same name

    @property
    def allowed_tools(self) -> list[Tool]:
        """Those of the known tools that the agent may call."""
        names = set(self.tools)
        return [tool for tool in self.known_tools or () if "*" in names or tool.name in names]


@dataclass(frozen=True)
class NotChecked:
    server: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.server}: {self.message}" if self.server else self.message


@dataclass(frozen=True)
class Survey:
    servers: list[CloudServer]
    secrets: list[str]
    problems: list[Problem]
    not_checked: list[NotChecked]
    credentials: list[str] = field(repr=False)  # the values that the repository's JSON holds in the open


def survey(
    folder: Path,
    agent_name: str | None,
    repository_text: str | None,
    repository_path: Path | None = None,
    local: Sequence[ServerDefinition] = (),
) -> Survey:
    """Raises DeckError for an unknown agent, or a text that cannot be read at all."""
    agent = None if agent_name is None else find_agent(folder, agent_name)
    repository = levels.repository(repository_text or "", folder, repository_path)
    read = (_DEFAULTS, *([agent.level] if agent else []), repository)
    found = _Surveyor(folder, agent, [server for level in read for server in level.entries], local)
    found.problems += [*(agent.problems() if agent else ()), *levels.json_problems(repository)]
    winners: dict[str, tuple[Level, ServerDefinition, Origin | None]] = {}
    for level in read:
        found.problems += level.reading_problems()
        for server in level.entries:
            earlier = winners.pop(server.name, None)
            winners[server.name] = level, server, earlier[0].origin if earlier else None
            # A credential leaks even from an entry that a later one replaces.
            found.problems += [level.problem(server, flaw) for flaw in entry_checks.credential_flaws(server)]
    for winner in winners.values():
        found.add(*winner)
    if agent:
        for each in allow_lists.agent_findings(agent, found.offers, bool(repository.text.strip())):
            if isinstance(each, str):
                found.not_checked.append(NotChecked(None, each))
            else:
                found.problems.append(each)
    problems = sorted(
        dict.fromkeys(found.problems), key=lambda each: (each.path == repository_path, each.line)
    )
    written = [value for server in repository.entries for value in literal_values(server)]
    return Survey(found.servers, list(dict.fromkeys(found.secrets)), problems, found.not_checked, written)


class _Surveyor:
    def __init__(
        self,
        folder: Path,
        agent: Agent | None,
        entries: Sequence[ServerDefinition],
        local: Sequence[ServerDefinition],
    ) -> None:
        self.servers: list[CloudServer] = []
        self.secrets: list[str] = []
        self.problems: list[Problem] = []
        self.not_checked: list[NotChecked] = []
        self.offers: dict[str, Offer] = {}
        self._agent = agent
        self._entries = entries
        self._twins = Twins(local)
        self._has_run = last_seen.recorded()
        self._steps = runner_checks.setup_steps(folder)

    def add(self, level: Level, definition: ServerDefinition, replaces: Origin | None) -> None:
        name, is_usable = definition.name, bool(definition.command or definition.url)
        local, seen = self._last_run(definition) if is_usable else (None, None)
        listed = ALL if level is _DEFAULTS else entry_checks.listed_tools(definition)
        known = dict.fromkeys(tool.name for tool in seen.tools) if seen and seen.complete else None
        offer = self.offers[name] = Offer(listed, known)
        tools = allow_lists.allowed(name, offer, self._agent.tools if self._agent else None)
        server = CloudServer(
            name, level.origin, tools, definition, seen.tools if seen else None, local, replaces
        )
        self.servers.append(server)
        if level is not _DEFAULTS and is_usable:
            self.secrets += entry_checks.secrets_of(definition)
            self.problems += [level.problem(definition, flaw) for flaw in self._flaws(server, offer, seen)]
        if level is not _DEFAULTS or tools not in (ALL, []):
            self.not_checked += [NotChecked(name, each) for each in self._unchecked(server, seen)]

    def _last_run(self, server: ServerDefinition) -> tuple[ServerDefinition | None, LastSeen | None]:
        twins = self._twins.of(server)
        runs = []
        for candidate in (*twins, *([server] if server.source.path else [])):
            with suppress(DeckError):  # a damaged record is as good as none
                if self._has_run(candidate.key) and (seen := last_seen.read(candidate.key)):
                    runs.append((candidate, seen))
        if not runs:
            return next(iter(twins), None), None
        ran, seen = max(runs, key=lambda run: run[1].time)
        return next(iter(twins), None) if ran is server else ran, seen

    def _flaws(self, server: CloudServer, offer: Offer, seen: LastSeen | None) -> Iterator[Flaw]:
        definition = server.definition
        yield from entry_checks.format_flaws(definition, server.origin)
        yield from runner_checks.runner_flaws(definition, self._steps)
        if runner_checks.lacks_credentials(definition) and self._signs_in(definition):
            yield runner_checks.sign_in_flaw()
        yield from allow_lists.misspelt(offer)
        if server.origin == "agent" and offer.listed and not server.tools:
            fix = f'Add "{server.name}/*", or "{server.name}/TOOL" for each tool, to the agent\'s "tools".'
            yield Flaw((), 'The agent\'s "tools" allows none of its tools.', fix, "warning")
        if unused := _kinds(seen, had=True):
            message = f"It declares {unused}, which will go unused: the cloud agent takes only tools."
            yield Flaw((), message, "Offer what the agent needs of them as a tool.", "warning")
        for tool in server.allowed_tools:
            if not tool.read_only:
                message = f'"{one_line(tool.name)}" is not marked read-only, and is called without asking.'
                fix = 'Leave it out of "tools", or have the server set readOnlyHint if it changes nothing.'
                yield Flaw(("tools",), message, fix, "warning")

    def _signs_in(self, server: ServerDefinition) -> bool:
        twins = filter(runner_checks.lacks_credentials, (server, *self._twins.of(server)))
        return any(any(twin.sign_in_keys) or twin.key in self._wanting_sign_in for twin in twins)

    @cached_property
    def _wanting_sign_in(self) -> set[str]:
        from manager.workspace.sign_in_signs import wanting_sign_in  # late: it opens the traffic store

        remote = filter(runner_checks.lacks_credentials, self._entries)
        return wanting_sign_in({each.key for server in remote for each in (server, *self._twins.of(server))})

    def _unchecked(self, server: CloudServer, seen: LastSeen | None) -> Iterator[str]:
        if seen is None:
            sign_in = ", OAuth" if runner_checks.lacks_credentials(server.definition) else ""
            yield f"Tool names, read-only marks{sign_in}, resources and prompts. Start it here once."
        elif not seen.complete:
            yield f"Tool names, and the marks of {count(seen.tool_count - len(seen.tools), 'tool')} not kept."
        if unlisted := _kinds(seen, had=None):
            yield f"Whether it has {unlisted}, which would go unused. Start it in the window once."
        if program := runner_checks.unknown_program(server.definition, self._steps):
            yield f"Whether the runner has {program}. If not, install it in {runner_checks.SETUP_STEPS}."


def _kinds(seen: LastSeen | None, *, had: bool | None) -> str:
    offered = {"resources": seen.has_resources, "prompts": seen.has_prompts} if seen else {}
    return " and ".join(kind for kind in offered if offered[kind] is had)
