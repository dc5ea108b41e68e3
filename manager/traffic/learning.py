"""Where a client puts secrets in what it sends."""

from contextlib import suppress
from typing import Any

import msgspec

from manager.base.masking import Masker
from manager.traffic.message import Line, Message

_STAMP = "io.modelcontextprotocol/"
_LONGEST_STRAY_LINE = 4000


class _Body(msgspec.Struct, rename="camel"):
    """Not all of it: a name such as `credentials` also labels a question or a capability."""

    arguments: Any = None
    uri: Any = None
    argument: Any = None  # these two are of a completion
    context: Any = None
    content: Any = None  # of an answer to a server's question
    input_responses: Any = None
    meta: Any = msgspec.field(default=None, name="_meta")


_decode = msgspec.json.Decoder(_Body).decode


def learn_from(masker: Masker, line: Line, message: Message | None) -> None:
    if message is None:  # such as a request with a slip in it
        if len(line) <= _LONGEST_STRAY_LINE:
            masker.learn_text(line.decode(errors="replace"))
        return
    with suppress(msgspec.DecodeError, RecursionError):
        body = _decode(message.params or message.result or b"{}")
        answers = [_members(answer).get("content") for answer in _members(body.input_responses).values()]
        own = {key: value for key, value in _members(body.meta).items() if not key.startswith(_STAMP)}
        masker.learn([body.arguments, body.uri, body.argument, body.context, body.content, answers, own])


def _members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
