"""The SDK's store: tokens in the keychain, and a sign-in that is under way in memory."""

import asyncio
import json
from contextlib import suppress

from mcp.client.oauth import InMemoryOAuthStore, StoreKey

from manager.base.masking import Masker
from manager.client.remote.sign_in.exchanges import hide_secrets
from manager.client.remote.sign_in.vault import Vault


class Store:
    def __init__(self, vault: Vault, masker: Masker) -> None:
        self._vault = vault
        self._masker = masker
        self._passing = InMemoryOAuthStore()
        self._hidden: str | None = None

    async def get(self, key: StoreKey, /) -> str | None:
        if key.kind != "tokens":
            return await self._passing.get(key)
        value = await asyncio.to_thread(self._vault.get, str(key))
        if value and value != self._hidden:
            with suppress(ValueError):  # the SDK takes a damaged value for none
                hide_secrets(self._masker, json.loads(value))
            self._hidden = value
        return value

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        if key.kind != "tokens":
            return await self._passing.compare_and_set(key, expected, value, ttl)
        return await asyncio.to_thread(self._vault.replace, str(key), expected, value)
