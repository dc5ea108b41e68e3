"""Makes YAML front matter say a new value, a line at a time."""

import re
from typing import Any

import yaml

from manager.config.document import Number
from manager.config.editing.values import Difference, InexactError, differences

_INDENT = "  "


def rewrite(text: str, start: int, end: int, old: object, new: Any, newline: str) -> str:
    body = text[start:end]
    if body and not body.endswith("\n"):
        body += newline
    if old:
        for difference in differences(old, new):
            body = _edited(body, difference, newline)
    else:
        body += "".join(_block(key, value, "", newline) for key, value in new.items())
    return text[:start] + body + text[end:]


def _edited(text: str, difference: Difference, newline: str) -> str:
    kind, path, value = difference
    holder: Any = yaml.compose(text, yaml.SafeLoader)
    for step in path[:-1]:
        holder = _child(holder, step)[1]
    if kind == "insert":
        return _inserted(text, holder, path[-1], value, newline)
    key, node = _child(holder, path[-1])
    start, end = key.start_mark.index, _end(text, node)
    if kind == "rename":
        return text[:start] + _inline(value) + text[key.end_mark.index :]
    if kind == "delete" and holder.flow_style:
        if comma := re.compile(r"\s*,[ \t]*").match(text, end):
            return text[:start] + text[comma.end() :]
        return re.sub(r",\s*\Z", "", text[:start]) + text[end:]
    if kind == "delete":
        return text[: _line_start(text, start)] + text[_line_end(text, end) :]
    in_block_map = key is not node and not holder.flow_style
    if in_block_map and isinstance(value, dict) and value:
        indent = " " * key.start_mark.column + _INDENT
        lines = "".join(_block(name, item, indent, newline) for name, item in value.items())
        after = _line_end(text, end)
        return text[: node.start_mark.index].rstrip(" ") + text[end:after] + lines + text[after:]
    if in_block_map and _is_block(node) and node.start_mark.line > key.start_mark.line:
        colon = text.index(":", key.end_mark.index) + 1
        comments = text[colon : _line_start(text, node.start_mark.index)]
        return f"{text[:colon]} {_inline(value)}{comments}{text[_line_end(text, end) :]}"
    if in_block_map and (_is_block(node) or node.start_mark.index == end):
        return f"{text[: key.end_mark.index]}: {_inline(value)}{text[end:]}"
    return text[: node.start_mark.index] + _inline(value) + text[end:]


def _inserted(text: str, holder: Any, step: str | int, value: object, newline: str) -> str:
    is_map = isinstance(step, str)
    written = f"{_inline(step)}: {_inline(value)}" if is_map else _inline(value)
    previous = holder.value[-1][1] if isinstance(step, str) else holder.value[max(step - 1, 0)]
    at = previous.start_mark.index if step == 0 else _end(text, previous)
    if holder.flow_style:
        return text[:at] + (f"{written}, " if step == 0 else f", {written}") + text[at:]
    if isinstance(step, str):
        lines = _block(step, value, " " * holder.value[0][0].start_mark.column, newline)
    else:
        item_line = text[_line_start(text, previous.start_mark.index) :]
        lines = f"{item_line[: len(item_line) - len(item_line.lstrip(' '))]}- {written}{newline}"
    at = _line_start(text, at) if step == 0 else _line_end(text, at)
    return text[:at] + lines + text[at:]


def _child(holder: Any, step: str | int) -> tuple[Any, Any]:
    """Its key and its value. An item of a list is its own key."""
    if isinstance(step, int):
        return holder.value[step], holder.value[step]
    for key, node in reversed(holder.value):
        if key.value == step and node.start_mark.index >= key.end_mark.index:
            return key, node
    raise InexactError(f'"{step}" comes from a YAML anchor, which other entries may share')


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _end(text: str, node: Any) -> int:
    """Just past its last character. A block's own end mark lies beyond the comments that follow it."""
    while _is_block(node):
        last = node.value[-1]
        if isinstance(last, tuple) and last[1].start_mark.index < last[0].end_mark.index:
            alias = re.compile(r"\s*:\s*\*[^\s,]+").match(text, last[0].end_mark.index)
            return alias.end() if alias else int(last[0].end_mark.index)
        node = last[1] if isinstance(last, tuple) else last
    return len(text[: node.end_mark.index].rstrip())


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return text.index("\n", at) + 1


def _block(key: str, value: object, indent: str, newline: str) -> str:
    if isinstance(value, dict) and value:
        members = (_block(name, item, indent + _INDENT, newline) for name, item in value.items())
        return f"{indent}{_inline(key)}:{newline}{''.join(members)}"
    return f"{indent}{_inline(key)}: {_inline(value)}{newline}"


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_inline(key)}: {_inline(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, Number):
        return str(value)
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    if re.fullmatch(r"[A-Za-z][\w./-]*", value) and yaml.safe_load(value.lower()) == value.lower():
        return str(value)
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=float("inf")).rstrip()
