"""Cutting a filter into parentheses, operators and terms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from manager.traffic.filter.fields import FIELDS

_OPERATORS = {"or": "or", "|": "or", "||": "or", "and": "and", "&&": "and"}
_NAME = re.compile(r"([A-Za-z]+)(?::|(?=[<>]|\s+[<>]=?\s*\d))")
_NEGATION = re.compile(r"-(?=[^\s\d)>-])")  # -32602, --flag and -> are words
_PHRASE = re.compile(r'"((?:[^"\\]|\\.)*+)"|[“„]([^“”]*+)[“”]|\'([^\']*+)\'(?![^\s)])', re.DOTALL)
_OPENING_QUOTES = ('"', "“", "„")
_SPACED_AMOUNT = re.compile(r"\s*(?:[<>]=?|=)\s*(?=[\d.])")
_UNIT = re.compile(r"\s+([A-Za-z]+)(?![^\s)])")
_SPACE = re.compile(r"\s*")


class Token(NamedTuple):
    kind: str  # (, ), -, or, and, word, phrase, field or unclosed
    start: int
    end: int
    value: str = ""
    name: str = ""  # a field's
    value_start: int = 0


def tokens(text: str) -> Iterator[Token]:
    """Never fails, so that the completion can use it on half a filter."""
    at = 0
    while (at := _past_space(text, at)) < len(text):
        token = _token(text, at)
        yield token
        at = token.end


def _token(text: str, at: int) -> Token:
    if text[at] in "()" or _NEGATION.match(text, at):
        return Token(text[at], at, at + 1)
    named = _NAME.match(text, at)
    if named and (spec := FIELDS.get(name := named[1].lower())) and (spec.units or named[0].endswith(":")):
        value = _amount(text, named.end(), name) if spec.units else _value(text, named.end())
        kind = "unclosed" if value.kind == "unclosed" else "field"
        return Token(kind, at, value.end, value.value, name, value.start)
    token = _value(text, at)
    if token.kind == "word" and token.value == "NOT":
        return token._replace(kind="-")
    if token.kind == "word" and token.value.lower() in _OPERATORS:
        return token._replace(kind=_OPERATORS[token.value.lower()])
    return token


def _amount(text: str, at: int, name: str) -> Token:
    """Takes in the spaces of `size: > 1 mb`."""
    spaced = _SPACED_AMOUNT.match(text, at)
    end = _word_end(text, spaced.end() if spaced else at)
    unit = _UNIT.match(text, end)
    if unit and text[end - 1].isdigit() and unit[1].lower() in FIELDS[name].units:
        end = unit.end()
    return Token("word", at, end, text[at:end].strip(), value_start=at)


def _value(text: str, at: int) -> Token:
    phrase = _PHRASE.match(text, at)
    if phrase and _word_end(text, phrase.end()) == phrase.end():
        value = phrase[phrase.lastindex or 0]
        if phrase.lastindex == 1:
            value = re.sub(r'\\(["\\])', r"\1", value)
        return Token("phrase", at, phrase.end(), value, value_start=at)
    if not phrase and text.startswith(_OPENING_QUOTES, at):
        return Token("unclosed", at, len(text), text[at + 1 :], value_start=at)
    end = _word_end(text, at)
    return Token("word", at, end, text[at:end], value_start=at)


def _word_end(text: str, at: int) -> int:
    """A word keeps its own quotes and parentheses, as in "name":"a b" and main()."""
    depth = 0
    while at < len(text) and not text[at].isspace() and (depth or text[at] != ")"):
        depth += {"(": 1, ")": -1}.get(text[at], 0)
        phrase = _PHRASE.match(text, at) if text[at] == '"' else None
        at = phrase.end() if phrase else at + 1
    return at


def _past_space(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]
