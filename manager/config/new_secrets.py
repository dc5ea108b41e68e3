"""Keeps literal secrets out of an entry that is about to be written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from manager.base import keychain, masking, secret_spans
from manager.base.errors import DeckError
from manager.base.secret_names import is_common_value
from manager.config import answers
from manager.config.editing.draft import Draft
from manager.config.launch_checks import Place, placeholders
from manager.config.model import InputDefinition, ServerDefinition, Source
from manager.config.reader import read_file
from manager.config.variables import client_title, references, references_in, secret_reference


@dataclass(frozen=True)
class Literal:
    place: Place
    name: str
    text: str = field(repr=False)  # the whole value, of which start:end is the secret
    start: int
    end: int


class Protected(NamedTuple):
    draft: Draft
    store: Callable[[], None]  # to call once the entry is written; blocks on the keychain
    notes: list[str]


def literals(server: ServerDefinition) -> Iterator[Literal]:
    """Not a placeholder, and not a switch or path that merely has a secret's name."""
    in_args = secret_spans.in_args(server.args)
    texts: list[tuple[Place, str, list[secret_spans.Span]]] = [
        (("url",), server.url, secret_spans.in_text(server.url)),
        *(
            (("args", at), text, spans)
            for at, (text, spans) in enumerate(zip(server.args, in_args, strict=True))
        ),
    ]
    for key, settings in (("env", server.env), ("headers", server.headers)):
        texts += [
            ((key, name), text, secret_spans.in_setting(name, text))
            for name, text in settings.items()
            if text
        ]
    for place, text, spans in texts:
        for span in spans:
            for start, end in masking._literals(text, [span]):
                value = text[start:end]
                is_harmless = is_common_value(value) and not re.search("(?i)pass|pwd", span.name)
                if not is_harmless and not any(placeholders(place, value)):
                    name = str(place[1]) if place[0] == "env" else span.name
                    yield Literal(place, name, text, start, end)


def protect(draft: Draft, source: Source) -> Protected:
    """Puts a reference in the place of each secret that can be kept. Stores nothing until `store` is called."""
    definition = draft.as_definition(replace(source, client=draft.client))
    found = list(literals(definition))
    has_keychain = bool(found) and keychain.is_persistent()
    used = {each.text for each in references(definition)} | {f"${{input:{each.id}}}" for each in draft.inputs}
    kept: dict[str, str] = {}
    notes = []
    for literal in reversed(found):  # from the end, so that earlier offsets hold
        reference = _free_reference(literal, draft.name, source.client, used)
        if not reference or not has_keychain:
            why = (
                f"{client_title(source.client)} cannot refer to it there"
                if has_keychain
                else "there is no keychain"
            )
            notes.append(f"{literal.name} goes into the file as given, because {why}. Keep the file private.")
            continue
        used.add(reference)
        kept[reference] = literal.text[literal.start : literal.end]
        draft = _referring(draft, literal, reference)
        notes.append(f"{literal.name} goes to the keychain, and the file gets {reference}.")
        [variable] = references_in(reference, source.client)
        if variable.kind == "input":
            declared = InputDefinition(variable.name, description=literal.name, password=True)
            draft = replace(draft, inputs=(*draft.inputs, declared))
            notes[-1] += f" {client_title(source.client)} will ask for it once."
        elif variable.kind == "env":
            notes[-1] += f" For {client_title(source.client)} itself, set {variable.name} in its environment."

    return Protected(draft, lambda: _store(source, draft.name, kept), notes[::-1])


def _store(source: Source, name: str, kept: dict[str, str]) -> None:
    if not kept:
        return
    # A secret is granted to the entry as it is read back: its place in the file, and its fingerprint.
    written = [server for server in read_file(source).servers if server.name == name]
    if not written:
        raise DeckError(f'The secrets of "{name}" were not stored, because {source.path} does not hold it.')
    server = next((each for each in written if each.source.id == source.id), written[0])
    for reference, value in kept.items():
        answers.store_secret(server, reference, value)


def _free_reference(literal: Literal, server: str, client: str, used: set[str]) -> str | None:
    is_whole = literal.text[: literal.start] in ("", "Bearer ") and literal.end == len(literal.text)
    if client == "codex":  # it only passes on a variable under its own name, or as a whole header
        if not is_whole or literal.place[0] not in ("env", "headers"):
            return None
        if literal.place[0] == "env":
            return f"${{env:{literal.name}}}"
    if literal.text[: literal.start].endswith(":-"):  # a variable's default
        return None
    # With the server's name, so that a TOKEN in the person's environment does not take its place.
    name = literal.name if literal.name.lower().startswith(server.lower()) else f"{server}_{literal.name}"
    names = (name, *(f"{name}_{number}" for number in range(2, len(used) + 2)))
    return next(each for each in (secret_reference(client, name) for name in names) if each not in used)


def _referring(draft: Draft, literal: Literal, reference: str) -> Draft:
    def edited(text: str | None) -> str:
        return f"{(text or '')[: literal.start]}{reference}{(text or '')[literal.end :]}"

    match literal.place:
        case ("args", int(at)):
            return replace(draft, args=(*draft.args[:at], edited(draft.args[at]), *draft.args[at + 1 :]))
        case ("env", str(name)):
            return replace(draft, env={**draft.env, name: edited(draft.env[name])})
        case ("headers", str(name)):
            return replace(draft, headers={**draft.headers, name: edited(draft.headers[name])})
    return replace(draft, url=edited(draft.url))
