"""How each client spells an entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from manager.config.editing.values import Keys
from manager.config.model import Source

_TYPES = {"stdio": "stdio", "http": "http", "sse": "sse"}
_UNTYPED = {"stdio": "", "http": "", "sse": ""}


@dataclass(frozen=True)
class Dialect:
    client: str
    root: Keys = ("mcpServers",)
    types: Mapping[str, str] = field(default_factory=lambda: _UNTYPED)  # by transport; "" writes no type
    url_keys: Mapping[str, str] = field(default_factory=dict)  # by transport, where it is not "url"
    env_key: str = "env"
    headers_key: str = "headers"
    command_is_list: bool = False
    is_layered: bool = False  # an entry with no command or URL amends one of another file
    names_variables: bool = False  # in keys of their own, never inside a string
    has_cwd: bool = False
    has_env_file: bool = False
    has_inputs: bool = False
    can_unset: bool = False  # null in `env` removes a variable
    switch: tuple[str, bool] | None = None  # the key and the value that turn an entry off
    required: Mapping[str, object] = field(default_factory=dict)
    timeout: tuple[str, int] | None = None  # its key, and its units in a second
    keys: tuple[str, ...] = ()  # others that it knows
    family: str = ""  # dialects of one family give those keys one meaning


def _like_vscode(client: str, switch: tuple[str, bool] | None, root: str = "servers") -> Dialect:
    return Dialect(
        client, (root,), _TYPES, has_cwd=True, has_env_file=True, has_inputs=True, can_unset=True,
        switch=switch, keys=("dev", "oauth", "sandbox", "sandboxEnabled", "gallery", "version"),
        family="vscode",
    )  # fmt: skip


_DISABLED, _ENABLED = ("disabled", True), ("enabled", False)
_COPILOT_TYPES = {**_TYPES, "stdio": "local"}
_MILLISECONDS, _SECONDS = ("timeout", 1000), ("timeout", 1)

DIALECTS = {
    dialect.client: dialect
    for dialect in (
        _like_vscode("", _DISABLED, "mcpServers"),
        _like_vscode("deck", _DISABLED),
        _like_vscode("vscode", None),
        Dialect("copilot-cli", types=_COPILOT_TYPES, has_cwd=True, required={"tools": ["*"]},
                timeout=_MILLISECONDS, keys=("tools",), family="copilot"),
        Dialect("copilot-cloud", types=_COPILOT_TYPES, required={"tools": ["*"], "args": []},
                keys=("tools",), family="copilot"),
        Dialect("claude-desktop", types={"stdio": ""}),
        Dialect("claude-code", types=_TYPES, timeout=_MILLISECONDS, keys=("oauth", "headersHelper")),
        Dialect("cursor", has_env_file=True, keys=("auth",)),
        Dialect("windsurf", url_keys={"http": "serverUrl", "sse": "serverUrl"}, switch=_DISABLED,
                keys=("disabledTools",)),
        Dialect("zed", ("context_servers",), switch=_ENABLED, timeout=_SECONDS, required={"args": []}),
        Dialect("gemini", types={**_UNTYPED, "sse": "sse"}, url_keys={"http": "httpUrl"}, has_cwd=True,
                timeout=_MILLISECONDS, keys=("trust", "oauth", "includeTools", "excludeTools")),
        Dialect("codex", ("mcp_servers",), {"stdio": "", "http": ""}, headers_key="http_headers",
                names_variables=True, has_cwd=True, switch=_ENABLED, timeout=("tool_timeout_sec", 1),
                keys=("startup_timeout_sec", "enabled_tools", "disabled_tools")),
        Dialect("cline", types={**_TYPES, "http": "streamableHttp"}, has_cwd=True, switch=_DISABLED,
                timeout=_SECONDS, keys=("autoApprove",)),
        Dialect("opencode", ("mcp",), {"stdio": "local", "http": "remote", "sse": "remote"},
                env_key="environment", command_is_list=True, has_cwd=True, switch=_ENABLED,
                is_layered=True, timeout=_MILLISECONDS, keys=("oauth",)),
    )
}  # fmt: skip

# Where no client owns a file, the name of its map tells whose it is.
_BY_MAP = {
    "mcp_servers": "codex",
    "mcp": "opencode",
    "context_servers": "zed",
    "mcp-servers": "copilot-cloud",
}


def dialect_of(source: Source, map_path: Keys) -> Dialect:
    return DIALECTS[source.client or _BY_MAP.get(map_path[-1] if map_path else "", "")]
