"""The programs whose configs we read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Client:
    id: str
    title: str


CLIENTS: dict[str, Client] = {
    client.id: client
    for client in (
        Client("deck", "MCP Deck"),
        Client("vscode", "VS Code"),
        Client("copilot-cli", "Copilot CLI"),
        Client("copilot-cloud", "Copilot cloud agent"),
        Client("claude-desktop", "Claude Desktop"),
        Client("claude-code", "Claude Code"),
        Client("cursor", "Cursor"),
        Client("windsurf", "Windsurf"),
        Client("zed", "Zed"),
        Client("gemini", "Gemini CLI"),
        Client("codex", "Codex"),
        Client("cline", "Cline"),
        Client("opencode", "opencode"),
    )
}


def owner_title(client: str) -> str:
    """The program that starts a file's servers, where that is not us."""
    return CLIENTS[client].title if client in CLIENTS and client != "deck" else "its client"
