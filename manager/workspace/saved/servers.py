"""Which server a saved call means."""

from dataclasses import replace

from manager.base.errors import DeckError
from manager.config.model import EXAMPLES
from manager.workspace.saved.model import Place, SavedCall
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


def server_of(workspace: Workspace, call: SavedCall) -> Server:
    if not call.place.own:
        try:
            return _named(workspace, call.server)
        except DeckError as error:
            raise call.fault(str(error)) from None
    for server in workspace.servers:
        if server.key == call.server:
            return server
    raise call.fault(f"its server is not among those of this folder: {call.server}")


def calls_of(workspace: Workspace, server: Server, calls: list[SavedCall]) -> list[SavedCall]:
    names = _names(workspace, server)
    return [call for call in calls if call.server in ([server.key] if call.place.own else names)]


def name_in(workspace: Workspace, server: Server, place: Place) -> str:
    if place.own:
        return server.key
    if names := _names(workspace, server):
        return names[0]
    raise DeckError(f"{server.name} is no longer in a config, so a project's file cannot name it.")


def needs_leave(workspace: Workspace, server: Server, call: SavedCall) -> bool:
    """Whether someone else's file would be running a tool on one of the person's own servers."""
    source = server.definition.source
    personal = source.trusted and source != EXAMPLES and not workspace.catalog.files_were_named
    return personal and not call.place.own


def _named(workspace: Workspace, name: str) -> Server:
    """The project's own server comes before a namesake in the person's settings."""
    catalog = workspace.catalog
    ours = tuple(each for each in catalog.servers if each.name == name and not each.source.trusted)
    return workspace.find((replace(catalog, servers=ours) if ours else catalog).find(name).qualified_name)


def _names(workspace: Workspace, server: Server) -> list[str]:
    def means_it(name: str) -> bool:
        try:
            return _named(workspace, name) is server
        except DeckError:
            return False

    return [name for name in (server.name, server.definition.qualified_name) if means_it(name)]
