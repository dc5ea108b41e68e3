"""What a server says of itself and how it is started, as both faces list it. Secrets are masked."""

import os
from itertools import islice
from typing import Any, NamedTuple

from manager.base.masking import mask_named
from manager.base.text import one_line, short_path
from manager.client.remote.link import RemoteLink
from manager.workspace.server import Server
from manager.workspace.states import Running

DEFINED_IN = "Defined in"
MOST_CAPABILITIES = 50
_TRANSPORTS = {"http": "Streamable HTTP", "sse": "HTTP+SSE"}


class Fact(NamedTuple):
    name: str  # empty where it continues the one before
    value: str
    remark: str = ""


def facts_of(server: Server) -> list[Fact]:
    definition, state, process, run = server.definition, server.state, server.process, server.run
    facts = []
    if isinstance(state, Running):
        info = state.info
        facts += [
            Fact("Server", one_line(f"{info.name} {info.version}") or "not given"),
            Fact("Protocol", info.revision, "(stateless)" if info.stateless else "(handshake)"),
            Fact("Capabilities", one_line(_capabilities(info.capabilities), 500) or "none declared"),
        ]
    if process:
        where = "(found on your login shell's PATH)" if process.on_login_path else ""
        facts += [
            Fact("Program", short_path(process.program), where),
            Fact("Folder", short_path(process.cwd)),
        ]
    else:
        facts.append(Fact("Command" if definition.transport == "stdio" else "URL", definition.command_line))
        if run and run.launch.cwd:
            facts.append(Fact("Folder", short_path(run.launch.cwd)))
    if definition.transport == "stdio":
        facts += _environment(server)
    else:
        facts += _remote(server)
    if run:
        facts += [Fact("Note", note) for note in run.launch.notes]
        facts = [fact._replace(value=run.masker.mask(fact.value)) for fact in facts]
    if path := definition.source.path:
        inside = definition.folder and path.is_relative_to(definition.folder)
        shown = path.relative_to(definition.folder) if definition.folder and inside else short_path(path)
        facts.append(Fact(DEFINED_IN, f"{shown}:{definition.line}"))
    return facts


def _capabilities(declared: dict[str, Any]) -> str:
    """Such as `resources (subscribe), tools`."""
    parts = []
    for name, features in islice(declared.items(), MOST_CAPABILITIES):
        pairs = islice(features.items(), MOST_CAPABILITIES) if isinstance(features, dict) else ()
        on = ", ".join(feature for feature, value in pairs if value not in (False, None))
        parts.append(f"{name} ({on})" if on else name)
    return ", ".join(parts)


def _remote(server: Server) -> list[Fact]:
    run, asked = server.run, server.definition.transport
    link = run.connection.link if run and isinstance(server.state, Running) else None
    used = link.transport if isinstance(link, RemoteLink) else asked
    facts = [Fact("Transport", _TRANSPORTS[used], "" if used == asked else "(it refused Streamable HTTP)")]
    headers, origins = (run.launch.headers, run.launch.origins) if run else (server.definition.headers, {})
    for at, (name, value) in enumerate(headers.items()):
        origin = f"({origins[name]})" if name in origins else ""
        facts.append(Fact("" if at else "Headers", f"{name}: {mask_named(name, value)}", origin))
    if run and run.launch.ca_file and run.launch.url.lower().startswith("https:"):
        facts.append(Fact("CA file", short_path(run.launch.ca_file)))
    return facts


def _environment(server: Server) -> list[Fact]:
    run = server.run
    env, origins = (run.launch.env, run.launch.origins) if run else (server.definition.env, {})
    inherited = f"{len(os.environ.keys() - env.keys())} inherited"
    facts: list[Fact] = []
    for name, value in env.items():
        setting = name if value is None else f"{name}={mask_named(name, value)}"
        origin = "removed" if value is None else origins.get(name)
        facts.append(Fact("" if facts else "Environment", setting, f"({origin})" if origin else ""))
    if not facts:
        return [Fact("Environment", "", inherited)]
    return [*facts[:-1], facts[-1]._replace(remark=f"{facts[-1].remark} and {inherited}".lstrip())]
