"""Runs the cloud agent's servers here, and hands their tools to the Agent tab."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from manager.base.errors import DeckError
from manager.base.text import count, one_line
from manager.config import catalog
from manager.config.cloud import entry_checks
from manager.config.cloud.built_ins import GITHUB, PLAYWRIGHT
from manager.config.editing import operations
from manager.config.fingerprint import fingerprint
from manager.config.model import ServerDefinition
from manager.ui.dialogs import Dialog
from manager.ui.editing.one_field_dialog import OneFieldDialog
from manager.ui.editing.saving_dialog import Destinations
from manager.ui.server_page import AGENT
from manager.ui.widgets import label
from manager.workspace.cloud import CloudServer, Survey
from manager.workspace.server import Server
from manager.workspace.states import Failed, NeedsSignIn, Running
from manager.workspace.workspace import Workspace

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

MOST_LEFT_OUT = 10

Tools = list[tuple[str, str]]  # a server's key, and a tool's name


def listed(workspace: Workspace, entry: CloudServer) -> Server | None:
    """The window's server that runs this entry."""
    key = _runnable(entry).key
    return next((server for server in workspace.servers if server.key == key), None)


def can_start(entry: CloudServer) -> bool:
    return bool(entry.definition.command or entry.definition.url)


async def start(workspace: Workspace, entry: CloudServer) -> Server:
    """With the usual questions about trust and secrets."""
    if not can_start(entry):
        raise DeckError("Its entry has neither a command nor a URL.")
    server = workspace.guest(_runnable(entry))
    await (server.restart() if server.outdated else server.start())
    return server


async def gather(workspace: Workspace, look: Callable[[], Awaitable[Survey]]) -> tuple[Tools, list[str]]:
    """Starts each server that has an allowed tool. Gives those tools, and what had to be left out."""
    started: dict[str, tuple[str, set[str]]] = {}
    left_out: list[str] = []
    for entry in (await look()).servers:
        try:
            if entry.tools:
                server = await start(workspace, entry)  # one by one, as each may have a question
                started[entry.name] = server.key, await _tool_names(server)
            elif not entry_checks.listed_tools(entry.definition) and entry.origin != "default":
                left_out.append(f'{entry.name}: Its "tools" allows nothing.')
        except DeckError as error:
            left_out.append(f"{entry.name}: {error}")
    survey = await look()  # a tool that an agent names without its server is placed only after a run
    tools: Tools = []
    for entry in survey.servers:
        if entry.name in started:
            key, offered = started[entry.name]
            wanted = sorted(offered) if "*" in entry.tools else entry.tools
            tools += [(key, name) for name in wanted if name in offered]
            if missing := [name for name in wanted if name not in offered]:
                left_out.append(f"{entry.name}: It has no tool named {', '.join(missing)}.")
    return tools, left_out + [f"Not checked: {each}" for each in survey.not_checked if not each.server]


def _runnable(entry: CloudServer) -> ServerDefinition:
    if entry.origin == "default" and entry.local:
        return entry.local
    written = entry.definition
    if written.source.path:
        return written
    # The next paste may give this name to another server, which must not inherit its last run.
    return replace(written, map_path=(*written.map_path, fingerprint(written)[:12]))


async def _tool_names(server: Server) -> set[str]:
    """Returns once they are on record for a survey."""
    match server.state:
        case Failed(diagnosis):
            raise DeckError(f"It did not start. {diagnosis.cause}")
        case NeedsSignIn():
            raise DeckError("It needs a sign-in, which the cloud agent cannot do.")
        case Running():
            names = {tool.name for tool in await server.tools.get()}
        case _:
            raise DeckError("Its start was called off.")
    while server.active and server.offerings.memory.comparison is None and not server.tools.error:
        await asyncio.sleep(0.05)
    return names


async def goes_on(parent: QWidget, included: int, left_out: list[str]) -> bool:
    if included and not left_out:
        return True
    lines = [f"• {one_line(line, 240)}" for line in left_out[:MOST_LEFT_OUT]]
    if len(left_out) > MOST_LEFT_OUT:
        lines.append(f"And {len(left_out) - MOST_LEFT_OUT:,} more.")
    dialog = Dialog(
        parent,
        "These could not be included" if left_out else "There is nothing to rehearse",
        label("\n".join(lines) or "This agent is allowed no tool of any MCP server.", wrap=True),
        accept=f"Rehearse with {count(included, 'tool')}" if included else "",
    )
    dialog.setObjectName("leftOut")
    return await dialog.ask()


def open_agent(window: "MainWindow", tools: Tools, title: str) -> None:
    window.sidebar.select(next(server for server in window.workspace.servers if server.key == tools[0][0]))
    window.page.open_tab(AGENT)
    window.page.tab(AGENT).rehearse(tools, title)
    window.activateWindow()


async def add_built_in(window: "MainWindow", entry: CloudServer) -> None:
    draft = PLAYWRIGHT if entry.name == PLAYWRIGHT.name else GITHUB
    sources = await asyncio.to_thread(catalog.targets, window.workspace.folder)
    files = Destinations([source for source in sources if source.trusted])
    await OneFieldDialog(
        window,
        f"Add {draft.name} to your servers",
        ("Save in", files),
        plan=lambda: partial(operations.add, files.source, draft),
        accept="Add",
        news=f"Added {draft.name}.",
        remark="It is read-only here too, and asks for a token of your own when it starts."
        if draft is GITHUB
        else "Its browser may request only localhost and 127.0.0.1 here too.",
    ).ask()
