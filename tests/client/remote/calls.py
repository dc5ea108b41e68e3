import asyncio
import json

import pytest

from tests.servers.faulty_http import KINDS

every_kind = pytest.mark.parametrize("kind", KINDS)


async def outcome(call):
    return await asyncio.wait_for(call.wait(), 60)


async def text_of(call):
    return json.loads(bytes((await outcome(call)).result))["content"][0]["text"]


def refusing(status, method, body=b"", **headers):
    """Intercepts the messages of one method, or with None every request."""

    def intercept(handler, seen):
        return method in (None, seen.message.get("method")) and handler.answer(status, body, **headers)

    return intercept
