"""Tells a config's syntax from its content, since pasted text has no file name."""

import re
from typing import Literal, NamedTuple

from manager.base.limits import MAX_NESTING
from manager.config import jsonc
from manager.config.document import TOO_DEEP, Shape, TextError

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\r?\n")
_FRONT_MATTER_END = re.compile(r"^---[ \t]*\r?$", re.M)
_INSTALL_LINK = re.compile(
    r"\s*+((?:vscode(?:-insiders)?:mcp/install|cursor://anysphere\.cursor-deeplink/mcp/install"
    r"|https://(?:insiders\.)?vscode\.dev/redirect(?:/mcp/install)?)/?\?[^\r\n]*+)\s*+\Z"
)
_FENCE = re.compile(r"^[ \t]*+(`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*+\n", re.M)
_MAX_FENCE_INDENT = 16
_TOML_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_TOML_PATH = rf"[ \t]*{_TOML_KEY}(?:[ \t]*\.[ \t]*{_TOML_KEY})*[ \t]*"
_TOML_COMMENTS = r"\s*+(?>(?:#[^\n]*+\s*+)*)"
_TOML = re.compile(rf"{_TOML_COMMENTS}(?:\[\[?{_TOML_PATH}\]|{_TOML_PATH}=|\Z)")


class Region(NamedTuple):
    """The part of a text that holds its config."""

    syntax: Literal["JSON", "TOML", "YAML", "link"]
    start: int
    end: int


def parse(text: str, shape: Shape = True) -> object:
    """Offsets count in the whole of `text`. What `shape` does not ask for may be left out."""
    syntax, start, end = locate(text)
    # The other syntaxes are imported late: most people have only JSON.
    if syntax == "YAML":
        from manager.config import yaml_text

        return yaml_text.parse(text, start, end)
    if syntax == "link":
        from manager.config import install_links

        return install_links.parse(text[start:end].strip(), start)
    if syntax == "TOML":
        from manager.config import toml_text

        return toml_text.parse(text, start, end)
    return jsonc.parse(text, start, end, shape)


def locate(text: str) -> Region:
    start, end = 0, len(text)
    for _ in range(MAX_NESTING):
        if opening := _FRONT_MATTER.match(text, start, end):
            closing = _FRONT_MATTER_END.search(text, opening.end(), end)
            return Region("YAML", opening.end(), closing.start() if closing else end)
        if link := _INSTALL_LINK.match(text, start, end):
            return Region("link", *link.span(1))
        if not (fenced := first_fence(text, start, end)):
            return Region("TOML" if _TOML.match(text, start, end) else "JSON", start, end)
        start, end = fenced
    raise TextError(start, TOO_DEEP)


def first_fence(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The bounds of its content. An unclosed fence runs to the end."""
    openings = [match for mark in ("```", "~~~") if (match := _fence_opening(text, mark, start, end))]
    if not openings:
        return None
    opening = min(openings, key=re.Match.start)
    closing = re.compile(rf"^[ \t]*+{opening[1]}{opening[1][0]}*+[ \t]*+\r?$", re.M)
    found = closing.search(text, opening.end(), end)
    return opening.end(), found.start() if found else end


def _fence_opening(text: str, mark: str, start: int, end: int) -> re.Match[str] | None:
    """Jumps from mark to mark: one search by pattern would hold up every thread on a large file."""
    at = start
    while (at := text.find(mark, at, end)) >= 0:
        earliest = max(at - _MAX_FENCE_INDENT, start)
        if opening := _FENCE.match(text, text.rfind("\n", earliest, at) + 1 or earliest, end):
            return opening
        at = text.find("\n", at, end) + 1 or end
    return None
