"""Takes secrets under names that do not give them away."""

from mcp.server.mcpserver import MCPServer
from pydantic import SecretStr

server = MCPServer("vault")


@server.tool()
def unlock(door: str, phrase: SecretStr, digits: SecretStr | None = None) -> str:
    return f"{door} opened by {phrase.get_secret_value()}"


@server.tool()
def label(phrase: str) -> str:
    return phrase


@server.resource("vault://boxes/{token}")
def box(token: str) -> str:
    return f"box of {token}"


server.run()
