"""What could stand at the cursor."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from manager.traffic.filter.fields import FIELDS, FLAGS
from manager.traffic.filter.tokens import Token, tokens
from manager.traffic.filter.writing import term

MOST_SUGGESTIONS = 200

Values = Callable[[str], Iterable[str]]


class Suggestion(NamedTuple):
    text: str
    meaning: str = ""


class Completion(NamedTuple):
    """Each suggestion replaces the text from `start` to `end`."""

    start: int
    end: int
    suggestions: list[Suggestion]


def complete(text: str, cursor: int, values: Values) -> Completion:
    """Between terms, every field is suggested."""
    here = (token for token in tokens(text) if token.start < cursor <= token.end)
    token = next(here, None)
    if token is None or token.kind in ("(", "-"):
        token = Token("word", cursor, cursor)
    found = []
    if token.name:
        found = _values(token, values)
    elif token.kind == "word":
        found = _names(token.value.lower())
    typed = text[token.start : token.end]
    return Completion(token.start, token.end, [] if [each.text for each in found] == [typed] else found)


def _names(typed: str) -> list[Suggestion]:
    fields = [Suggestion(f"{name}:", spec.meaning) for name, spec in FIELDS.items() if name.startswith(typed)]
    flags = [Suggestion(f"is:{flag}", meaning) for flag, meaning in FLAGS.items() if flag.startswith(typed)]
    return fields + flags if typed else fields


def _values(token: Token, values: Values) -> list[Suggestion]:
    name, typed, spec = token.name, token.value.lower(), FIELDS[token.name]
    if spec.units:
        return [Suggestion(each) for each in spec.examples if each.startswith(f"{name}:{typed}")]
    known = values(name) if spec.is_stored else spec.choices
    fitting = [value for value in known if typed in value.lower() and value.isprintable()]
    fitting.sort(key=lambda value: not value.lower().startswith(typed))
    meanings = FLAGS if name == "is" else {}
    return [Suggestion(term(name, value), meanings.get(value, "")) for value in fitting[:MOST_SUGGESTIONS]]
