"""Puts the HTTP side of a remote server's traffic on record, with its secrets masked."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from manager.base.masking import Masker
from manager.client.remote.redaction import SHOWN_BODY_BYTES, redact_body, redact_headers, redact_url
from manager.traffic.exchange import Exchange
from manager.traffic.recorder import Recorder

if TYPE_CHECKING:
    from httpx2 import Request, Response


def describe(request: "Request", response: "Response | None", seconds: float | None, masker: Masker) -> bytes:
    """The `extra` of the messages that an exchange carried."""
    return msgspec.json.encode(_exchange(request, response, seconds, masker))


def record_exchange(
    recorder: Recorder,
    masker: Masker,
    name: str,
    request: "Request",
    response: "Response | None",
    body: bytes | None = b"",
    error: BaseException | str | bool | None = None,
    seconds: float | None = None,
) -> None:
    """An exchange with no MCP message, such as a refusal or a step of a sign-in. `body` is the response's."""
    if seconds is None and response is not None:
        with suppress(RuntimeError):  # it is known only once the response is closed
            seconds = response.elapsed.total_seconds()
    exchange = _exchange(request, response, seconds, masker)
    with suppress(RuntimeError):  # a streamed body is not kept
        is_message = b'"jsonrpc"' in request.content[:200]  # where `code` is a tool's own argument
        exchange.request_body = redact_body(request.content, masker, is_refusal=is_message)
        exchange.is_cut = len(request.content) > SHOWN_BODY_BYTES
    exchange.response_body = redact_body(body or b"", masker, is_refusal=(exchange.status or 0) >= 400)
    if error and error is not True:
        exchange.error = masker.mask(str(error) or type(error).__name__)
    outcome = exchange.status_line or exchange.error or "no answer"
    detail = f"{outcome.rstrip('.')}: {exchange.method} {exchange.url}"
    recorder.event(name, detail, error=bool(error), extra=msgspec.json.encode(exchange))


def _exchange(
    request: "Request", response: "Response | None", seconds: float | None, masker: Masker
) -> Exchange:
    exchange = Exchange(
        request.method,
        redact_url(str(request.url), masker),
        seconds=None if seconds is None else round(seconds, 6),
        request_headers=redact_headers(request.headers.raw, masker),
    )
    if response is not None:
        exchange.status, exchange.reason = response.status_code, response.reason_phrase
        exchange.response_headers = redact_headers(response.headers.raw, masker)
    return exchange
