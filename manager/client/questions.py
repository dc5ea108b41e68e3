"""What a server may ask of a person, and what the person may answer. The same in both eras."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from manager.base.errors import DeckError
from manager.base.secret_names import is_secret_name
from manager.base.text import one_line, size
from manager.client.replies import member, members
from manager.schema.values import decode

MAX_ELICITATION_BYTES = 1_000_000
MAX_SAMPLING_BYTES = 16_000_000

DECLINED, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -1, -32601, -32602, -32603

Kind = Literal["form", "url", "sampling"]
ALL_KINDS: frozenset[Kind] = frozenset(["form", "url", "sampling"])


class Unanswerable(DeckError):
    """A server's request that gets an error and no result."""

    exit_status = 1

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class FormQuestion:
    message: str
    schema: dict[str, Any]

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        properties = self.schema.get("properties")
        listed = properties.items() if isinstance(properties, dict) else ()
        return {name: schema if isinstance(schema, dict) else {} for name, schema in listed}

    @property
    def defaults(self) -> dict[str, Any]:
        """An answer cannot hold null, so a default of null means none."""
        return {
            name: each["default"] for name, each in self.fields.items() if each.get("default") is not None
        }

    def is_secret(self, name: str) -> bool:
        schema = self.fields.get(name, {})
        marked = schema.get("format") == "password" or schema.get("writeOnly") is True
        return marked or is_secret_name(name) or is_secret_name(str(schema.get("title", ""))[:200])


@dataclass(frozen=True)
class UrlQuestion:
    message: str
    url: str
    id: str = ""
    retries: bool = False  # accepting sends the call again, so it waits until the person is done there

    @property
    def host(self) -> str:
        """Empty unless it is an http(s) URL whose host every browser would read alike."""
        if "\\" in self.url or not self.url.isprintable() or self.url != self.url.strip():
            return ""
        try:
            parts = urlsplit(self.url)
        except ValueError:
            return ""
        host = parts.hostname or ""
        return host if parts.scheme in ("http", "https") and not {"%", " "} & set(host) else ""

    @property
    def warning(self) -> str:
        if not self.host:
            return "This is not a plain http or https address, so MCP Deck does not open it."
        parts = urlsplit(self.url)
        if not self.host.isascii() or "xn--" in self.host:
            return "The host has letters from outside ASCII, which can imitate another site's name."
        if "@" in parts.netloc:
            return "What stands before the @ is not the host."
        if parts.scheme == "http" and self.host not in ("localhost", "127.0.0.1", "::1"):
            return "The connection is not encrypted."
        return ""


@dataclass(frozen=True)
class SamplingQuestion:
    params: dict[str, msgspec.Raw]

    def as_text(self) -> str:
        """The prompt, the messages and every other parameter, for a person to read."""
        rest = dict(self.params)
        sections = []
        if prompt := member(rest, "systemPrompt", str):
            sections.append(f"[system]\n{prompt}")
        for message in map(members, member(rest, "messages", list[msgspec.Raw], [])):
            blocks = member(message, "content", list[msgspec.Raw], [message.get("content", msgspec.Raw())])
            sections.append("\n".join([f"[{member(message, 'role', str, '?')}]", *map(_block_text, blocks)]))
        for name in ("systemPrompt", "messages", "_meta", "task"):
            rest.pop(name, None)
        if rest:
            sections.append("\n".join(["[preferences]", *(f"{name}: {_json(rest[name])}" for name in rest)]))
        return "\n\n".join(sections)


def _block_text(block: msgspec.Raw) -> str:
    fields = members(block)
    kind = member(fields, "type", str)
    if kind in ("image", "audio"):
        weight = size(len(fields.get("data", b"")) * 3 // 4)
        return f"({kind}, {member(fields, 'mimeType', str, 'no type')}, {weight})"
    text: str | None = member(fields, "text", str) if kind == "text" else None
    return _json(block) if text is None else text


def _json(value: msgspec.Raw) -> str:
    return bytes(value).decode(errors="replace")


ServerQuestion = FormQuestion | UrlQuestion | SamplingQuestion


@dataclass(frozen=True)
class Answer:
    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any] = field(default_factory=dict)  # of a form
    text: str = ""  # of sampling
    model: str = "typed-by-hand"  # who wrote `text`


@dataclass(frozen=True)
class Host:
    """What a connection needs from the application. Each function is called when its value is needed."""

    kinds: frozenset[Kind]  # the questions that are declared to the server
    ask: Callable[[ServerQuestion], Awaitable[Answer]]  # cancelled when the answer is no longer wanted
    roots: Callable[[], Sequence[Path]]
    log_level: Callable[[], str | None]


def read_question(method: str, params: msgspec.Raw, *, retries: bool) -> ServerQuestion:
    limit = {"elicitation/create": MAX_ELICITATION_BYTES, "sampling/createMessage": MAX_SAMPLING_BYTES}
    if method not in limit:
        raise Unanswerable(METHOD_NOT_FOUND, f"MCP Deck does not answer {one_line(repr(method), 80)}.")
    if len(params) > limit[method]:
        raise Unanswerable(INVALID_PARAMS, f"The {method} request is over {size(limit[method])}.")
    fields = members(params)
    if method == "sampling/createMessage":
        if member(fields, "messages", list[msgspec.Raw]) is None:
            raise Unanswerable(INVALID_PARAMS, 'The sampling request has no "messages" list.')
        if member(fields, "tools", list[msgspec.Raw]):
            raise Unanswerable(INVALID_PARAMS, "MCP Deck does not declare sampling with tools.")
        return SamplingQuestion(fields)
    message, mode = member(fields, "message", str, ""), member(fields, "mode", str, "form")
    if mode == "url" and (url := member(fields, "url", str)):
        return UrlQuestion(message, url, member(fields, "elicitationId", str, ""), retries)
    if mode == "form" and "requestedSchema" in fields:
        try:
            schema = decode(bytes(fields["requestedSchema"]))
        except DeckError as error:
            raise Unanswerable(INVALID_PARAMS, f"The requested schema cannot be read: {error}") from None
        if isinstance(schema, dict):
            return FormQuestion(message, schema)
    raise Unanswerable(INVALID_PARAMS, 'An elicitation needs a "requestedSchema", or mode "url" and a "url".')


def result_for(question: ServerQuestion, answer: Answer) -> dict[str, Any]:
    if isinstance(question, SamplingQuestion):
        if answer.action != "accept":
            raise Unanswerable(DECLINED, "The sampling request was refused.")
        content = {"type": "text", "text": answer.text}
        return {"role": "assistant", "content": content, "model": answer.model, "stopReason": "endTurn"}
    if isinstance(question, FormQuestion) and answer.action == "accept":
        return {"action": "accept", "content": answer.content}
    return {"action": answer.action}
