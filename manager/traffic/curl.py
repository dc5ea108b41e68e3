"""A recorded request as a `curl` command for a POSIX shell. Each secret is read from a variable."""

import re
import shlex

from manager.base.errors import DeckError
from manager.base.masking import MASK
from manager.base.text import printable
from manager.traffic.exchange import Exchange, read_exchange
from manager.traffic.reader import Reader
from manager.traffic.records import Record

_SET_BY_CURL = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
_LONGEST_ARGUMENT = 100_000  # Linux refuses one over 128 KiB
_LABEL = re.compile(r"""([A-Za-z][\w.-]*)[\\"']*\s*[:=][\s\\"']*(?:[A-Za-z-]+ )?$""")


def curl_for(reader: Reader, record: Record) -> str:
    """For what the server sent, the request that it came in answer to."""
    if record.direction == "from_server":
        request = reader.related(record.id).request
        record = request if request and request.direction == "to_server" else record
    if not (exchange := read_exchange(reader.extra(record.id))):
        raise DeckError("That record has no HTTP request.")
    if record.direction == "to_server":
        return as_curl(exchange, reader.text(record.id).decode(errors="replace"))
    if exchange.method == "POST" and record.direction:
        raise DeckError("That record does not say which request it came with. Copy the request's own row.")
    if exchange.is_cut:
        raise DeckError("Only the start of that request was kept here. Copy the request's own row.")
    return as_curl(exchange, exchange.request_body)


def as_curl(exchange: Exchange, body: str) -> str:
    variables = _Variables()
    address = variables.word(exchange.url)
    lines = [f"curl -sS -i -N --globoff -X {shlex.quote(exchange.method)} --url {address}"]
    for name, value in exchange.request_headers:
        if name.lower() not in _SET_BY_CURL:
            lines.append(f"-H {variables.word(f'{name}: {value}' if value else f'{name};')}")
    if len(body.encode(errors="replace")) > _LONGEST_ARGUMENT:
        lines[0] = f"printf %s {variables.word(body)} | {lines[0]}"
        lines.append("--data-binary @-")
    elif body:
        lines.append(f"--data-raw {variables.word(body)}")
    return " \\\n  ".join(lines)


class _Variables:
    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def word(self, text: str) -> str:
        """The shell refuses the command while a variable is unset, so no empty secret is sent."""
        *pieces, last = printable(text).split(MASK)  # a control character could end a paste early
        quoted = [f'{_quoted(piece)}"${{{self._name_after(piece)}:?}}"' for piece in pieces]
        return "".join(quoted) + _quoted(last) or "''"

    def _name_after(self, before: str) -> str:
        label = _LABEL.search(before[-120:])
        words = "PASSWORD" if re.search(r"://[^/]*:$", before[-300:]) else label[1] if label else "SECRET"
        name = "MCP_" + re.sub(r"[^A-Z0-9]+", "_", words.upper())
        self._uses[name] = uses = self._uses.get(name, 0) + 1
        return name if uses == 1 else f"{name}_{uses}"


def _quoted(text: str) -> str:
    return text and shlex.quote(text)
