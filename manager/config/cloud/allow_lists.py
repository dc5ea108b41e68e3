"""The two allow-lists, a server's and its agent's: what passes both, and what is wrong in either."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from manager.base.text import one_line
from manager.config.cloud.agent_files import Agent
from manager.config.cloud.built_ins import GITHUB
from manager.config.cloud.levels import Flaw, Problem

ALL = ["*"]
_MOST_SUGGESTIONS = 50  # each compares a name with every tool
# The agent's own tools, in any case.
_ALIASES = (
    *("execute", "shell", "bash", "powershell", "read", "notebookread", "view", "edit", "multiedit", "write"),
    *("notebookedit", "search", "grep", "glob", "agent", "custom-agent", "task", "web", "websearch"),
    *("webfetch", "todo", "todowrite"),
)


class Offer(NamedTuple):
    """What a server brings, before the agent's list is applied."""

    listed: Sequence[str]
    known: Collection[str] | None  # all its tools, if it ran here

    @property
    def names(self) -> Collection[str]:
        return (self.known or ()) if self.listed == ALL else self.listed


def prefix_of(server: str) -> str:
    """What stands for the server in an agent's `tools`."""
    return "github" if server == GITHUB.name else server


def allowed(server: str, offer: Offer, agent_tools: Sequence[str] | None) -> list[str]:
    prefixes = (f"{server}/", f"{prefix_of(server)}/")
    named = [
        item.removeprefix(each) for item in agent_tools or () for each in prefixes if item.startswith(each)
    ]
    if agent_tools is None or "*" in agent_tools or "*" in named:
        return list(offer.listed)
    wanted = {*named, *agent_tools}
    passing = [name for name in offer.names if name in wanted]
    return list(dict.fromkeys([*named, *passing])) if offer.listed == ALL else passing


def misspelt(offer: Offer) -> Iterator[Flaw]:
    if offer.known is None or offer.listed == ALL:
        return
    unknown = [(index, name) for index, name in enumerate(offer.listed) if name not in offer.known]
    for number, (index, name) in enumerate(unknown):
        fix = _instead(name, offer.known if number < _MOST_SUGGESTIONS else ())
        yield Flaw(
            ("tools", index), f'"tools" lists "{one_line(name)}", which the server does not offer.', fix
        )


def agent_findings(
    agent: Agent, offers: Mapping[str, Offer], has_repository: bool
) -> Iterator[Problem | str]:
    """A string is something that could not be checked."""
    servers = {**{prefix_of(name): name for name in offers}, **{name: name for name in offers}}
    offered = {name for offer in offers.values() for name in offer.names}
    is_all_known = has_repository and all(o.known is not None or o.listed != ALL for o in offers.values())
    for number, item in enumerate(agent.tools or ()):
        prefix, slash, tool = item.partition("/")
        subject = f'The agent\'s "tools" lists "{one_line(item)}"'
        if item == "*" or item in offered:
            continue
        if slash and prefix in servers:
            yield from _of_server(agent, subject, servers[prefix], tool, offers[servers[prefix]])
            continue
        if prefix.lower() in _ALIASES or prefix == "vscode" or (slash and "." in prefix):
            continue  # the agent's own, or an editor's, which GitHub ignores on purpose
        pool = servers if slash else {*offered, *_ALIASES, *servers}
        near = _near(prefix, pool if number < _MOST_SUGGESTIONS else (), 0.75)
        if near or (has_repository if slash else is_all_known):
            right = f"{near}/{tool or '*'}" if near in servers else near
            fix = f'Write "{right}".' if near else "Correct it, or remove it."
            message = f"{subject}, which is ignored: there is no such {'server' if slash else 'tool'}."
            yield agent.problem("tools", message, fix, "warning", servers.get(near or ""))
        else:
            yield f"{subject}, which no server known here offers."


def _of_server(agent: Agent, subject: str, server: str, tool: str, offer: Offer) -> Iterator[Problem]:
    if tool == "*":
        return
    if offer.known is not None and tool not in offer.known:
        message = f"{subject}, which the server does not offer."
        yield agent.problem("tools", message, _instead(tool, offer.known), "error", server)
    elif offer.listed != ALL and tool not in offer.listed:
        near = _near(tool, offer.listed, 0.8) if offer.known is None else None
        fix = f'Write "{near}".' if near else f'Add "{one_line(tool)}" to the "tools" of {server}.'
        yield agent.problem(
            "tools", f"{subject}, which the server's own list leaves out.", fix, "error", server
        )


def _instead(name: str, known: Collection[str]) -> str:
    near = _near(name, known, 0.6)
    return f'Write "{one_line(near)}".' if near else "Remove it, or start the server here if the tool is new."


def _near(name: str, known: Collection[str], cutoff: float) -> str | None:
    by_lower_case = {each.lower(): each for each in sorted(known)}
    return next(
        (by_lower_case[each] for each in get_close_matches(name.lower(), by_lower_case, 1, cutoff)), None
    )
