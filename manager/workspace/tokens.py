"""About how many tokens tools cost an agent. No tokenizer is run: each model has its own."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from manager.client.replies import members
from manager.workspace.tools import Tool

BYTES_PER_TOKEN = 4.1  # by the o200k_base tokenizer, over the tools of real servers
PARSED_BYTES = 200_000  # a larger tool is measured as it was sent
SLICE_BYTES = 200_000

_SENT_TO_MODELS = ("name", "description", "inputSchema")


def estimate(tool: Tool) -> int:
    """Of its name, description and input schema, as compact JSON."""
    parts = {name: part for name, part in members(tool.raw).items() if name in _SENT_TO_MODELS}
    document = msgspec.json.encode(parts) if parts else bytes(tool.raw)
    if len(document) <= PARSED_BYTES:
        with suppress(ValueError, RecursionError):
            document = msgspec.json.encode(msgspec.json.decode(document))  # without spaces and escapes
    return max(1, round(len(document) / BYTES_PER_TOKEN))


async def estimate_all(tools: Sequence[Tool]) -> list[int]:
    """In slices, so that a long list does not hold up the loop."""
    costs, done = [], 0
    for tool in tools:
        costs.append(estimate(tool))
        if (done := done + len(tool.raw) + 200) > SLICE_BYTES:
            done = 0
            await asyncio.sleep(0.001)
    return costs


def rounded(tokens: int) -> str:
    """To two digits: more would claim what an estimate cannot."""
    return f"{round(tokens, min(0, 2 - len(str(tokens)))):,}"
