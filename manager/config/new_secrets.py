"""Keeps literal secrets out of an entry that is about to be written."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from manager.base import keychain
from manager.base.errors import DeckError
from manager.base.masking import mask_args, mask_named
from manager.base.secret_names import is_common_value
from manager.config import answers
from manager.config.editing.carrying import carried_extra
from manager.config.editing.dialects import DIALECTS
from manager.config.editing.draft import Draft
from manager.config.editing.secrets import SIGN_IN_BLOCKS, LiteralSecret, literal_secrets, sign_in_secrets
from manager.config.launch_checks import place_of, placeholders
from manager.config.model import InputDefinition, ServerDefinition, Source
from manager.config.reader import read_file
from manager.config.variables import (
    Reference,
    client_title,
    references,
    references_in,
    secret_reference,
    templates,
)


class Protected(NamedTuple):
    draft: Draft
    store: Callable[[], None] = lambda: None  # to call once the entry is written; blocks on the keychain
    notes: Sequence[str] = ()


def credentials(server: ServerDefinition) -> list[LiteralSecret]:
    """Not a placeholder, and not a switch or path that merely has a secret's name."""
    return [
        secret
        for secret in (*literal_secrets(server), *sign_in_secrets(server))
        if (not is_common_value(secret.value) or re.search("(?i)pass|pwd", secret.name))
        and not any(placeholders((secret.where,), secret.value))
    ]


def secret_defaults(server: ServerDefinition) -> Iterator[Reference]:
    """Variables with a secret for their default, as in `${API_KEY:-abc123}`."""
    for each in references(server):
        if not each.default or is_common_value(each.default):
            continue
        text, key = templates(server)[each.field].text, each.field.partition(".")[2]
        place = place_of(each.field)
        if isinstance(index := place[-1], int):
            masked = mask_args(server.args[max(index - 1, 0) : index + 1])[-1]
        else:
            masked = mask_named(key, text)
        if text.startswith(each.text, each.start) and each.text not in masked:
            yield each


def protect(draft: Draft, source: Source, in_file: Collection[str] = ()) -> Protected:
    """Puts a reference in the place of each secret that can be kept. `store` then keeps the values.

    The secrets `in_file` may have no other copy, so they leave it only for a keychain.
    """
    definition = draft.as_definition(replace(source, client=draft.client))
    found = credentials(definition)
    has_keychain = bool(found) and keychain.is_persistent()
    title = client_title(source.client)
    used = {each.text for each in references(definition)} | {f"${{input:{each.id}}}" for each in draft.inputs}
    carried = carried_extra(draft, DIALECTS[source.client], [])
    kept: dict[str, str] = {}
    notes = []
    for secret in reversed(found):  # from the end, so that earlier offsets hold
        if secret.value in in_file and not has_keychain:
            notes.append(
                f"The secret in {secret.label} stays in the file: there is no system keychain to keep it."
            )
            continue
        reference = _free_reference(secret, draft, source.client, used)
        if not reference:
            if secret.where not in SIGN_IN_BLOCKS or secret.where in carried:
                why = f"{title} cannot refer to it there"
                notes.append(f"The secret in {secret.label} goes into the file as given, because {why}.")
            continue
        used.add(reference)
        kept[reference] = secret.value
        draft = secret.replaced(draft, reference)
        [variable] = references_in(reference, source.client)
        if has_keychain:
            notes.append(f"The secret in {secret.label} goes to the keychain, and the file gets {reference}.")
        else:
            how = (
                "give it"
                if variable.kind == "input"
                else f"set {variable.name} in the environment, or give it"
            )
            notes.append(
                f"The secret in {secret.label} is not saved, as there is no system keychain: the file gets "
                f"{reference}. Keep your copy, and {how} when MCP Deck asks."
            )
        if variable.kind == "input":
            declared = InputDefinition(variable.name, description=secret.name, password=True)
            draft = replace(draft, inputs=(*draft.inputs, declared))
            notes[-1] += f" {title} will ask for it once."
        elif variable.kind == "env":
            notes[-1] += f" For {title} itself, set {variable.name} in its environment."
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


def _free_reference(secret: LiteralSecret, draft: Draft, client: str, used: set[str]) -> str | None:
    if secret.where in SIGN_IN_BLOCKS and client not in ("", "deck"):
        return None
    if client == "codex":  # it only passes on a variable under its own name, or as a whole header
        if secret.where == "env" and draft.env[str(secret.key)] == secret.value:
            return f"${{env:{secret.key}}}"
        header = draft.headers[str(secret.key)] if secret.where == "headers" else ""
        if header != (f"Bearer {secret.value}" if secret.start else secret.value):
            return None
    names = secret.variable_names(draft.name)
    return next(each for each in (secret_reference(client, name) for name in names) if each not in used)
