"""Server definitions made directly, for tests that are not about reading files."""

from pathlib import Path

from manager.config.model import ServerDefinition, Source
from manager.config.resolve import Unanswered, resolve


def server(client="deck", *, name="a", project=None, command="run", args=(), **fields):
    """The person's own, unless it belongs to a `project`."""
    path = (project or Path.home()) / "mcp.json"
    source = Source("test", "Test", path=path, folder=project, trusted=not project, client=client)
    transport = "http" if "url" in fields else "stdio"
    return ServerDefinition(name, source, transport=transport, command=command, args=tuple(args), **fields)


def launch(definition, **answers):
    return resolve(definition, Path.home() / "open", answers)


def asked(definition):
    try:
        launch(definition)
    except Unanswered as missing:
        return missing.questions
    return ()
