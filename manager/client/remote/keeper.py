"""Opens a remote server's session, and opens it again when it is lost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from mcp import types
from mcp.types.version import LATEST_MODERN_VERSION

from manager.base.errors import DeckError, ServerError
from manager.base.tasks import spawn
from manager.client.remote.failures import Answered, HttpFailure, NetworkFailure
from manager.client.remote.link import RemoteLink
from manager.client.remote.losses import BACK_OFF_SECONDS, NoEndpoint, SessionExpired, StreamCut, may_pass
from manager.client.replies import BrokenReply, NoReply, RequestRefused, ServerInfo, member, members
from manager.client.router import Progress
from manager.client.sdk_session import SdkSession

PROBE_SECONDS = 10
STEADY_SECONDS = 10  # a connection that is lost again sooner waits longer each time

_WRONG_TRANSPORT = (400, 404, 405)


class Keeper:
    def __init__(
        self,
        link: RemoteLink,
        session: SdkSession,
        on_reconnecting: Callable[[str], None],
        on_renewed: Callable[[ServerInfo], None],
    ) -> None:
        """`on_renewed` says that the server may have restarted, and forgotten what it was asked to tell."""
        self._link = link
        self._session = session
        self._on_reconnecting = on_reconnecting
        self._on_renewed = on_renewed
        self._stateless = False
        self._doubted = asyncio.Event()
        self._renewing: asyncio.Task[DeckError | None] | None = None
        self._sounding: asyncio.Task[None] | None = None

    async def negotiate(self, era: str) -> ServerInfo:
        link = self._link
        await link.connect(link.transport)
        try:
            if era == "stateless":
                info = await self._discover()
            elif era == "handshake" or link.transport == "sse":
                info = await self._session.shake_hands()
            else:
                info = await self._find_era()
        except HttpFailure as failure:
            if link.transport == "sse" or era == "stateless" or failure.status not in _WRONG_TRANSPORT:
                raise
            link.recorder.event("falling back", f"to HTTP+SSE: a POST was answered with {failure.status}")
            try:
                await link.connect("sse")
            except (Answered, NetworkFailure, NoEndpoint) as second:
                raise (second if _denies(second) else failure) from None
            link.notes = (f"{failure} The older HTTP+SSE transport is used in place of Streamable HTTP.",)
            info = await self._session.shake_hands()
        self._stateless = info.stateless
        link.on_trouble = self._doubt
        return info

    async def request(
        self, method: str, params: dict[str, Any], on_progress: Callable[[Progress], None] | None = None
    ) -> msgspec.Raw:
        await self._have_session()
        try:
            return await self._session.request(method, params, on_progress)
        except SessionExpired as expiry:
            await self._have_session()
            if method == "tools/call" and expiry.status != 404:  # only a 404 proves that the tool did not run
                raise ServerError(
                    f"{expiry} The session had expired, and a new one is open. The call was not sent again."
                ) from None
        try:
            return await self._session.request(method, params, on_progress)
        except SessionExpired as expiry:
            self._link.give_up(expiry)  # it forgets each session at once
            raise

    def check(self) -> None:
        """Finds out whether the server is still there."""
        self._doubted.set()

    async def keep(self) -> None:
        """Lasts as long as the connection."""
        relapses, recovered = 0, 0.0
        watching = spawn(self._link.lookout.watch(self.check, self._sound))
        try:
            with suppress(NoReply):
                while True:
                    await self._doubted.wait()
                    relapses = relapses + 1 if time.monotonic() - recovered < STEADY_SECONDS else 0
                    await self._recover(BACK_OFF_SECONDS[min(relapses, len(BACK_OFF_SECONDS) - 1)])
                    recovered = time.monotonic()
        except ServerError as error:
            self._link.give_up(error)
        finally:
            for task in filter(None, (watching, self._sounding, self._renewing)):
                task.cancel()

    async def _find_era(self) -> ServerInfo:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                return await self._discover()
        except Answered as answer:
            if answer.status in (401, 429):
                raise
        except (RequestRefused, BrokenReply, StreamCut):
            pass
        except TimeoutError:  # an old server ignores the probe; a new one may only be slow
            try:
                return await self._session.shake_hands()
            except RequestRefused:
                return await self._discover()
        return await self._session.shake_hands()

    async def _discover(self) -> ServerInfo:
        try:
            return await self._session.discover()
        except RequestRefused as refusal:
            data = members(members(refusal.error).get("data", msgspec.Raw()))
            is_supported = LATEST_MODERN_VERSION in member(data, "supported", list[str], [])
            if refusal.code != types.UNSUPPORTED_PROTOCOL_VERSION or not is_supported:
                raise
        return await self._session.discover()  # it names our revision, as one in mid-upgrade may

    def _doubt(self, error: DeckError) -> None:
        if self._link.is_lost or isinstance(error, NetworkFailure | StreamCut):
            self.check()
        elif may_pass(error):  # one 503 may be about that call alone
            self._sound()

    def _sound(self) -> None:
        """Pings, with no change of state unless the server is out of reach."""

        async def ping() -> None:
            try:
                await self._reach()
            except NoReply:
                pass
            except DeckError as error:
                if may_pass(error):
                    self.check()

        if not self._doubted.is_set() and (not self._sounding or self._sounding.done()):
            self._sounding = spawn(ping())

    async def _recover(self, first_pause: float) -> None:
        pauses = (first_pause, *BACK_OFF_SECONDS[1:])
        for attempt, pause in enumerate(pauses, 1):
            progress = f"attempt {attempt} of {len(pauses)}"
            self._on_reconnecting(f"The connection was lost. Reconnecting, {progress}.")
            self._link.recorder.event("reconnecting", f"in {pause:g} s, {progress}")
            await asyncio.sleep(pause)
            try:
                await self._reach()
                break
            except DeckError as error:
                if attempt == len(pauses):
                    raise _as_server_error(error) from None
        if not self._link.is_lost:
            self._doubted.clear()
        self._link.recorder.event("reconnected")
        self._on_reconnecting("")
        if self._stateless and self._link.info:
            self._on_renewed(self._link.info)

    async def _reach(self) -> None:
        """Raises unless the server is there, and speaks as it did before."""
        try:
            if self._stateless:
                await self._session.discover()
            else:
                with suppress(RequestRefused, BrokenReply):  # not every server knows ping
                    await self.request("ping", {})
        except HttpFailure as failure:
            if self._link.is_lost or not _denies(failure):
                raise

    async def _have_session(self) -> None:
        """All who find the session gone wait for the same new one."""
        if not self._renewing or self._renewing.done():
            if not self._link.is_lost:
                return
            self._renewing = spawn(self._renew())
        renewing = self._renewing
        await asyncio.wait([renewing])
        if renewing.cancelled() or self._link.stopping:
            raise NoReply
        if error := renewing.result():
            raise error

    async def _renew(self) -> DeckError | None:
        link = self._link
        if link.stopping:
            return None
        link.recorder.event("new session", "the last one has ended")
        try:
            await link.connect(link.transport)
            self._on_renewed(await self._session.shake_hands())
        except NoReply:
            return None
        except DeckError as error:
            link.abandon_session()
            self.check()
            return _as_server_error(error)
        return None


def _denies(error: DeckError) -> bool:
    """The server is there, but will not serve us."""
    return isinstance(error, HttpFailure) and error.status in (401, 403, 429)


def _as_server_error(error: DeckError) -> ServerError:
    return error if isinstance(error, ServerError) else ServerError(str(error))
