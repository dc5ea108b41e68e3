"""Notices that a server has gone while no stream is open whose end would tell."""

import asyncio
import ipaddress
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from manager.client.remote.http_client import TIMEOUT_SECONDS

NEAR_KNOCK_SECONDS, FAR_KNOCK_SECONDS = 5, 30  # on this machine, and elsewhere
PING_SECONDS = 600  # a gateway takes connections for a server that is long gone


class _Connected(Exception):
    pass


class Lookout:
    def __init__(self, client: httpx2.AsyncClient, url: httpx2.URL) -> None:
        self._client = client
        self._url = url
        self._is_near = _is_this_machine(url.host)
        self._exchanges = 0
        self._quiet = asyncio.Event()
        self._quiet_since = time.monotonic()

    @contextmanager
    def exchange(self) -> Iterator[None]:
        self._exchanges += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._exchanges -= 1
            if not self._exchanges:
                self._quiet_since = time.monotonic()
                self._quiet.set()

    async def watch(self, on_gone: Callable[[], None], ping: Callable[[], None]) -> None:
        pause = NEAR_KNOCK_SECONDS if self._is_near else FAR_KNOCK_SECONDS
        while True:
            await self._quiet.wait()
            since = self._quiet_since
            await asyncio.sleep(pause)
            if self._exchanges or since != self._quiet_since:
                continue
            if not self._is_near and time.monotonic() - since >= PING_SECONDS:
                ping()
            elif not await self._knock():
                on_gone()

    async def _knock(self) -> bool:
        """Connects as a request would, through any proxy and TLS, and hangs up: a server logs nothing."""
        request = self._client.build_request(
            "HEAD", self._url, timeout=TIMEOUT_SECONDS, extensions={"trace": _hang_up}
        )
        try:
            with suppress(_Connected):
                await self._client.send(request, auth=None)
        except httpx2.TimeoutException:
            return self._is_near  # a port that is closed here refuses, so it is paused, as in a debugger
        except (httpx2.RequestError, OSError):
            return False
        return True


async def _hang_up(step: str, info: dict[str, Any]) -> None:
    if step.endswith("send_request_headers.started") and info["request"].method != b"CONNECT":
        raise _Connected


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host.rpartition(".")[2] == "localhost"
