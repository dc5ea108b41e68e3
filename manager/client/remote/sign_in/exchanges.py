"""Sends the requests of a sign-in, and records each under the name of its step."""

import asyncio
import json
import time
from contextlib import aclosing, suppress
from urllib.parse import parse_qsl, urlsplit

import httpx2

from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.client.remote.http_client import new_client
from manager.client.remote.recording import record_exchange
from manager.traffic.recorder import Recorder

MOST_BODY_BYTES = 256 * 1024  # the SDK reads no more
_TOKENS = {"access_token", "refresh_token", "id_token", "registration_access_token", "token"}
_SECRETS = {*_TOKENS, "code", "code_verifier", "client_secret", "client_assertion", "assertion"}


def hide_secrets(masker: Masker, document: object) -> None:
    for name, value in document.items() if isinstance(document, dict) else ():
        if name in _SECRETS and isinstance(value, str):
            masker.add(name, value)
        else:
            hide_secrets(masker, value)


class Exchanges(httpx2.AsyncBaseTransport):
    def __init__(self, launch: Launch, recorder: Recorder, masker: Masker) -> None:
        self.step = "settings"  # the latest
        self._launch = launch
        self._recorder = recorder
        self._masker = masker

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, headers={"User-Agent": "mcp-deck"})

    def note(self, step: str, detail: str, *, error: bool = False) -> None:
        self._recorder.event(f"sign-in: {step}", detail, error=error)

    async def note_refusal(self, response: httpx2.Response) -> None:
        """The transport never sees this answer."""
        body = (await response.aread())[:MOST_BODY_BYTES]
        record_exchange(self._recorder, self._masker, "sign-in: needed", response.request, response, body)

    def note_page(self, url: str) -> None:
        self.step = "authorization"
        self.note(self.step, f"opens {url}")

    def note_redirect(self, url: str) -> None:
        answer = dict(parse_qsl(urlsplit(url).query))
        hide_secrets(self._masker, answer)
        self.note("redirect", " ".join(map("=".join, answer.items())), error="error" in answer)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        is_form = "urlencoded" in request.headers.get("Content-Type", "")
        form = dict(parse_qsl((await request.aread()).decode())) if is_form else {}
        hide_secrets(self._masker, form)
        self._masker.add("Authorization", request.headers.get("Authorization", ""))
        self.step = step = _step_of(request, form)
        response: httpx2.Response | None = None
        body, began = b"", time.monotonic()

        def record(error: BaseException | bool) -> None:
            name, seconds = f"sign-in: {step}", time.monotonic() - began
            record_exchange(self._recorder, self._masker, name, request, response, body, error, seconds)

        try:
            client = await asyncio.to_thread(new_client, self._launch)
            async with client, aclosing(await client.send(request, stream=True)) as response:
                body = b"" if step == "challenge" else await _start_of(response)  # that may be a stream
        except Exception as error:
            record(error)
            raise
        if response.is_success:
            with suppress(ValueError, RecursionError):
                hide_secrets(self._masker, json.loads(body))
        # Discovery tries one address after another, and the challenge is meant to be refused.
        record(
            response.is_server_error if request.method == "GET" or step == "challenge" else response.is_error
        )
        headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
        return httpx2.Response(response.status_code, headers=headers, content=body)


def _step_of(request: httpx2.Request, form: dict[str, str]) -> str:
    if request.method == "GET":
        names = ("oauth-authorization-server", "openid-configuration")
        return "server metadata" if any(name in request.url.path for name in names) else "resource metadata"
    if "grant_type" in form:
        return "refresh" if form["grant_type"] == "refresh_token" else "token"
    if form:
        return "revocation"
    return "challenge" if "Mcp-Method" in request.headers else "registration"


async def _start_of(response: httpx2.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) >= MOST_BODY_BYTES:
            break
    return bytes(body[:MOST_BODY_BYTES])
