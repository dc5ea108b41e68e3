"""filter = all ("or" all)*;  all = one+;  one = "-" one | "(" filter ")" | term."""

import re

from manager.traffic.filter.fields import FIELDS
from manager.traffic.filter.nodes import And, Node, Not, Or, Text
from manager.traffic.filter.terms import FilterError, field_term, intended_field
from manager.traffic.filter.tokens import Token, tokens

# These keep the SQL within what SQLite takes.
MAX_CHARACTERS = 4000
MAX_TERMS = 100
MAX_DEPTH = 10

_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_LIKE_A_FIELD = re.compile(r"([A-Za-z]+):(?![/:])(?=.)")


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        sentence = f"A filter can have up to {MAX_CHARACTERS:,} characters."
        raise FilterError(sentence, MAX_CHARACTERS, len(text) - MAX_CHARACTERS)
    if unreadable := _UNREADABLE.search(text):
        raise FilterError("This character cannot be searched for.", unreadable.start(), 1)
    return _Parser(text).whole()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*tokens(text), Token("end", len(text), len(text))]
        self._at = 0
        self._terms = 0

    def whole(self) -> Node:
        if self._next.kind == "end":
            return And(())
        node = self._either(0)
        if self._next.kind == ")":
            raise _stray(self._next)
        return node

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _take(self, kind: str) -> bool:
        is_there = self._next.kind == kind
        self._at += is_there
        return is_there

    def _either(self, depth: int) -> Node:
        terms = [self._all(depth)]
        while self._take("or"):
            terms.append(self._all(depth))
        return Or(tuple(terms)) if terms[1:] else terms[0]

    def _all(self, depth: int) -> Node:
        terms = [self._one(depth)]
        while self._take("and") or self._next.kind not in ("or", ")", "end"):
            terms.append(self._one(depth))
        return And(tuple(terms)) if terms[1:] else terms[0]

    def _one(self, depth: int) -> Node:
        token = self._next
        if token.kind in ("or", "and", ")", "end"):
            raise self._missing_term()
        if depth > MAX_DEPTH:
            raise _error(f"A filter can be nested up to {MAX_DEPTH} levels deep.", token)
        self._at += 1
        if token.kind == "-":
            return Not(self._one(depth + 1))
        if token.kind == "(":
            node = self._either(depth + 1)
            if not self._take(")"):
                raise _error("This ( is never closed. Add a ), or put it in quotes to search for it.", token)
            return node
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise _error(f"A filter can have up to {MAX_TERMS} terms.", token)
        return self._term(token)

    def _missing_term(self) -> FilterError:
        token = self._next
        if token.kind in ("or", "and"):
            return self._lone_operator(token, "before")
        if not self._at:
            return _stray(token)
        before = self._tokens[self._at - 1]
        if before.kind == "(":
            return _error("This ( needs a term after it. To search for it, put it in quotes.", before)
        return self._lone_operator(before, "after")

    def _lone_operator(self, token: Token, side: str) -> FilterError:
        word = self._text[token.start : token.end]
        return _error(f'{word} needs a term {side} it. To search for it, write "{word}".', token)

    def _term(self, token: Token) -> Node:
        if token.kind == "unclosed":
            raise FilterError('This quote is never closed. Add a ".', *_value_place(token))
        if token.kind == "field":
            if token.value_start == token.end:
                example = FIELDS[token.name].examples[0]
                sentence = f"{token.name}: needs a value right after it, as in {example}."
                raise _error(f'{sentence} To search for the word, write "{token.name}:".', token)
            return field_term(token.name, token.value, *_value_place(token))
        if not token.value:
            raise _error("There is nothing between these quotes.", token)
        named = _LIKE_A_FIELD.match(token.value) if token.kind == "word" else None
        if named and (meant := intended_field(named[1].lower())):
            sentence = f"There is no field {named[1]}. Write {meant}:, or put the text in quotes."
            raise FilterError(sentence, token.start, len(named[1]))
        return Text(token.value)


def _value_place(token: Token) -> tuple[int, int]:
    return token.value_start, token.end - token.value_start


def _stray(token: Token) -> FilterError:
    return _error("This ) closes nothing. To search for it, put it in quotes.", token)


def _error(sentence: str, token: Token) -> FilterError:
    return FilterError(sentence, token.start, token.end - token.start)
