"""One server's sign-in: sends its token with each request, refreshes it, and gets or forgets one."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from functools import cached_property

import httpx2
from mcp.client.oauth import (
    AuthContext,
    AuthorizationRequiredError,
    Challenge,
    Discovery,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    ServerSettings,
    StepContext,
    Tokens,
    UserAuth,
    authorize_in_browser,
)

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.client.remote.sign_in.errors import SignInCalledOff, SignInFailed, SignInNeeded
from manager.client.remote.sign_in.exchanges import Exchanges
from manager.client.remote.sign_in.explaining import explain, why_needed
from manager.client.remote.sign_in.preset import SECRET_FIELDS, SignInLaunch
from manager.client.remote.sign_in.settings import settings_for
from manager.client.remote.sign_in.store import Store
from manager.client.remote.sign_in.vault import Vault
from manager.traffic.recorder import Recorder

BROWSER_SECONDS = 600
# By URL, from the run that was refused to the sign-in: a server may name its metadata and scopes only there.
_challenges: dict[str, Challenge | None] = {}


class _RequestFailed(SignInFailed, OAuthError):
    """As an `OAuthError` it fails one request and leaves the SDK's transport open."""


class _CalledOff(SignInCalledOff, _RequestFailed):
    pass


class _Steps(OAuthSteps):
    """Records the two steps that pass through the browser."""

    def __init__(self, exchanges: Exchanges) -> None:
        self.page = ""
        self._exchanges = exchanges

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        pending = await super().start_authorization(ctx, discovery, client, scopes, **params)
        self.page = pending.url
        self._exchanges.note_page(pending.url)
        return pending

    async def finish_authorization(
        self, ctx: StepContext, pending: PendingAuthorization, callback_url: str, /, **params: str | None
    ) -> Tokens:
        self._exchanges.note_redirect(callback_url)
        return await super().finish_authorization(ctx, pending, callback_url, **params)


class Account(httpx2.Auth):
    def __init__(
        self,
        launch: SignInLaunch,
        recorder: Recorder,
        masker: Masker,
        *,
        opens: Callable[[str], Awaitable[None]],
        grants: Callable[[tuple[str, ...]], Awaitable[bool]],
    ) -> None:
        self._url, self._preset = launch.url.strip(), launch.preset
        self._masker = masker
        self._opens, self._grants = opens, grants
        self._exchanges = Exchanges(launch, recorder, masker)
        self._steps = _Steps(self._exchanges)
        self._vault = Vault()
        self._settings: ServerSettings | None = None
        self._pin = "issuer/" + hashlib.sha256(f"{self._url} {self._preset.client_id}".encode()).hexdigest()
        self._needed_scopes: Sequence[str] = ()
        self._binding = asyncio.Lock()
        for name in SECRET_FIELDS:
            masker.add(name, getattr(self._preset, name))

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        with self._explained():
            await self._bind(discover=self._preset.is_unattended)
            async with aclosing(self._user.async_auth_flow(request)) as flow:
                request = await anext(flow)
                while True:
                    response = yield request
                    if challenge := Challenge.from_response(response, self._url):
                        self._needed_scopes = challenge.scopes
                        await self._exchanges.note_refusal(response)
                    try:
                        request = await flow.asend(response)
                    except StopAsyncIteration:
                        return

    async def sign_in(self) -> None:
        with self._explained():
            await self._bind(discover=True)
            if self._preset.is_unattended:
                await self._user.refresh()
            else:
                await self._authorize(_challenges.get(self._url))

    async def sign_out(self) -> str:
        with self._explained():
            await self._bind(discover=False)
            had_tokens = await self._user.get_tokens() is not None
            revoked = await self._user.delete_tokens()
            if pinned := await asyncio.to_thread(self._vault.get, self._pin):
                await asyncio.to_thread(self._vault.replace, self._pin, pinned, None)
        _challenges.pop(self._url, None)
        if not had_tokens:
            return "There was no sign-in to forget."
        return f"Signed out. The tokens are forgotten, {'and' if revoked else 'but were not'} revoked."

    @cached_property
    def _user(self) -> UserAuth:
        async def settings(_: AuthContext) -> ServerSettings | None:
            return self._settings

        app = OAuthApp(
            "MCP Deck",
            store=Store(self._vault, self._masker),
            authorization_handler=self._on_refusal,
            client_metadata_url=self._preset.metadata_url or None,
            server_settings=settings,
            steps=self._steps,
            http_client_factory=self._exchanges.client,
        )
        return app.auth(self._url, user_id="local")

    async def _bind(self, *, discover: bool) -> None:
        """A pre-set client stays with the issuer that it first met, so a server cannot send its secret on."""
        preset = self._preset
        async with self._binding:
            if self._settings is None:
                pinned = await asyncio.to_thread(self._vault.get, self._pin) if preset.client_id else None
                self._settings = settings_for(preset, preset.issuer or pinned or "")
            if discover and preset.client_id and not self._settings.client:
                issuer = await self._find_issuer()
                await asyncio.to_thread(self._vault.replace, self._pin, None, issuer)
                self._settings = settings_for(preset, issuer)

    async def _find_issuer(self) -> str:
        context = StepContext(
            server_url=self._url,
            challenge=_challenges.get(self._url),
            http_client_factory=self._exchanges.client,
        )
        return (await self._steps.discover(context)).authorization_server.issuer

    async def _on_refusal(self, user: UserAuth, challenge: Challenge | None) -> None:
        """Only more scopes are asked for in passing. A whole sign-in waits for the person's own act."""
        _challenges[self._url] = challenge or _challenges.get(self._url)
        tokens = await user.get_tokens()
        if not (tokens and challenge and challenge.insufficient_scope):
            failure = (await user.status()).failure
            raise AuthorizationRequiredError(why_needed(tokens, failure))
        scopes = " ".join(challenge.scopes)
        if set(challenge.scopes) <= set(tokens.requested_scopes):  # asking again would change nothing
            message = (
                f"The server answers 403 insufficient_scope to a token that was asked for with: {scopes}"
            )
            raise OAuthError(message, reason="scope_not_granted")
        if not await self._grants(challenge.scopes):
            raise _RequestFailed(f"The server needs more scopes, which were not granted: {scopes}.")
        await self._authorize(challenge)

    async def _authorize(self, challenge: Challenge | None) -> None:
        async def open_page(_local_address: str) -> None:
            if httpx2.URL(self._steps.page).scheme not in ("http", "https"):
                raise OAuthError("The authorization endpoint is not an http(s) address")
            await self._opens(self._steps.page)

        await authorize_in_browser(self._user, challenge, open_url=open_page, timeout=BROWSER_SECONDS)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _RequestFailed:
            raise
        except AuthorizationRequiredError as error:
            raise SignInNeeded(self._masker.mask(str(error))) from None
        except OAuthError as error:
            if isinstance(error.__cause__, SignInCalledOff):
                self._exchanges.note("cancelled", "")
                raise _CalledOff from None
            message = self._masker.mask(explain(error, self._exchanges.step, self._needed_scopes))
            self._exchanges.note("failed", message.removeprefix("Sign-in failed "), error=True)
            raise _RequestFailed(message) from None
        except ValueError as error:  # how the SDK refuses a setting
            raise DeckError(self._masker.mask(f"The sign-in settings cannot be used: {error}.")) from None
