"""The ways in which an HTTP exchange fails. Their sentences hold no query, password, header or body."""

import os
import re
from typing import TYPE_CHECKING

from manager.base.errors import ServerError
from manager.base.text import one_line

if TYPE_CHECKING:
    from httpx2 import Request, Response


class Answered(ServerError):
    """The server answered, but not as wanted. The attributes are not masked."""

    def __init__(self, sentence: str, request: "Request", response: "Response", body: bytes) -> None:
        super().__init__(sentence)
        self.request = request
        self.response = response
        self.body = body
        self.status = response.status_code


class HttpFailure(Answered):
    def __init__(self, request: "Request", response: "Response", body: bytes) -> None:
        status = one_line(f"{response.status_code} {response.reason_phrase}", 80)
        sentence = f"{authority(str(request.url))} answered a {request.method} with HTTP {status}."
        super().__init__(sentence, request, response, body)


class NotMcp(Answered):
    def __init__(self, request: "Request", response: "Response", body: bytes) -> None:
        kind = one_line(response.headers.get("content-type", "").partition(";")[0], 80) or "no content type"
        sentence = f"{authority(str(request.url))} answered with something other than MCP ({kind})."
        super().__init__(sentence, request, response, body)


class NetworkFailure(ServerError):
    def __init__(self, url: object, cause: BaseException) -> None:
        self.url = str(url)
        self.cause = cause
        said = next(filter(None, map(_words_of, reversed(self.chain))), type(cause).__name__)
        said = re.sub(r"(?<=Illegal header value) .*", "", said)  # it may be a secret
        self.reason = one_line(re.sub(r"^\[\w+[ :][^\]]*\] | \(_ssl\.c:\d+\)$", "", said)).rstrip(".")
        super().__init__(f"The connection to {authority(self.url)} failed: {self.reason}.")

    @property
    def chain(self) -> list[BaseException]:
        """The cause, then what led to it."""
        found: list[BaseException] = []
        error: BaseException | None = self.cause
        while isinstance(error, Exception) and error not in found:
            found.append(error)
            first = error.exceptions[0] if isinstance(error, ExceptionGroup) else None
            error = first or error.__cause__ or error.__context__
        return found


def _words_of(error: BaseException) -> str:
    """asyncio has the same words for a port that refuses and a host with no route."""
    if isinstance(error, OSError) and error.errno and "Connect call failed" in str(error):
        return os.strerror(error.errno)
    return str(error)


def authority(url: str) -> str:
    """The host and port. Some services put a secret in the path."""
    return one_line(re.split(r"[/?#]", url.partition("://")[2])[0].rpartition("@")[2]) or "the server"
