"""TOML, with the place where each key first appears."""

import re
import tomllib

from manager.base.limits import MAX_NESTING
from manager.config.document import TOO_DEEP, Number, Span, Table, TextError, invalid, last_written

_PART = r"""[\w-]++|"[^"\n]*+"|'[^'\n]*+'"""
_KEY_LINE = re.compile(rf"^[ \t]*+(\[*+)[ \t]*+((?:{_PART})(?:[ \t]*\.[ \t]*(?:{_PART}))*)[ \t]*[\]=]", re.M)
_PLAIN_WORDS = {
    "Unescaped '\\'": "unescaped backslash: write it as \\\\, or use single quotes",
    "Invalid hex value": "unescaped backslash: write it as \\\\, or use single quotes",
    "Illegal character '\\n'": "unclosed string: the closing quote is missing",
    "Unterminated string": "unclosed string: the closing quote is missing",
    "Unclosed array": "missing comma or unclosed bracket in a list",
    "Unclosed inline table": "missing comma or unclosed brace in a table",
}

_Places = dict[tuple[str, ...], int]


def parse(text: str, start: int, end: int) -> object:
    places = _places(text, start, end)
    try:
        return _convert(tomllib.loads(text[start:end], parse_float=Number), (), places, start)
    except ValueError as error:
        raise _explain(str(error), text, start, end) from None
    except RecursionError:
        raise TextError(start, TOO_DEEP) from None


def _places(text: str, start: int, end: int) -> _Places:
    """tomllib keeps no positions, so look for the lines that open a table or set a key."""
    places: _Places = {}
    table: tuple[str, ...] = ()
    for line in _KEY_LINE.finditer(text, start, end):
        path = tuple(part.strip("\"'") for part in re.findall(_PART, line[2]))
        if line[1]:
            table = path
        else:
            path = table + path
        if len(path) > MAX_NESTING:
            raise TextError(line.start(), TOO_DEEP)
        for length in range(len(path)):
            places.setdefault(path[: length + 1], line.start())
    return places


def _convert(value: object, path: tuple[str, ...], places: _Places, offset: int) -> object:
    if not isinstance(value, dict | list):
        return value if isinstance(value, str | bool) else Number(value)
    if len(path) >= MAX_NESTING:
        raise TextError(offset, TOO_DEEP)
    if isinstance(value, list):
        return [_convert(item, (*path, ""), places, offset) for item in value]
    table = Table()
    for key, item in value.items():
        place = places.get((*path, key), offset)
        table.put(key, _convert(item, (*path, key), places, place), Span.at(place))
    return table


def _explain(message: str, text: str, start: int, end: int) -> TextError:
    at = last_written(text, start, end)
    if place := re.search(r"\(at line (\d+), column (\d+)\)$", message):
        lines = text[start:end].split("\n")[: int(place[1]) - 1]
        at = min(at, start + sum(len(line) + 1 for line in lines) + int(place[2]) - 1)
    if text.startswith(("“", "”", "‘", "’"), at):
        return TextError(at, 'curly quotes: use straight quotes (")')
    for opening, cause in _PLAIN_WORDS.items():
        if message.startswith(opening):
            return TextError(at, cause)
    return invalid("TOML", message.partition(" (at ")[0], text, at)
