"""Where clients keep their configs. A new client is a new row."""
# ruff: noqa: E501  (a row of the table stays on one line)

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from manager.base.folders import config_folder
from manager.config.rules import GENERAL, Rules, Switch

PROJECT = "project"  # the open folder
REPOSITORY = "repository"  # the open folder and those above it, up to the Git root


@dataclass(frozen=True)
class Location:
    id: str
    client: str
    base: str  # PROJECT, REPOSITORY or a key of `user_folders`
    path: str  # one step may hold a *
    detail: str = ""  # for a project's file, its path
    rules: Rules = GENERAL
    # Whether a new server may go here: "usual" is offered for any client, the rest only when they are there.
    target: Literal["usual", "if folder", "if file", "never"] = "usual"
    title: str = ""  # the client's, if empty


_VSCODE = Rules(("mcp.servers",))
_WORKSPACE = Rules(("settings.mcp.servers",))
_CONTAINER = Rules(("customizations.vscode.mcp.servers",))
_ZED = Rules(("context_servers",))
_GEMINI = Rules(("mcpServers",), allow_list=True)
_GEMINI_SWITCHES = Rules((), switches=(Switch("", "gemini", any_case=True),))
_CODEX = Rules(("mcp_servers",), syntax="toml")
_CLINE = Rules(untyped_url="sse")
_OPENCODE = Rules(("mcp",), inherited={})
_AGENT = Rules(("mcp-servers",), syntax="front matter")
_REJECTED = Switch("disabledMcpjsonServers", "claude-code", project_files_only=True)
_CLAUDE = Rules(
    ("mcpServers", "projects"),
    syntax="json",
    switches=(Switch("disabledMcpServers", "claude-code"), _REJECTED),
)
_CLAUDE_SWITCHES = Rules((), switches=(_REJECTED,))

_DESKTOP_FILE = "Claude/claude_desktop_config.json"
_CLINE_FILE = "settings/cline_mcp_settings.json"
_EDITIONS = {
    "vscode": "VS Code",
    "vscode-insiders": "VS Code Insiders",
    "vscodium": "VSCodium",
    "vscode-portable": "VS Code (portable)",
    "vscode-server": "VS Code Server",
    "vscode-server-insiders": "VS Code Server Insiders",
}


def _edition(base: str, title: str) -> tuple[Location, ...]:
    target: Literal["usual", "if folder"] = "usual" if base == "vscode" else "if folder"
    settings = f"{base}-settings"
    return (
        Location(base, "vscode", base, "mcp.json", "user", GENERAL, target, title),
        Location(settings, "vscode", base, "settings.json", "user settings", _VSCODE, "never", title),
        Location(base, "vscode", base, "profiles/*/mcp.json", "profile", GENERAL, "if folder", title),
        Location(settings, "vscode", base, "profiles/*/settings.json", "settings", _VSCODE, "never", title),
    )


# In listing order. Where a client layers its files, the one that wins comes first.
# fmt: off
LOCATIONS = (
    Location("workspace", "vscode", PROJECT, ".vscode/mcp.json"),
    Location("workspace-settings", "vscode", PROJECT, ".vscode/settings.json", "", _VSCODE, "never"),
    Location("code-workspace", "vscode", PROJECT, "*.code-workspace", "", _WORKSPACE, "never"),
    Location("devcontainer", "vscode", PROJECT, ".devcontainer/devcontainer.json", "", _CONTAINER, "never"),
    Location("devcontainer", "vscode", PROJECT, ".devcontainer/*/devcontainer.json", "", _CONTAINER, "never"),
    Location("devcontainer-root", "vscode", PROJECT, ".devcontainer.json", "", _CONTAINER, "never"),
    Location("project", "claude-code", REPOSITORY, ".mcp.json"),
    Location("claude-settings", "claude-code", PROJECT, ".claude/settings.json", "", _CLAUDE_SWITCHES, "never"),
    Location("claude-local", "claude-code", PROJECT, ".claude/settings.local.json", "", _CLAUDE_SWITCHES, "never"),
    Location("copilot-project", "copilot-cli", PROJECT, ".github/mcp.json"),
    Location("agent", "copilot-cloud", PROJECT, ".github/agents/*.md", "", _AGENT, "never"),
    Location("cursor-project", "cursor", PROJECT, ".cursor/mcp.json"),
    Location("zed-project", "zed", PROJECT, ".zed/settings.json", "", _ZED),
    Location("gemini-project", "gemini", PROJECT, ".gemini/settings.json", "", _GEMINI),
    Location("codex-project", "codex", PROJECT, ".codex/config.toml", "", _CODEX),
    Location("opencode-project-jsonc", "opencode", REPOSITORY, "opencode.jsonc", "", _OPENCODE, "if file"),
    Location("opencode-project", "opencode", REPOSITORY, "opencode.json", "", _OPENCODE),

    Location("deck", "deck", "deck", "mcp.json", "user"),
    *(place for base, title in _EDITIONS.items() for place in _edition(base, title)),
    Location("copilot", "copilot-cli", "copilot", "mcp-config.json", "user"),
    Location("claude-desktop", "claude-desktop", "app", _DESKTOP_FILE, "user"),
    Location("claude-desktop", "claude-desktop", "packages", f"Claude_*/LocalCache/Roaming/{_DESKTOP_FILE}", "package", target="if folder"),
    Location("claude-code", "claude-code", "claude-state", ".claude.json", "user", _CLAUDE),
    Location("claude-code-settings", "claude-code", "claude", "settings.json", "user settings", _CLAUDE_SWITCHES, "never"),
    Location("claude-code-managed", "claude-code", "claude-system", "managed-mcp.json", "managed", target="never"),
    Location("cursor", "cursor", "home", ".cursor/mcp.json", "user"),
    Location("windsurf", "windsurf", "home", ".codeium/windsurf/mcp_config.json", "user"),
    Location("windsurf-plugins", "windsurf", "home", ".codeium/mcp_config.json", "editor plugins", target="if file"),
    Location("zed", "zed", "zed", "settings.json", "user", _ZED),
    Location("gemini", "gemini", "home", ".gemini/settings.json", "user", _GEMINI),
    Location("gemini-enablement", "gemini", "home", ".gemini/mcp-server-enablement.json", "enablement", _GEMINI_SWITCHES, "never"),
    Location("gemini-system", "gemini", "gemini-system", "settings.json", "system", _GEMINI, "never"),
    Location("codex", "codex", "codex", "config.toml", "user", _CODEX),
    Location("cline", "cline", "cline-file", "", "user", _CLINE),
    *(
        Location(f"cline-{base}", "cline", base, f"globalStorage/saoudrizwan.claude-dev/{_CLINE_FILE}", title, _CLINE, "if folder")
        for base, title in _EDITIONS.items()
    ),
    Location("opencode-custom", "opencode", "opencode-file", "", "OPENCODE_CONFIG", _OPENCODE, "if file"),
    Location("opencode-jsonc", "opencode", "xdg", "opencode/opencode.jsonc", "user, JSONC", _OPENCODE, "if file"),
    Location("opencode", "opencode", "xdg", "opencode/opencode.json", "user", _OPENCODE),
)
# fmt: on

# Names that give their client away in any folder. A project's files do so by their path above.
TELLTALE_NAMES = {
    "User/mcp.json": "vscode",
    "User/settings.json": "vscode",
    "User/profiles/*/mcp.json": "vscode",
    "User/profiles/*/settings.json": "vscode",
    "devcontainer.json": "vscode",
    ".copilot/mcp-config.json": "copilot-cli",
    "*.agent.md": "copilot-cloud",
    "claude_desktop_config.json": "claude-desktop",
    ".claude.json": "claude-code",
    "managed-mcp.json": "claude-code",
    "windsurf/mcp_config.json": "windsurf",
    ".codeium/mcp_config.json": "windsurf",
    "[Zz]ed/settings.json": "zed",
    "gemini-cli/settings.json": "gemini",
    "GeminiCli/settings.json": "gemini",
    "cline_mcp_settings.json": "cline",
}


def user_folders(home: Path, platform: str, environ: Mapping[str, str]) -> dict[str, Path]:
    """The bases of `LOCATIONS`, without those that this machine cannot have."""

    def chosen(variable: str, below: str = "") -> Path | None:
        value = environ.get(variable)
        if not value:
            return None
        return (home / value[2:] if value.startswith(("~/", "~\\")) else Path(value)) / below

    xdg = chosen("XDG_CONFIG_HOME") or home / ".config"
    packages = None
    if platform == "win32":
        app = chosen("APPDATA") or home / "AppData/Roaming"
        packages = (chosen("LOCALAPPDATA") or home / "AppData/Local") / "Packages"
        zed = app / "Zed"
        claude_system = (chosen("PROGRAMFILES") or Path("C:/Program Files")) / "ClaudeCode"
        gemini_system = (chosen("PROGRAMDATA") or Path("C:/ProgramData")) / "gemini-cli"
    elif platform == "darwin":
        app, zed = home / "Library/Application Support", home / ".config/zed"
        claude_system = Path("/Library/Application Support/ClaudeCode")
        gemini_system = Path("/Library/Application Support/GeminiCli")
    else:
        app, zed = xdg, xdg / "zed"
        claude_system, gemini_system = Path("/etc/claude-code"), Path("/etc/gemini-cli")
    folders = {
        "home": home,
        "app": app,
        "xdg": xdg,
        "packages": packages,
        "deck": config_folder(),
        "vscode": app / "Code/User",
        "vscode-insiders": app / "Code - Insiders/User",
        "vscodium": app / "VSCodium/User",
        "vscode-portable": chosen("VSCODE_PORTABLE", "user-data/User"),
        "vscode-server": home / ".vscode-server/data/User",
        "vscode-server-insiders": home / ".vscode-server-insiders/data/User",
        "copilot": chosen("COPILOT_HOME") or home / ".copilot",
        "claude": chosen("CLAUDE_CONFIG_DIR") or home / ".claude",
        "claude-state": chosen("CLAUDE_CONFIG_DIR") or home,
        "claude-system": claude_system,
        "zed": zed,
        "gemini-system": gemini_system,
        "codex": chosen("CODEX_HOME") or home / ".codex",
        "cline-file": chosen("CLINE_MCP_SETTINGS_PATH") or home / ".cline/data" / _CLINE_FILE,
        "opencode-file": chosen("OPENCODE_CONFIG"),
    }
    return {base: folder for base, folder in folders.items() if folder}
