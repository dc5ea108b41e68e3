"""JSON with comments and trailing commas, read with the place of every member.

All of the text is checked, but only what a shape asks for is built. No single match looks at more
than a slice of the text, so other threads keep running while a large file is read.
"""

import json
import re
from functools import cache

from manager.base.limits import MAX_NESTING
from manager.config.document import ANY, TOO_DEEP, Items, Number, Shape, Span, Table, TextError, last_written

_SLICE = 65_536
_BULK_FROM = 100_000  # below this size, compiling the bulk pattern costs more than it saves
_BULK_DEPTH = 4

_STRING_BODY = r'[^"\\\x00-\x1f]*+(?>(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*+)*)'
_LITERAL = r"(?>true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)"
# Text copied from a web page brings no-break spaces. VS Code takes them as spaces too.
_BLANKS = " \t\r\n\v\f\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
_GAP_STARTS = frozenset(_BLANKS + "/")

_string_body = re.compile(_STRING_BODY).match
_literal = re.compile(rf"{_LITERAL}(?![\w.])").match
_blanks = re.compile(f"[{_BLANKS}]*").match
_plain_key = re.compile(r'"([^"\\\x00-\x1f]{0,1000}+)" ?: ?').match
_plain_string = re.compile(r'"([^"\\\x00-\x1f]{0,1000}+)"').match
_CONSTANTS = {"true": True, "false": False, "null": None}
_CLOSERS = {"}": "brace", "]": "bracket"}
_CURLY_QUOTES = "“”„‟‘’"
_CURLY = 'curly quotes: use straight double quotes (")'
_BACKSLASH = "unescaped backslash: write each \\ in a string as \\\\, or use /"


def parse(text: str, start: int = 0, end: int | None = None, shape: Shape = True) -> object:
    """Reads `text[start:end]`; None if it is empty. Members with no braces around them are an object."""
    return _Parser(text, start, len(text) if end is None else end).document(shape)


def skip_gap(text: str, start: int, end: int) -> int:
    """The offset of the next character that is neither blank nor part of a comment."""
    return _Parser(text, start, end).skip_gap()


@cache
def _bulk_pattern() -> re.Pattern[str]:
    """A run of shallow, valid items, each with its comma: an object's if the group `named` is set."""
    gap = r"[ \t\r\n]*+(?>(?://[^\n]*+\n[ \t\r\n]*+)*)"
    string = f'"{_STRING_BODY}"'
    key = f"{string}{gap}:{gap}"
    value = scalar = f"{string}|{_LITERAL}"
    for _ in range(_BULK_DEPTH):
        members = rf"\{{{gap}(?>(?:{key}(?>{value}){gap}(?:,{gap}|(?=\}})))*)\}}"
        items = rf"\[{gap}(?>(?:(?>{value}){gap}(?:,{gap}|(?=\])))*)\]"
        value = f"{scalar}|{members}|{items}"
    # One pattern for both kinds, as compiling it takes as long as matching 5 MB.
    return re.compile(f"(?>(?={gap}(?P<named>{key}))?)(?:{gap}(?(named){key})(?>{value}){gap},)*")


class _Parser:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._start = self._at = start
        self._end = end
        self._large = end - start > _BULK_FROM

    def skip_gap(self) -> int:
        self._next()
        return self._at

    def document(self, shape: Shape) -> object:
        first = self._next()
        if not first:
            return None
        if first == '"':
            return self._container("", shape, 1)
        value = self._value(shape, 0)
        if extra := self._next():
            if extra in _CLOSERS:
                raise TextError(self._at, f'extra closing {_CLOSERS[extra]} "{extra}"')
            raise TextError(self._at, "text after the end of the config; look for a brace closed too early")
        return value

    def _next(self) -> str:
        """Moves past blanks and comments to the next character; empty at the end."""
        text, end = self._text, self._end
        while (at := self._at) < end:
            char = text[at]
            if char not in _GAP_STARTS:
                return char
            if char != "/":
                blanks = _blanks(text, at, min(at + _SLICE, end))
                assert blanks
                self._at = blanks.end()
            elif text.startswith("//", at, end):
                self._at = text.find("\n", at, end) + 1 or end
            elif text.startswith("/*", at, end):
                close = text.find("*/", at + 2, end)
                if close < 0:
                    raise self._ends_early("unclosed comment: a /* has no */")
                self._at = close + 2
            else:
                return char
        return ""

    def _value(self, shape: Shape, depth: int) -> object:
        char = self._next()
        if char == '"':
            return self._string(keep=shape is not False)
        if char in ("{", "["):
            if depth >= MAX_NESTING:
                raise TextError(self._at, TOO_DEEP)
            self._at += 1
            return self._container("}" if char == "{" else "]", shape, depth + 1)
        if literal := _literal(self._text, self._at, self._end):
            self._at = literal.end()
            return _CONSTANTS.get(literal[0], Number(literal[0]))
        raise self._unexpected("a value")

    def _container(self, closer: str, shape: Shape, depth: int) -> object:
        """Reads up to and past `closer`, which is empty for members without braces."""
        table, items = Table(), Items()
        if closer == "]" and shape is not True:
            shape = False
        skims = self._large and shape is False and depth + _BULK_DEPTH <= MAX_NESTING
        bulk = _bulk_pattern().match if skims else None
        while True:
            run = bulk and bulk(self._text, self._at, min(self._at + _SLICE, self._end))
            if run and bool(run["named"]) == (closer == "}"):
                self._at = run.end()
            char = self._next()
            if char == closer:
                break
            if char != '"':
                self._refuse_wrong_end(char, closer)
            if closer != "]":
                self._member(table, shape, depth)
            elif shape:
                start = self._at
                items.append(self._value(shape, depth))
                items.spans.append(Span(start, start, self._at))
            else:
                self._value(shape, depth)
            char = self._next()
            if char == closer:
                break
            if char != ",":
                self._refuse_wrong_end(char, closer)
                raise self._no_comma(char, closer)
            self._at += 1
        self._at += len(closer)
        return items if closer == "]" else table

    def _member(self, table: Table, shape: Shape, depth: int) -> None:
        start = self._at
        key = self._key()
        inner = shape if isinstance(shape, bool) else shape.get(key, shape.get(ANY, False))
        self._next()
        value_start = self._at
        value = self._value(inner, depth)
        if shape is not False:
            span = Span(start, value_start, self._at)
            table.members.append((key, span))
            if inner is not False:
                table.put(key, value, span)

    def _key(self) -> str:
        if plain := _plain_key(self._text, self._at, self._end):
            self._at = plain.end()
            return plain[1]
        if self._text[self._at] != '"':
            raise self._unexpected("a name in double quotes")
        key = self._string(keep=True)
        if self._next() != ":":
            if any(quote in key for quote in _CURLY_QUOTES):
                raise TextError(self._at, _CURLY)
            raise self._unexpected("a colon after the name")
        self._at += 1
        return key

    def _string(self, keep: bool) -> str:
        text, start = self._text, self._at
        if plain := _plain_string(text, start, self._end):
            self._at = plain.end()
            return plain[1]
        at = start + 1
        while True:
            body = _string_body(text, at, min(at + _SLICE, self._end))
            assert body
            stop = body.end()
            if text.startswith('"', stop, self._end):
                self._at = stop + 1
                return str(json.loads(text[start : self._at])) if keep else ""
            if stop == at:
                raise self._bad_string(start, at)
            at = stop

    def _bad_string(self, start: int, at: int) -> TextError:
        char = self._text[at] if at < self._end else "\n"
        body = self._text[start:at]
        if char == "\\":
            return TextError(at, _BACKSLASH)
        if char not in "\r\n":
            return TextError(at, f"control character in a string: write it as {json.dumps(char)[1:-1]}")
        if any(quote in body for quote in _CURLY_QUOTES):
            return TextError(at, _CURLY)
        if body.rstrip(" ,]}").endswith('\\"'):
            return TextError(at, f"unclosed string, from an {_BACKSLASH}")
        return TextError(start, "unclosed string: the closing quote is missing")

    def _refuse_wrong_end(self, char: str, closer: str) -> None:
        if char and char not in _CLOSERS:
            return
        if not closer:
            raise TextError(self._at, f'extra closing {_CLOSERS[char]} "{char}"')
        cause = f'unclosed {_CLOSERS[closer]}: a "{closer}" is missing'
        raise TextError(self._at, f'{cause} before "{char}"') if char else self._ends_early(cause)

    def _no_comma(self, char: str, closer: str) -> TextError:
        if char == ":" and closer == "]":
            return TextError(self._at, 'unclosed bracket: a "]" is missing before this name')
        if self._text[self._at - 1] == '"' and char not in '"{[':
            # The quote that seemed to end a string really opened the next one.
            before = self._text[max(self._at - 200, self._start) : self._at].rpartition("\n")[2]
            if re.search(r'\\"[,\s]*"$', before):
                return TextError(self._at, _BACKSLASH)
            if re.search(f'[{_CURLY_QUOTES}][,:\\s]*"$', before):
                return TextError(self._at, _CURLY)
            if re.search(r'[,:]\s*"$', before):
                return TextError(self._at, "unclosed string: a closing quote is missing")
        if char in '"{[-' or char.isalnum():
            return TextError(self._at, "missing comma before this item")
        return self._unexpected("a comma")

    def _unexpected(self, wanted: str) -> TextError:
        """Never quotes more than one character: the rest could be a secret."""
        char = self._next()
        if not char:
            return self._ends_early(f"unclosed brace: the text ends where {wanted} should be")
        if char in _CURLY_QUOTES:
            cause = _CURLY
        elif char == "'":
            cause = 'single quotes: use double quotes (")'
        elif char == "#":
            cause = "# does not start a comment in JSON: use //"
        elif char == ",":
            cause = f"extra comma where {wanted} should be"
        elif self._text.startswith(("...", "…"), self._at):
            cause = 'a placeholder "..." was left in'
        elif self._text.startswith(("True", "False", "None"), self._at):
            cause = "write true, false and null in lower case"
        elif char.isalnum() and "colon" not in wanted:
            cause = f"text without double quotes where {wanted} should be"
        else:
            cause = f"expected {wanted}, found {char!r}"
        return TextError(self._at, cause)

    def _ends_early(self, cause: str) -> TextError:
        return TextError(last_written(self._text, self._start, self._end), cause)
