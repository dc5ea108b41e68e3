"""Chooses the saved calls for `mcp-deck test`, settles all that they need, and only then runs them."""

import asyncio
import shlex
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from manager.base.errors import DeckError, ServerError
from manager.cli.connected import Options
from manager.cli.output import warn
from manager.cli.runner import bounded, deadline_of, start
from manager.schema.values import preview
from manager.workspace.call import Call
from manager.workspace.saved import secrets, store
from manager.workspace.saved.checking import Verdict, judge
from manager.workspace.saved.model import Place, SavedCall
from manager.workspace.saved.servers import needs_leave, server_of
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


@dataclass(frozen=True)
class Step:
    saved: SavedCall
    server: Server
    arguments: dict[str, Any]
    secrets: dict[str, str]


def choose(workspace: Workspace, names: tuple[str, ...], file: Path | None, *, mine: bool) -> list[SavedCall]:
    place = Place.personal() if mine else Place(file) if file else Place.project(workspace.folder)
    calls = store.read(place)
    if mine:
        keys = {server.key for server in workspace.servers}
        calls = [call for call in calls if call.server in keys]
    hint = "" if mine or file else " Those that you keep for yourself run with --mine."
    if not calls:
        lack = "has no saved calls for these servers" if place.path.exists() else "does not exist"
        raise DeckError(f"Nothing to test: {place.path} {lack}.{hint}")
    for name in names:
        if not any(call.name == name for call in calls):
            raise DeckError(f"No call in {place.path} is named {preview(name)}.{hint}")
    return [call for call in calls if call.name in names or not names]


def plan(
    workspace: Workspace, calls: list[SavedCall], options: Options, allowed: tuple[str, ...]
) -> list[Step]:
    permitted = [workspace.find(name) for name in allowed]
    steps = []
    for call in calls:
        server = server_of(workspace, call)
        if needs_leave(workspace, server, call) and server not in permitted:
            raise call.fault(
                f"this would run {preview(call.tool)} on {server.name}, a server from your own settings. "
                f"If you want that, pass --allow {shlex.quote(server.definition.qualified_name)}."
            )
        values = _secrets(call, options)
        steps.append(Step(call, server, secrets.filled(call, values), values))
    read = {name for step in steps if not step.saved.place.own for name in step.secrets} - set(options.inputs)
    if read:
        warn(f"The saved calls read from the environment: {', '.join(sorted(read))}")
    return steps


async def run(steps: list[Step], options: Options) -> AsyncIterator[tuple[Step, Verdict]]:
    deadline = deadline_of(options)
    down = await _start_all(list(dict.fromkeys(step.server for step in steps)), options)
    for step in steps:
        secrets.hide(step.server, step.secrets)
    for step in steps:
        server = step.server
        if server in down:
            yield step, Verdict(step.saved, "error", detail=down[server])
            down[server] = f"Not run: {server.name} is not running."
        elif deadline and asyncio.get_running_loop().time() >= deadline:
            yield step, Verdict(step.saved, "error", detail="Not run: the time is up.")
        else:
            yield step, await _check(step, options, deadline)
            if not server.active:
                down[server] = f"Not run: {server.name} is not running."


async def _start_all(servers: list[Server], options: Options) -> dict[Server, str]:
    """Why each one that did not start did not."""
    ends = await asyncio.gather(*(start(server, options) for server in servers), return_exceptions=True)
    for end in ends:
        if end and not isinstance(end, ServerError):
            raise end
    await asyncio.gather(
        *(server.await_marks() for server, end in zip(servers, ends, strict=True) if not end)
    )
    return {server: str(end) for server, end in zip(servers, ends, strict=True) if end}


async def _check(step: Step, options: Options, deadline: float | None) -> Verdict:
    call = step.server.perform(Call("tools/call", {"name": step.saved.tool, "arguments": step.arguments}))
    try:
        async with bounded(step.server, options, deadline):
            return await judge(step.saved, call, step.server.masker)
    except ServerError as error:
        return Verdict(step.saved, "error", call.seconds, str(error))


def _secrets(call: SavedCall, options: Options) -> dict[str, str]:
    names = secrets.needed(call)
    may_read = call.place.own or options.trust
    values = secrets.from_environment(names) if may_read else {}
    values |= {name: options.inputs[name] for name in names if name in options.inputs}
    for name in names:
        if name not in values:
            other = (
                "set it in the environment" if may_read else "--trust to let this file read the environment"
            )
            raise call.fault(f"this call needs the secret {name}. Pass --input {name}=VALUE, or {other}.")
    return values
