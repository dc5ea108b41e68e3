"""The HTTP exchange that carried a record, as its `extra` holds it."""

import msgspec

from manager.base.text import duration

Headers = list[tuple[str, str]]


class Exchange(msgspec.Struct, omit_defaults=True):
    method: str
    url: str
    status: int | None = None  # None before the answer, and if none came
    reason: str = ""
    seconds: float | None = None  # since the request was sent
    request_headers: Headers = []
    response_headers: Headers = []
    # The bodies are kept only where no MCP message is the record's text.
    request_body: str = ""
    response_body: str = ""
    is_cut: bool = False  # the request's body is
    error: str = ""

    @property
    def status_line(self) -> str:
        return "" if self.status is None else f"{self.status} {self.reason}".rstrip()


def read_exchange(extra: bytes | None) -> Exchange | None:
    try:
        return msgspec.json.decode(extra, type=Exchange) if extra else None
    except msgspec.DecodeError:
        return None


def as_text(exchange: Exchange, *, request: bool = True, response: bool = True) -> str:
    """Laid out as HTTP is."""
    parts = []
    if request:
        parts += [_head(f"{exchange.method} {exchange.url}", exchange.request_headers), exchange.request_body]
    if response and exchange.status is not None:
        parts += [_head(outcome(exchange), exchange.response_headers), exchange.response_body]
    if response and exchange.error:
        parts.append(f"Failed: {exchange.error}")
    return "\n\n".join(filter(None, parts))


def outcome(exchange: Exchange) -> str:
    """Such as `200 OK after 12 ms`."""
    if exchange.status is None:
        return ""
    return exchange.status_line + ("" if exchange.seconds is None else f" after {duration(exchange.seconds)}")


def _head(first: str, headers: Headers) -> str:
    return "\n".join([first, *(f"{name}: {value}" for name, value in headers)])
