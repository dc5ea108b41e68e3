"""Secrets that are written out in an entry."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, cast

from manager.base import secret_spans
from manager.base.masking import literal_secret
from manager.config.editing.draft import Draft
from manager.config.editing.values import value_at
from manager.config.model import ServerDefinition, once_per_entry

_Field = Literal["env", "headers", "command", "args", "url", "oauth", "auth"]
SIGN_IN_BLOCKS: tuple[_Field, ...] = ("oauth", "auth")
SecretPlace = tuple[_Field, str | int, str, list[secret_spans.Span]]  # where, key, text and spans


@dataclass(frozen=True)
class LiteralSecret:
    name: str  # for the variable that would hold it
    value: str = field(repr=False)
    where: _Field
    key: str | int
    start: int

    @property
    def entry_field(self) -> str:
        return field_name(self.where, self.key)

    @property
    def label(self) -> str:
        return field_label(self.entry_field)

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
        if self.where == "command":
            return replace(draft, command=put(draft.command))
        if self.where == "args":
            return replace(
                draft, args=tuple(put(a) if i == self.key else a for i, a in enumerate(draft.args))
            )
        key = str(self.key)
        if self.where == "env":
            return replace(draft, env={**draft.env, key: put(draft.env[key])})
        if self.where in SIGN_IN_BLOCKS:
            block = cast(Mapping[str, str], draft.extra[self.where])
            return replace(draft, extra={**draft.extra, self.where: {**block, key: put(block[key])}})
        return replace(draft, headers={**draft.headers, key: put(draft.headers[key])})


def field_name(where: str, key: str | int) -> str:
    """As `variables.templates` names it."""
    if where == "args":
        return f"args[{key}]"
    return f"{where}.{key}" if where in ("env", "headers", *SIGN_IN_BLOCKS) else where


def field_label(name: str) -> str:
    """For the person."""
    kind, dot, key = name.partition(".")
    if kind in SIGN_IN_BLOCKS:
        return f'the "{key}" of "{kind}"'
    if dot:
        return f"{'variable' if kind == 'env' else 'header'} {key}"
    if name.startswith("args["):
        return f"argument {int(name[5:-1]) + 1}"
    return "the URL" if name == "url" else f"the {name}"


def variable_name(text: str) -> str:
    return re.sub(r"^(?=\d)|\W+", "_", text, flags=re.ASCII)


def literal_secrets(definition: ServerDefinition) -> list[LiteralSecret]:
    return _literals(definition, secret_places(definition))


def sign_in_secrets(definition: ServerDefinition) -> list[LiteralSecret]:
    """Such as the secret of an OAuth client."""
    places: list[SecretPlace] = [
        (where, key, text, secret_spans.in_setting("jwt" if key == "assertion" else key, text))
        for where in SIGN_IN_BLOCKS
        if isinstance(block := value_at(definition.entry, (where,)), Mapping)
        for key, text in block.items()
        if isinstance(text, str)
    ]
    return _literals(definition, places)


def _literals(definition: ServerDefinition, places: Sequence[SecretPlace]) -> list[LiteralSecret]:
    found: list[LiteralSecret] = []
    for where, key, text, spans in places:
        for span in spans:
            value = text[span.start : span.end]
            if not value or literal_secret("password", value) != value:
                continue  # a reference, or text around one
            name = str(key) if where == "env" and value == text else f"{definition.name}_{span.name}".upper()
            name = variable_name(name)
            if any(other.name == name for other in found):
                name += f"_{len(found) + 1}"
            found.append(LiteralSecret(name, value, where, key, span.start))
    return found


@once_per_entry
def secret_places(server: ServerDefinition) -> Sequence[SecretPlace]:
    """The texts that have a place for a secret, which may hold a reference instead."""
    places: list[SecretPlace] = []
    for name, value in server.env.items():
        places.append(("env", name, value or "", secret_spans.in_setting(name, value or "")))
    for name, value in server.headers.items():
        places.append(("headers", name, value, secret_spans.in_setting(name, value)))
    places.append(("command", "", server.command, secret_spans.in_text(server.command)))
    for index, spans in enumerate(secret_spans.in_args(server.args)):
        places.append(("args", index, server.args[index], spans))
    places.append(("url", "", server.url, secret_spans.in_text(server.url)))
    return [place for place in places if place[-1]]
