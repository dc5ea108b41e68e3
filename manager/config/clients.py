"""The programs whose configs we read, and how their entries differ."""

from dataclasses import dataclass

from manager.base.launch import Transport


@dataclass(frozen=True)
class Client:
    id: str
    title: str
    untyped_url: Transport = "http"  # what an entry with a URL and no type means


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
        Client("cline", "Cline", untyped_url="sse"),
        Client("opencode", "opencode"),
    )
}
