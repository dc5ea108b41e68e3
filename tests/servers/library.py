"""Resources, prompts and completions on the real SDK, which speaks both eras."""

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import Completion

server = MCPServer("library", instructions="Lend <b>books</b> & keep count. " * 30)
BOOKS = {"poetry": ["odes", "sonnets"], "sea": ["typhoon", "the sea wolf"]}
visits = 0


@server.resource("library://visits", mime_type="text/plain")
def counter() -> str:
    """How many people came in."""
    return f"{visits} visits"


@server.resource("library://stamp", mime_type="application/octet-stream")
def stamp() -> bytes:
    return bytes(range(256))


@server.resource("library://shelf/{shelf}/{title}")
def book(shelf: str, title: str) -> str:
    """One book."""
    return f"{title} from {shelf}"


@server.prompt()
def review(shelf: str, title: str, words: str = "50") -> str:
    """Ask for a review."""
    return f"Review {title} ({shelf}) in {words} words"


@server.completion()
async def complete(ref, argument, context):
    shelf = context.arguments.get("shelf") if context else None
    choices = BOOKS if argument.name == "shelf" else BOOKS.get(shelf, [])
    return Completion(values=[choice for choice in choices if choice.startswith(argument.value)])


@server.tool()
async def visit(ctx: Context) -> str:
    global visits
    visits += 1
    await ctx.notify_resource_updated("library://visits")
    return "welcome"


@server.tool()
async def acquire(ctx: Context) -> str:
    server.resource("library://new", name="new")(lambda: "new")
    server.prompt(name="summary")(lambda: "Sum it up")
    await ctx.notify_resources_changed()
    await ctx.notify_prompts_changed()
    return "acquired"


server.run()
