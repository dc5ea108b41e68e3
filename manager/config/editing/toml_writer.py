"""Makes TOML text say a new value, a statement at a time.

tomlkit edits only inside values: on whole files it takes the comments above a table for part of the
table before, and would delete them with it.
"""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit

from manager.config.editing.values import Difference, InexactError, Keys, differences, one_line_json

_STRING = r'''"""(?:[^\\]|\\[\s\S])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+\''''
_PART = re.compile(r"""[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+'""")
_OPENING = re.compile(
    rf"(?:\s|#[^\n]*+)*+(\[*+)[ \t]*+((?:{_PART.pattern})(?:[ \t]*\.[ \t]*(?:{_PART.pattern}))*)"
    r"[ \t]*(?:\]++|=[ \t]*)"
)
_TOKEN = re.compile(rf"""{_STRING}|#[^\n]*+|[\[\]{{}}\n]|[^\s"'#\[\]{{}}]++""")
_ENTRY_DEPTH = 2  # mcp_servers.NAME gets a table of its own; what is inside it is written inline


class _Statement(NamedTuple):
    path: Keys
    table: Keys  # the same as `path` for a header
    start: int  # of its line
    parts: list[tuple[int, int]]  # of its dotted key
    value: tuple[int, int] | None  # None for a header
    end: int  # past its last line


def rewrite(text: str, start: int, end: int, old: object, new: Any, newline: str) -> str:
    body = text[start:end]
    unended = bool(body) and not body.endswith("\n")
    body += newline * unended
    added = [Difference("insert", (key,), value) for key, value in new.items()]
    for difference in differences(old, new) if old else added:
        body = _edited(body, difference, newline)
    return text[:start] + (body.removesuffix(newline) if unended else body) + text[end:]


def _edited(text: str, difference: Difference, newline: str) -> str:
    kind, path, value = difference
    statements = list(_statements(text))
    for statement in statements:
        inner = path[len(statement.path) :]
        if statement.value and _within(path, statement.path) and (inner or kind == "replace"):
            start, end = statement.value
            return text[:start] + _edited_value(text[start:end], Difference(kind, inner, value)) + text[end:]
    if not all(isinstance(key, str) for key in path):
        raise InexactError("the value is in a list of tables")
    if kind == "rename":
        for statement in reversed(statements):
            at = len(path) - 1 - (len(statement.path) - len(statement.parts))
            if _within(statement.path, path) and at >= 0:
                start, end = statement.parts[at]
                text = text[:start] + _key(value) + text[end:]
        return text
    if kind == "insert":
        return _inserted(text, statements, path, value, newline)
    own = [statement for statement in statements if _within(statement.path, path)]
    if kind == "replace" and isinstance(value, dict) and [s.path for s in own] == [path]:
        for key, item in value.items():  # an empty table keeps its header
            text = _edited(text, Difference("insert", (*path, key), item), newline)
        return text
    if kind == "replace" and value == {} and len(path) == 1:  # the last server has gone
        return _deleted(text, [statement for statement in own if statement.path != path])
    text = _deleted(text, own)
    return text if kind == "delete" else _edited(text, Difference("insert", path, value), newline)


def _statements(text: str) -> Iterator[_Statement]:
    at = 0
    table: Keys = ()
    while opening := _OPENING.match(text, at):
        parts = list(_PART.finditer(text, *opening.span(2)))
        keys = tuple(next(iter(tomllib.loads(f"{part[0]}=0"))) for part in parts)
        value = None if opening[1] else (opening.end(), _value_end(text, opening.end()))
        table = table if value else keys
        at = text.index("\n", value[1] if value else opening.end()) + 1
        line = text.rfind("\n", 0, opening.start(2)) + 1
        yield _Statement(table + keys if value else keys, table, line, [p.span() for p in parts], value, at)


def _value_end(text: str, end: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, end):
        if token[0][0] in "#\n":
            if not depth:
                break
        else:
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            end = token.end()
    return end


def _deleted(text: str, own: list[_Statement]) -> str:
    cuts: list[tuple[int, int]] = []
    for statement in own:
        if statement.value is None:
            blank = re.search(r"(?<=\n)\r?\n\Z", text[max(statement.start - 3, 0) : statement.start])
            cuts.append((statement.start - (len(blank[0]) if blank else 0), statement.end))
        elif any(other.value is None and other.path == statement.table for other in own):
            cuts[-1] = (cuts[-1][0], statement.end)  # with the comments inside its table
        else:
            cuts.append((statement.start, statement.end))
    for start, end in reversed(cuts):
        text = text[:start] + text[end:]
    return text


def _inserted(text: str, statements: list[_Statement], path: Keys, value: object, newline: str) -> str:
    parent = path[:-1]
    family = [s for s in statements if _within(s.path, parent)]
    siblings = [s for s in family if _within(parent, s.table)]
    if not (isinstance(value, dict) and len(path) <= _ENTRY_DEPTH):
        if siblings:
            last = siblings[-1]
            indent = re.split(r"\S", text[last.start : last.end], maxsplit=1)[0]
            line = f"{indent}{_dotted(path[len(last.table) :])} = {_inline(value)}{newline}"
            return text[: last.end] + line + text[last.end :]
        path, value = parent, {path[-1]: value}
    at = len(text)
    if family and parent:
        following = statements[statements.index(family[-1]) :]
        headers = (index for index, s in enumerate(following) if index and s.value is None)
        at = following[next(headers, len(following)) - 1].end
    return text[:at] + newline * bool(at) + newline.join(_tables(path, value, newline)) + text[at:]


def _tables(path: Keys, table: Any, newline: str) -> Iterator[str]:
    if table and len(path) < _ENTRY_DEPTH and all(isinstance(item, dict) for item in table.values()):
        for key, item in table.items():
            yield from _tables((*path, key), item, newline)
    else:
        lines = [f"[{_dotted(path)}]", *(f"{_key(key)} = {_inline(item)}" for key, item in table.items())]
        yield newline.join(lines) + newline


def _edited_value(written: str, difference: Difference) -> str:
    kind, path, value = difference
    if not path:
        return _inline(value)
    root = tomlkit.value(written)
    if root.as_string() != written:
        raise InexactError("the layout of the value would not survive")
    holder: Any = root
    for key in path[:-1]:
        holder = holder[key]
    if kind == "delete":
        del holder[path[-1]]
    elif kind == "rename":
        holder[value] = holder.pop(path[-1])
    elif kind == "insert" and isinstance(holder, list):
        holder.insert(path[-1], tomlkit.value(_inline(value)))
    else:
        holder[path[-1]] = tomlkit.value(_inline(value))
    return root.as_string()


def _inline(value: object) -> str:
    if value is None:
        raise InexactError("TOML has no null")
    if isinstance(value, dict):
        members = ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {members} }}" if members else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return one_line_json(value).replace("\x7f", "\\u007f")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)


def _dotted(path: Keys) -> str:
    return ".".join(map(_key, path))


def _within(path: Keys, outer: Keys) -> bool:
    return path[: len(outer)] == outer
