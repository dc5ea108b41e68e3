"""A server that is given by its URL, in place of an entry."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.launch import Transport
from manager.base.masking import mask_url
from manager.config.model import ServerDefinition, Source
from manager.config.programs import is_url

__all__ = ["COMMAND_LINE", "define", "is_url", "name_of"]

COMMAND_LINE = Source("url", "Command line", trusted=True, client="deck")
_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)", re.ASCII)
# Some services put a key in the path. A name is stored and shown everywhere, so it leaves such parts out.
_KEY_IN_PATH = re.compile(r"(?<=/)(?=[^/]*\d)[^/]{20,}")


def define(
    url: str, headers: Sequence[str] = (), transport: Transport | None = None, ca_file: Path | None = None
) -> ServerDefinition:
    """Each header is `Name: value`. Variables are written as in MCP Deck's own file."""
    fields = {"url": url, **({"type": transport} if transport else {})}
    place = hashlib.sha256(mask_url(url).encode(errors="replace")).hexdigest()[:12]  # names may coincide
    return ServerDefinition(
        name_of(url),
        COMMAND_LINE,
        transport=transport or "http",
        url=url,
        headers=_headers(headers),
        ca_file=str(ca_file.absolute()) if ca_file else "",
        map_path=(place,),
        entry=fields,
    )


def name_of(url: str) -> str:
    """Such as `example.com/mcp`: no scheme, user, password or query."""
    host, slash, path = re.split("[?#]", mask_url(url).partition("://")[2])[0].partition("/")
    if not (host := host.rpartition("@")[2]):
        raise DeckError("The URL has no host. Write it as https://example.com/mcp.")
    return host + _KEY_IN_PATH.sub("…", slash + path).rstrip("/")


def _headers(lines: Sequence[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (match := _HEADER.fullmatch(line.strip())):  # it may be a secret, so it is not quoted
            raise DeckError(f'Header {number} is not one line of the form "Name: value".')
        if match[1].lower() in map(str.lower, headers):
            raise DeckError(f"The header {match[1]} is given twice.")
        headers[match[1]] = match[2].strip()
    return headers
