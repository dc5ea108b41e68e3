"""Requests to a model's endpoint. Importing this is slow: go through `models.connect`."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import httpx2
import openai

from manager import __version__
from manager.agent.models import ModelError
from manager.agent.reply import Reply
from manager.base.masking import Masker
from manager.base.text import one_line

CONNECT_SECONDS = 15
LIST_SECONDS = 30
SLICE_SECONDS = 0.01

_KEPT_HEADERS = ("host", "content-length", "accept", "accept-encoding")
_CUT_SHORT = "The model's reply was cut short. Nothing in it was run. Try again."
_ADVICE = {
    400: "Check that the model can use tools, or pick fewer tools, or start a new conversation.",
    401: "Enter a valid API key for this address.",
    403: "Check that the API key may use this model.",
    404: "Check the model's name, and the address: most end in /v1.",
    413: "Pick fewer tools, or start a new conversation.",
    429: "A rate limit or a quota was reached. Wait{wait}, then try again.",
}


class Endpoint:
    def __init__(self, base_url: str, api_key: str) -> None:
        """It reads certificates: make it off the loop."""
        self.masker = Masker()
        self.masker.add("api_key", api_key)
        self._url, self._key = base_url, api_key
        try:
            http = httpx2.AsyncClient(follow_redirects=False, event_hooks={"request": [self._set_headers]})
            self._client = openai.AsyncOpenAI(
                base_url=base_url,
                api_key="unused",
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                http_client=http,
            )
        except (ImportError, ValueError, httpx2.InvalidURL):  # their text may hold a proxy's password
            raise ModelError(f"Cannot use {base_url}. Check it, and HTTP_PROXY and HTTPS_PROXY.") from None
        self._client.platform_headers()  # cached; the first call may start a process

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def models(self) -> list[str]:
        with self._explained():
            listed = await self._client.get("/models", cast_to=object, options={"timeout": LIST_SECONDS})
        match listed:
            case {"data": list() | None as data}:
                names = (each.get("id") for each in data or () if isinstance(each, dict))
                return sorted({name for name in names if isinstance(name, str)}, key=str.casefold)
        raise ModelError(f"{self._url} sent no list of models. Check the address: most end in /v1.")

    async def complete(
        self, request: bytes, reply: Reply, on_chunk: Callable[[], None] | None = None
    ) -> None:
        """Fills `reply`, which keeps what has arrived if this fails or is cancelled."""
        with self._explained():
            stream = await self._client.post(
                "/chat/completions",
                cast_to=object,
                content=request,
                stream=True,
                stream_cls=openai.AsyncStream[Any],
            )
            async with stream:
                kind = stream.response.headers.get("content-type", "event-stream")
                if "event-stream" not in kind:
                    raise ModelError(
                        f"{self._url} answered with {one_line(kind, 60)}, not a stream. "
                        "Check the address: most end in /v1."
                    )
                await self._read(stream, reply, on_chunk)
        if not reply.finish_reason:
            raise ModelError(_CUT_SHORT)

    async def _read(self, stream: Any, reply: Reply, on_chunk: Callable[[], None] | None) -> None:
        rested = time.monotonic()
        try:
            async for chunk in stream:
                reply.add(chunk)
                if on_chunk:
                    on_chunk()
                if time.monotonic() - rested > SLICE_SECONDS:
                    await asyncio.sleep(0.001)
                    rested = time.monotonic()
        except (httpx2.HTTPError, openai.APIConnectionError):
            return  # the finish reason tells whether the reply is whole

    async def _set_headers(self, request: httpx2.Request) -> None:
        """`openai` adds headers from OPENAI_* variables, which are not meant for any other address."""
        for name in set(request.headers).difference(_KEPT_HEADERS):
            del request.headers[name]
        request.headers["User-Agent"] = f"mcp-deck/{__version__}"
        if request.method == "POST":
            request.headers["Content-Type"] = "application/json"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            raise ModelError(self._refusal(error)) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = self._quoted(str(error.__cause__ or error)) or "no answer in time"
            advice = "Start the model's server, or check the address."
            raise ModelError(f"Cannot reach {self._url}: {cause}. {advice}") from None
        except openai.APIError as error:
            raise ModelError(f"The model failed: {self._quoted(error.message)}. Try again.") from None
        except (ValueError, RecursionError):
            raise ModelError(f"{self._url} sent something other than JSON. Check the address.") from None

    def _refusal(self, error: openai.APIStatusError) -> str:
        status, body = error.status_code, error.body
        said = self._quoted(str((body.get("message", body) if isinstance(body, dict) else body) or ""))
        seconds = error.response.headers.get("retry-after", "")
        usual = "Redirects are not followed: enter the final address." if status < 400 else "Try again."
        advice = _ADVICE.get(status, usual).format(wait=f" {seconds[:9]} s" if seconds.isdecimal() else "")
        return f"{self._url} answered {status}{f': {said}' if said else ''}. {advice}"

    def _quoted(self, text: str) -> str:
        return one_line(self.masker.mask(text[:20_000]), 400).rstrip(".")
