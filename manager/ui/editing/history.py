"""Writes changes, shows their result in the window, and takes them back."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import short_path

if TYPE_CHECKING:
    from manager.config.editing.operations import Change
    from manager.ui.main_window import MainWindow

_written: "WeakKeyDictionary[MainWindow, list[Change]]" = WeakKeyDictionary()


async def write(
    window: "MainWindow", change: "Change", news: str, then: Callable[[], None] | None = None
) -> None:
    """If `then` fails, the file is put back."""
    await asyncio.to_thread(change.apply)
    try:
        if change.rekeys:
            await _follow_rename(window, *change.rekeys)
        if then:
            await asyncio.to_thread(then)
    except DeckError:
        await _take_back(window, change)
        raise
    _written.setdefault(window, []).append(change)
    await _show(window, change)
    window.notify(news, action_title="Undo", action=lambda: spawn(_undo(window, change)))


def can_undo(window: "MainWindow") -> bool:
    return bool(_written.get(window))


async def undo_last(window: "MainWindow") -> None:
    if can_undo(window):
        await _undo(window, _written[window][-1])


async def _undo(window: "MainWindow", change: "Change") -> None:
    """A change that cannot be undone leaves the list too, or it would bar the way to earlier ones."""
    if not any(written is change for written in _written[window]):
        return
    _written[window] = [written for written in _written[window] if written is not change]
    await _take_back(window, change)
    await _show(window, change)
    window.notify(f"Undid the change to {short_path(change.path)}.")


async def _take_back(window: "MainWindow", change: "Change") -> None:
    await asyncio.to_thread(change.undo)
    if change.rekeys:
        await _follow_rename(window, *reversed(change.rekeys))


async def _follow_rename(window: "MainWindow", old: str, new: str) -> None:
    from manager.config import trust  # late: the first paint does without it

    await asyncio.to_thread(trust.rekey, old, new)
    settings = window.workspace.settings
    for name, value in settings.of_server(old).items():
        settings.set_for_server(new, name, value)


async def _show(window: "MainWindow", change: "Change") -> None:
    await window.workspace.reload()
    entry = (change.path, change.name)
    servers = [s for s in window.workspace.servers if (s.definition.source.path, s.name) == entry]
    if servers and window.server not in servers:
        window.sidebar.select(servers[0])
