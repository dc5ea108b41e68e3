"""Secrets that are written out in an entry."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from manager.base import secret_spans
from manager.base.masking import literal_secret
from manager.config.editing.draft import Draft
from manager.config.model import ServerDefinition

_Field = Literal["env", "headers", "args", "url"]


@dataclass(frozen=True)
class LiteralSecret:
    name: str  # for the variable that would hold it
    label: str  # where it is, for the person
    value: str = field(repr=False)
    where: _Field
    key: str | int
    start: int

    def variable_names(self, server: str) -> Iterator[str]:
        """Endless. With the server's name, so that a TOKEN in the environment does not take its place."""
        prefix = variable_name(f"{server}_".upper())
        wanted = prefix + self.name.upper().removeprefix(prefix)
        return (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))

    def replaced(self, draft: Draft, reference: str) -> Draft:
        def put(text: str | None) -> str:
            assert text
            return text[: self.start] + reference + text[self.start + len(self.value) :]

        if self.where == "url":
            return replace(draft, url=put(draft.url))
        if self.where == "args":
            return replace(
                draft, args=tuple(put(a) if i == self.key else a for i, a in enumerate(draft.args))
            )
        key = str(self.key)
        if self.where == "env":
            return replace(draft, env={**draft.env, key: put(draft.env[key])})
        return replace(draft, headers={**draft.headers, key: put(draft.headers[key])})


def variable_name(text: str) -> str:
    return re.sub(r"^(?=\d)|\W+", "_", text, flags=re.ASCII)


def literal_secrets(definition: ServerDefinition) -> list[LiteralSecret]:
    found: list[LiteralSecret] = []
    for where, key, label, text, spans in secret_places(definition):
        for span in spans:
            value = text[span.start : span.end]
            if not value or literal_secret("password", value) != value:
                continue  # a reference, or text around one
            name = str(key) if where == "env" and value == text else f"{definition.name}_{span.name}".upper()
            name = variable_name(name)
            if any(other.name == name for other in found):
                name += f"_{len(found) + 1}"
            found.append(LiteralSecret(name, label, value, where, key, span.start))
    return found


def secret_places(
    server: ServerDefinition,
) -> Iterator[tuple[_Field, str | int, str, str, list[secret_spans.Span]]]:
    for name, value in server.env.items():
        yield "env", name, f"variable {name}", value or "", secret_spans.in_setting(name, value or "")
    for name, value in server.headers.items():
        yield "headers", name, f"header {name}", value, secret_spans.in_setting(name, value)
    for index, spans in enumerate(secret_spans.in_args(server.args)):
        yield "args", index, f"argument {index + 1}", server.args[index], spans
    yield "url", "", "the URL", server.url, secret_spans.in_text(server.url)
