"""A call as a command line or a Python script. Each secret in it is read from the environment."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manager.base.errors import DeckError
from manager.base.launch import Launch
from manager.base.masking import MASK, Masker, mask_args, mask_named, mask_url
from manager.schema.values import encode
from manager.workspace.history.masks import Arguments, masked
from manager.workspace.states import Running

if TYPE_CHECKING:
    from manager.workspace.server import Server
    from manager.workspace.workspace import Workspace

LONGEST_WORD = 8000  # longer arguments go through a pipe: systems limit a command line

_SCRIPT = """\
{needs}import asyncio
import os

{imports}

ARGUMENTS = {arguments}


async def main():
{opening}
        result = await client.call_tool({tool!r}, ARGUMENTS)
    print(result.model_dump_json(indent=2, by_alias=True, exclude_unset=True))
    return 1 if result.is_error else 0


raise SystemExit(asyncio.run(main()))
"""
_IMPORTS = {
    "stdio": "from mcp import Client, StdioServerParameters",
    "http": "import httpx2\nfrom mcp import Client\n"
    "from mcp.client.streamable_http import streamable_http_client",
    "sse": "from mcp import Client\nfrom mcp.client.sse import sse_client",
}


class _Variables:
    """Gives each secret a variable of its own."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def new(self, hint: str) -> str:
        stem = re.sub(r"[^A-Z0-9]+", "_", hint.upper()).strip("_")[:60]
        stem = stem if stem[:1].isalpha() else f"SECRET_{stem}".rstrip("_")
        name, number = stem, 1
        while name in self.names:
            number += 1
            name = f"{stem}_{number}"
        self.names.append(name)
        return name


def as_command(
    workspace: "Workspace",
    server: "Server",
    tool_name: str,
    arguments: Arguments,
    *,
    powershell: bool = sys.platform == "win32",
) -> str:
    """One line, for a POSIX shell or PowerShell 7.3 or later."""
    shell = _PowerShell() if powershell else _Posix()
    variables = _Variables()
    hidden = masked(server.masker, arguments, server.marked_secret(tool_name))
    # As NAME=VALUE a secret needs no escaping, and takes its type from the schema.
    assigned = [name for name, value in hidden.items() if value == MASK and re.fullmatch(r"\w[\w.-]*", name)]
    assignments = [shell.word([f"{name}=", ""], [variables.new(f"arg_{name}")]) for name in assigned]
    rest = {name: value for name, value in hidden.items() if name not in assigned}
    texts = _visible(encode(rest).decode()).split(MASK)
    document = shell.word(texts, [variables.new(f"arg_{hint}") for hint in _hints(rest)])

    options = [
        word
        for file in workspace.config_files
        for word in ("--config", shell.quote(str(Path(file).absolute())))
    ]
    piped = len(document) > LONGEST_WORD
    if rest:
        options += ["--args", "-" if piped else document]
    names = [_shortest_name(workspace, server), tool_name]
    positional = [*map(shell.quote, names), *assignments]
    dashed = any(name.startswith("-") for name in names)
    words = [*options, shell.end_of_options, *positional] if dashed else [*positional, *options]
    line = " ".join(["mcp-deck call", *words])
    if piped:
        line = f"{shell.printer}{document} | {line}"
    if server.definition.folder and not workspace.config_files:  # a project's servers are found from there
        line = f"{shell.cd} {shell.quote(str(workspace.folder))} && {line}"
    return line


class _Posix:
    cd, printer, end_of_options = "cd", "printf %s ", "--"

    def quote(self, text: str) -> str:
        return shlex.quote(text)

    def word(self, texts: list[str], variables: list[str]) -> str:
        """The texts, with a variable between each two. An unset one stops the command."""
        read = [f'"${{{name}:?}}"' for name in variables]
        return "".join(_woven([text and self.quote(text) for text in texts], read))


class _PowerShell:
    cd, printer, end_of_options = "Set-Location -LiteralPath", "", "'--'"

    def quote(self, text: str) -> str:
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9_/-]*", text):
            return text
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"  # curly quotes end a string too

    def word(self, texts: list[str], variables: list[str]) -> str:
        if not variables:
            return self.quote(texts[0])
        read = [f"($env:{name} ?? $(throw '{name} is not set'))" for name in variables]
        quoted = [text and "'" + self.quote(f" {text}")[2:] for text in texts]  # never as a bare word
        return f"({' + '.join(_woven(quoted, read))})"


def _woven(texts: list[str], between: list[str]) -> list[str]:
    return [piece for pair in zip(texts, [*between, ""], strict=True) for piece in pair if piece]


def _visible(document: str) -> str:
    """Invisible characters become JSON escapes, which survive a terminal."""
    import json

    if document.isprintable():
        return document
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in document)


def _hints(value: Any, name: str = "") -> list[str]:
    """A name for each mask in the value's JSON, in order."""
    if isinstance(value, dict):
        return [hint for key, member in value.items() for hint in (*_hints(key, "key"), *_hints(member, key))]
    if isinstance(value, list):
        return [hint for item in value for hint in _hints(item, name)]
    return [name] * value.count(MASK) if isinstance(value, str) else []


def _shortest_name(workspace: "Workspace", server: "Server") -> str:
    try:
        found = workspace.catalog.find(server.name).key
    except DeckError:
        found = ""
    return server.name if found == server.key else server.definition.qualified_name


def as_python(workspace: "Workspace", server: "Server", tool_name: str, arguments: Arguments) -> str:
    """A script that needs only the `mcp` package. It reaches the server as its last start did."""
    if not server.run:
        raise DeckError(f"Start {server.name} first: the script needs its variables filled in.")
    launch, variables = server.run.launch, _Variables()
    stateless = (
        server.state.info.stateless if isinstance(server.state, Running) else server.era == "stateless"
    )
    # The SDK's probe for the stateless protocol kills some older servers.
    mode = "auto" if stateless else "legacy"
    opening = _stdio if launch.transport == "stdio" else _remote
    lines = opening(launch, server.masker, variables, mode)
    hidden = masked(server.masker, arguments, server.marked_secret(tool_name))
    values = _python(hidden, "arg", variables, "", "arg_")
    return _SCRIPT.format(
        needs=f"# Set in the environment: {', '.join(variables.names)}\n" if variables.names else "",
        imports=_IMPORTS[launch.transport],
        arguments=values,
        opening="\n".join(f"    {line}" for line in lines),
        tool=tool_name,
    )


def _stdio(launch: Launch, masker: Masker, variables: _Variables, mode: str) -> list[str]:
    lines = ["env = dict(os.environ)"]
    for name, value in launch.env.items():
        if value is None:
            lines.append(f"env.pop({name!r}, None)")
        else:
            hidden = mask_named(name, _hidden(value, masker, launch.secrets))
            hint = name if hidden == MASK else f"{name}_secret"
            lines.append(f"env[{name!r}] = {_python(hidden, hint, variables)}")
    command, *args = mask_args(
        [_hidden(word, masker, launch.secrets) for word in (launch.command, *launch.args)]
    )
    words = ", ".join(_python(word, "server_secret", variables) for word in args)
    cwd = masker.mask(os.fspath(launch.cwd)) if launch.cwd else None
    return [
        *lines,
        "server = StdioServerParameters(",
        f"    command={_python(command, 'server_secret', variables)},",
        f"    args=[{words}],",
        f"    cwd={_python(cwd, 'server_secret', variables)},",
        "    env=env,",
        ")",
        f"async with Client(server, mode={mode!r}) as client:",
    ]


def _remote(launch: Launch, masker: Masker, variables: _Variables, mode: str) -> list[str]:
    hidden = {
        name: mask_named(name, _hidden(text, masker, launch.secrets)) for name, text in launch.headers.items()
    }
    lines = [
        f"url = {_python(mask_url(masker.mask(launch.url)), 'url_secret', variables)}",
        f"headers = {_python(hidden, 'header', variables, '    ')}",
    ]
    if launch.transport == "sse":
        return [*lines, f"async with Client(sse_client(url, headers=headers), mode={mode!r}) as client:"]
    return [
        *lines,
        "http = httpx2.AsyncClient(headers=headers, timeout=300)",
        f"async with http, Client(streamable_http_client(url, http_client=http), mode={mode!r}) as client:",
    ]


def _hidden(text: str, masker: Masker, secrets: Mapping[str, str]) -> str:
    """Also hides a short secret that stands alone, which a masker knows only under its name."""
    flag, equals, value = text.partition("=")
    if text and text in secrets.values():
        return MASK
    return flag + equals + MASK if value and value in secrets.values() else masker.mask(text)


def _python(value: Any, name: str, variables: _Variables, margin: str = "", prefix: str = "") -> str:
    inner = margin + "    "
    if isinstance(value, str) and MASK in value:
        texts = value.split(MASK)
        read = [f"os.environ[{variables.new(prefix + name)!r}]" for _ in texts[1:]]
        return " + ".join(_woven([text and repr(text) for text in texts], read))
    if isinstance(value, dict) and value:
        members = (
            f"{inner}{_python(key, 'key', variables, inner, prefix)}: "
            f"{_python(member, key, variables, inner, prefix)},\n"
            for key, member in value.items()
        )
        return f"{{\n{''.join(members)}{margin}}}"
    if isinstance(value, list):
        return f"[{', '.join(_python(item, name, variables, margin, prefix) for item in value)}]"
    return repr(value)
