"""Signing in to a remote server, and out. The SDK is imported only when one of these runs."""

import asyncio
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.client.remote.sign_in.preset import SignInLaunch
from manager.client.sdk import load_sdk
from manager.config.model import ServerDefinition
from manager.traffic.recorder import Recorder
from manager.workspace.context import Context

if TYPE_CHECKING:
    import httpx2

    from manager.client.remote.sign_in.account import Account


def auth_for(
    definition: ServerDefinition, context: Context, recorder: Recorder, masker: Masker, launch: Launch
) -> "httpx2.Auth | None":
    """None for an entry that sends credentials of its own."""
    if not isinstance(launch, SignInLaunch):
        return None
    return _account(definition, context, recorder, masker, launch)


async def sign_in(definition: ServerDefinition, context: Context, launch: SignInLaunch) -> None:
    await _load()
    with _recorded(definition, context, launch) as account:
        await account.sign_in()


async def sign_out(definition: ServerDefinition, context: Context, launch: SignInLaunch) -> str:
    """A sentence on what became of the tokens."""
    await _load()
    with _recorded(definition, context, launch) as account:
        return await account.sign_out()


async def _load() -> None:
    await load_sdk()
    await asyncio.to_thread(importlib.import_module, "manager.client.remote.sign_in.account")


@contextmanager
def _recorded(definition: ServerDefinition, context: Context, launch: SignInLaunch) -> Iterator["Account"]:
    masker = Masker.for_launch(launch)
    recorder = context.traffic.recorder(definition.key, definition.name, masker)
    try:
        yield _account(definition, context, recorder, masker, launch)
    finally:
        recorder.close()


def _account(
    definition: ServerDefinition, context: Context, recorder: Recorder, masker: Masker, launch: SignInLaunch
) -> "Account":
    from manager.client.remote.sign_in.account import Account

    person = context.person
    return Account(
        launch,
        recorder,
        masker,
        opens=lambda url: person.opens(url),
        grants=lambda scopes: person.grants(definition, scopes),
    )
