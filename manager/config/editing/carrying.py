"""Fits a draft to a client, and says what cannot carry over."""

import re
from collections.abc import Sequence
from dataclasses import replace

from manager.base.errors import DeckError
from manager.config.editing.dialects import DIALECTS, Dialect
from manager.config.editing.draft import OWN_KEYS, Draft
from manager.config.editing.entry_writer import named_variable
from manager.config.variables import client_title, references_in, translate, words_before


def title(dialect: Dialect) -> str:
    return client_title(dialect.client)


def texts(draft: Draft) -> list[str]:
    env = filter(None, draft.env.values())
    return [draft.command, *draft.args, *env, draft.cwd, draft.env_file, draft.url, *draft.headers.values()]


def fitted(draft: Draft, dialect: Dialect, old: Draft) -> tuple[Draft, list[str]]:
    """What `old` already has is in the file, and is left alone."""
    draft = _checked(draft)
    notes: list[str] = []
    if draft.transport not in dialect.types and not (old.name and draft.transport == old.transport):
        raise DeckError(
            f"{title(dialect)} cannot use an {draft.transport.upper()} server from its config file."
        )
    if dialect.client and draft.client != dialect.client:
        draft = _translated(draft, dialect, set(texts(old)), notes)
        if not old.name or draft.client:
            draft = replace(draft, extra=carried_extra(draft, dialect, notes))
    if draft.cwd and draft.cwd != old.cwd and not dialect.has_cwd:
        notes.append(f"{title(dialect)} has no setting for the working folder, so it was left out.")
        draft = replace(draft, cwd="")
    if draft.env_file and draft.env_file != old.env_file and not dialect.has_env_file:
        notes.append(f"{title(dialect)} cannot read an environment file, so it was left out.")
        draft = replace(draft, env_file="")
    unset = [name for name, value in draft.env.items() if value is None and old.env.get(name, "") is not None]
    if unset and not dialect.can_unset:
        notes.append(f"{title(dialect)} cannot remove a variable, so {', '.join(unset)} was left out.")
        draft = replace(draft, env={name: value for name, value in draft.env.items() if name not in unset})
    if dialect.names_variables:
        notes += _unnamed_variables(draft, dialect)
    return draft, notes


def _checked(draft: Draft) -> Draft:
    if not draft.name.strip():
        raise DeckError("The server needs a name.")
    extra = {key: value for key, value in draft.extra.items() if key not in OWN_KEYS}
    if draft.transport == "stdio":
        if not draft.command.strip():
            raise DeckError("The server needs a command.")
        return replace(draft, args=tuple(draft.args), url="", headers={}, extra=extra)
    if not draft.url.strip():
        raise DeckError("The server needs a URL.")
    return replace(draft, command="", args=(), env={}, cwd="", env_file="", extra=extra)


def _translated(draft: Draft, dialect: Dialect, settled: set[str], notes: list[str]) -> Draft:
    def carried(text: str, before: Sequence[str] = ()) -> str:
        if text in settled:
            return text
        text, said = translate(text, draft.client, dialect.client, own if before else (), before)
        notes.extend(said)
        return text

    # One that is only passed on, as by "KEY": "${KEY}", means the same as the client's variable.
    own = {
        name
        for name, value in draft.env.items()
        if value is not None and [each.name for each in references_in(value, draft.client)] != [name]
    }
    words = (draft.command, *draft.args)
    return replace(
        draft,
        command=carried(draft.command),
        args=tuple(carried(text, words_before(words, index)) for index, text in enumerate(draft.args)),
        env={name: value and carried(value) for name, value in draft.env.items()},
        cwd=carried(draft.cwd),
        env_file=carried(draft.env_file),
        url=carried(draft.url),
        headers={name: carried(value) for name, value in draft.headers.items()},
    )


def carried_extra(draft: Draft, dialect: Dialect, notes: list[str]) -> dict[str, object]:
    origin = DIALECTS[draft.client]
    if dialect.client in ("deck", draft.client):
        return dict(draft.extra)  # we ignore what we do not know, and it may be copied on from there
    related = not draft.client or (origin.family and origin.family == dialect.family)
    kept: dict[str, object] = {}
    for key, value in draft.extra.items():
        if related and key in (*dialect.keys, *(dialect.timeout or ())[:1]):
            kept[key] = value
        elif origin.timeout and dialect.timeout and key == origin.timeout[0] and _is_number(value):
            kept[dialect.timeout[0]] = max(
                round(float(str(value)) * dialect.timeout[1] / origin.timeout[1]), 1
            )
        elif value != origin.required.get(key, ()):
            notes.append(f'"{key}" does not carry over to {title(dialect)}, so it was left out.')
    return kept


def _is_number(value: object) -> bool:
    return bool(re.fullmatch(r"\d{1,15}(\.\d+)?", str(value)))


def _unnamed_variables(draft: Draft, dialect: Dialect) -> list[str]:
    inexpressible = replace(
        draft,
        env={name: value for name, value in draft.env.items() if value != f"${{env:{name}}}"},
        headers={name: value for name, value in draft.headers.items() if not named_variable(name, value)},
    )
    return [
        f"{title(dialect)} will not fill in {reference}: it only passes a variable on under its own name, "
        "or as a whole header."
        for text in texts(inexpressible)
        for reference in re.findall(r"\$\{env:\w+\}", text)
    ]
