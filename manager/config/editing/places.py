"""Where in a file an entry goes, and where what belongs to it is kept."""

from manager.config.document import TextError
from manager.config.editing.config_file import ConfigFile
from manager.config.editing.dialects import DIALECTS, dialect_of
from manager.config.editing.values import Keys
from manager.config.model import Source
from manager.config.server_maps import find_maps

# By the end of the file's name, for a file that has no map yet.
_BY_SUFFIX = {
    ".toml": ("mcp_servers",),
    ".md": ("mcp-servers",),
    ".code-workspace": ("settings", "mcp", "servers"),
    "devcontainer.json": ("customizations", "vscode", "mcp", "servers"),
}
_ONE_MAP_ONLY = ("claude-desktop", "cursor", "windsurf", "zed", "gemini", "codex", "cline", "opencode")


def map_for_new_entry(source: Source, file: ConfigFile) -> Keys:
    usual = next((path for end, path in _BY_SUFFIX.items() if file.path.name.endswith(end)), None)
    if source.client == "vscode" and file.path.name == "settings.json":
        usual = ("mcp", "servers")
    usual = usual or DIALECTS[source.client].root
    if source.client in _ONE_MAP_ONLY or file.path.suffix == ".toml":
        return usual
    try:
        maps = find_maps(file.text)
    except TextError as error:
        raise file.fault(error) from None
    for found in maps:
        if found.project == source.detail:
            return found.path
    paths = [found.path for found in maps if not found.project]
    if len(usual) > 1:  # among other settings, only VS Code's own block counts
        paths = [path for path in paths if path and path[0].partition(".")[0] == usual[0]]
    return paths[0] if paths and usual not in paths else usual


def inputs_path(map_path: Keys) -> Keys:
    return (*map_path[:-1], "mcp.inputs" if map_path[-1:] == ("mcp.servers",) else "inputs")


def off_list(source: Source, map_path: Keys) -> Keys | None:
    """The list of names with which the client turns entries off, if it has one."""
    if map_path[:1] == ("projects",):
        return (*map_path[:-1], "disabledMcpServers")
    return EXCLUDED if dialect_of(source, map_path).client == "gemini" else None


EXCLUDED, ALLOWED = ("mcp", "excluded"), ("mcp", "allowed")
