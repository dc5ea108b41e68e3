"""The HTTP exchange that carried a record, as its `extra` holds it."""

import msgspec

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
    error: str = ""

    @property
    def status_line(self) -> str:
        return "" if self.status is None else f"{self.status} {self.reason}".rstrip()


def read_exchange(extra: bytes | None) -> Exchange | None:
    try:
        return msgspec.json.decode(extra, type=Exchange) if extra else None
    except msgspec.DecodeError:
        return None
