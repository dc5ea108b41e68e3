"""A conversation of one message, followed and approved on the terminal."""

import asyncio
import os
import sys
from dataclasses import asdict, dataclass

from manager.agent import models
from manager.agent.conversation import MAX_STEPS, Conversation
from manager.agent.entries import AssistantText, Entry, Error, Notice, ToolCall
from manager.agent.messages import read_arguments
from manager.agent.models import ModelChoice, ModelError
from manager.agent.store import ConversationStore, as_row, masked_row
from manager.agent.toolbox import Toolbox
from manager.base.errors import DeckError, ServerError
from manager.base.text import one_line
from manager.cli.connected import Options
from manager.cli.output import say, say_json, warn
from manager.cli.runner import bounded, deadline_of, start
from manager.cli.terminal import Terminal
from manager.schema.values import encode
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


@dataclass(frozen=True)
class Asked:
    prompt: str
    servers: tuple[str, ...]
    tools: tuple[str, ...]
    allowed: tuple[str, ...]
    base_url: str | None
    model: str | None
    max_steps: int | None
    as_json: bool


async def converse(workspace: Workspace, options: Options, asked: Asked) -> int:
    choice, deadline = _choice(workspace, asked), deadline_of(options)
    toolbox = await _toolbox(workspace, options, asked, deadline)
    key = os.environ.get("MCP_DECK_API_KEY", "") if asked.base_url else ""
    store = ConversationStore(workspace)
    talk = store.keep(Conversation(toolbox, choice, api_key=key, max_steps=asked.max_steps or MAX_STEPS))
    streams = sys.stdout.isatty() and not asked.as_json
    talk.changed.connect(Transcript(talk, streams=streams).catch_up)
    try:
        async with asyncio.timeout_at(deadline):
            talk.send(asked.prompt)
            await _approve_calls(talk)
    except TimeoutError:
        raise ServerError(f"The conversation did not end within {options.timeout:g} s.") from None
    finally:
        talk.stop()
        await store.flush()
        if store.fault:
            warn(store.fault)
    last = talk.entries[-1]
    answer = last.text if isinstance(last, AssistantText) else None
    if asked.as_json:
        rows = [masked_row(as_row(entry), talk.maskers()) for entry in talk.entries]
        say_json({"answer": answer, "usage": asdict(talk.usage), "entries": rows})
    elif answer and not streams:
        say(answer)
    return 0 if answer else ModelError.exit_status if isinstance(last, Error) else 1


def _choice(workspace: Workspace, asked: Asked) -> ModelChoice:
    if asked.base_url is not None:
        return models.checked(ModelChoice(asked.base_url, asked.model or ""))
    if stored := models.chosen(workspace.settings):
        return ModelChoice(stored.base_url, asked.model or stored.model)
    raise DeckError("No model is chosen. Give --base-url and --model, or choose one in the Agent tab.")


async def _toolbox(workspace: Workspace, options: Options, asked: Asked, deadline: float | None) -> Toolbox:
    named = [_server_and_tool(workspace, text) for text in asked.tools]
    allowed = [_server_and_tool(workspace, text) for text in asked.allowed]
    servers = [*map(workspace.find, asked.servers), *(server for server, _ in named)]
    if not servers and options.config_files:
        servers = [server for server in workspace.servers if not server.definition.disabled]
    servers = list(dict.fromkeys(servers or (server for server, _ in allowed)))
    if not servers:
        warn("The model has no tools. Offer some with --server NAME.")
    toolbox = Toolbox(workspace)

    async def offer_tools(server: Server) -> None:
        await start(server, options)
        async with bounded(server, options, deadline):
            listed = [tool.name for tool in await server.tools.get()]
        for name in (name for owner, name in (*named, *allowed) if owner is server and name not in listed):
            raise DeckError(f'{server.name} has no tool "{name}". `mcp-deck tools` lists those it has.')
        only = [name for owner, name in named if owner is server]
        toolbox.pick((server.key, name) for name in only or listed)

    starts = [asyncio.ensure_future(offer_tools(server)) for server in servers]
    try:
        await asyncio.gather(*starts)
    finally:
        for each in starts:
            each.cancel()
    for server, name in allowed:
        if (server.key, name) in toolbox.picked and (offer := toolbox.current((server.key, name))):
            toolbox.allow(offer, keep=False)
        else:
            warn(f"{server.name}/{name} is allowed but not offered. Offer it with --tool.")
    return toolbox


def _server_and_tool(workspace: Workspace, text: str) -> tuple[Server, str]:
    """Either name may hold a slash. The longest that names a server is the server's."""
    faults = []
    for slash in reversed([place for place, letter in enumerate(text) if letter == "/"]):
        try:
            return workspace.find(text[:slash]), text[slash + 1 :]
        except DeckError as error:
            faults.append(error)
    raise faults[0] if faults else DeckError(f'Write "{text}" as SERVER/TOOL.')


async def _approve_calls(talk: Conversation) -> None:
    approver = Approver() if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None
    progressed = asyncio.Event()
    talk.progressed.connect(progressed.set)
    while talk.busy:
        progressed.clear()
        if not (entry := talk.asking):
            await progressed.wait()
        elif approver:
            await approver.decide(talk, entry)
        else:
            warn(f"There is no terminal to ask on. To run this call, add --allow {_label(entry)}.")
            talk.skip(entry)


class Approver(Terminal):
    async def decide(self, talk: Conversation, entry: ToolCall) -> None:
        """The end of input stops the conversation."""
        arguments = entry.arguments
        warn(f"The model asks for {_label(entry)} {encode(arguments, indent=2).decode()}")
        try:
            while entry.state == "waiting":
                try:
                    match (await self._line("Run it? [y]es, [n]o, [e]dit, [a]lways:")).strip().lower():
                        case "y" | "yes":
                            talk.approve(entry, arguments)
                        case "n" | "no":
                            talk.skip(entry)
                        case "a" | "always":
                            talk.always_allow(entry, arguments)
                        case "e" | "edit" if text := (await self._line("Arguments, as JSON:")).strip():
                            arguments = read_arguments(text)
                except DeckError as error:
                    warn(str(error))
        except EOFError:
            warn("")
            talk.stop()


class Transcript:
    """Prints each entry once it is over. Only a terminal gets the model's text as it comes."""

    def __init__(self, talk: Conversation, *, streams: bool) -> None:
        self._talk, self._streams = talk, streams
        self._next = self._printed = 0

    def catch_up(self) -> None:
        entries = self._talk.entries
        while self._next < len(entries):
            entry, is_last = entries[self._next], self._next == len(entries) - 1
            if isinstance(entry, AssistantText) and self._streams:
                say(entry.text[self._printed :], end_line=not (is_last and self._talk.busy))
                self._printed = len(entry.text)
            if entry.is_open if isinstance(entry, ToolCall) else is_last and self._talk.busy:
                return
            if line := self._line(entry, is_last):
                warn(line)
            self._next, self._printed = self._next + 1, 0

    def _line(self, entry: Entry, is_last: bool) -> str:
        if isinstance(entry, ToolCall):
            return f"{_label(entry)} {entry.state}: {one_line(entry.result)}"
        aside = isinstance(entry, AssistantText) and not (self._streams or is_last)
        return entry.text if aside or isinstance(entry, Error | Notice) else ""


def _label(entry: ToolCall) -> str:
    return one_line(f"{entry.server_name}/{entry.name}" if entry.server_name else entry.name)
