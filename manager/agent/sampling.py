"""The chosen model answers a server's sampling request. The caller has asked the person first."""

import asyncio
from collections.abc import Sequence

import msgspec

from manager.agent import messages, models
from manager.agent.models import ModelChoice, ModelError
from manager.agent.reply import Reply
from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.text import one_line
from manager.client.questions import SamplingQuestion
from manager.client.replies import member, members


async def answer(
    choice: ModelChoice, question: SamplingQuestion, maskers: Sequence[Masker] = ()
) -> tuple[str, str]:
    """The text, and the name of the model that wrote it. The model sees no tools and no conversation."""
    request = await asyncio.to_thread(_request, choice, question.params, [Masker(), *maskers])
    reply = Reply()
    async with await models.connect(choice.base_url) as endpoint:
        await endpoint.complete(request, reply)
    if reply.refused:
        raise ModelError(f"The model refused to answer. {one_line(reply.text)}".strip())
    if not reply.text.strip():
        raise ModelError("The model sent no text. Try again, or write the answer yourself.")
    return reply.text, reply.model or choice.model


def _request(choice: ModelChoice, params: dict[str, msgspec.Raw], maskers: list[Masker]) -> bytes:
    sent: list[messages.Message] = []
    if prompt := member(params, "systemPrompt", str):
        sent.append({"role": "system", "content": messages.masked(maskers, prompt)})
    for message in map(members, member(params, "messages", list[msgspec.Raw], [])):
        blocks = member(message, "content", list[msgspec.Raw], [message.get("content", msgspec.Raw())])
        parts = [_part(members(block), maskers) for block in blocks]
        only_text = all(part["type"] == "text" for part in parts)
        role = "assistant" if member(message, "role", str) == "assistant" else "user"
        sent.append(
            {"role": role, "content": "\n".join(part["text"] for part in parts) if only_text else parts}
        )
    # OpenAI's newer models refuse the older name, which is the only one that some other endpoints know.
    limit = "max_completion_tokens" if choice.base_url == models.OPENAI_URL else "max_tokens"
    options = {
        limit: member(params, "maxTokens", int),
        "temperature": member(params, "temperature", float),
        "stop": member(params, "stopSequences", list[str]) or None,
    }
    return messages.request(
        choice.model, sent, **{name: it for name, it in options.items() if it is not None}
    )


def _part(block: dict[str, msgspec.Raw], maskers: list[Masker]) -> messages.Message:
    kind = member(block, "type", str, "unknown")
    if kind == "text":
        return {"type": "text", "text": messages.masked(maskers, member(block, "text", str, ""))}
    if kind == "image":
        url = f"data:{member(block, 'mimeType', str, '')};base64,{member(block, 'data', str, '')}"
        return {"type": "image_url", "image_url": {"url": url}}
    raise DeckError(
        f"Only text and images go to the model, not {one_line(kind, 40)}. Write the answer yourself."
    )
