"""Splits command lines as READMEs write them, for any shell. Nothing is run.

Not shlex: it eats the backslashes of a Windows path, and forgets which `$` was quoted.
"""

import re
from typing import NamedTuple

from manager.config.document import TextError

_CONTINUATION = re.compile(r"(?:\\|(?<=\s)[\^`])[ \t]*\n")
_PROMPT = re.compile(r"(?:[$%>❯]|PS(?: [^>\n]{0,260})?>)[ \t]+|[A-Za-z]:\\[^>\n<]{0,260}>")
_PLACEHOLDER = re.compile(r"<[A-Za-z/][^<>\n\"']{0,100}(?<! )>")
_VARIABLE = re.compile(r"\$env:(\w+)|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}|%([A-Z_]{3}\w*)%")
_WINDOWS_PATH = re.compile(r"(?:^|[=,])(?:[A-Za-z]:|\.\.?|\$\{env:\w+\})\\")
_PLAIN = re.compile(r"[\w./:=@,+-]+")
_ESCAPED = frozenset(" \t\"'$&;|<>()#?*!`[]{}")


class Command(NamedTuple):
    offset: int
    words: list[str]


def split(text: str, start: int = 0, end: int | None = None) -> list[Command]:
    """A variable that the shell would fill in comes out as `${env:NAME}`. Lines end in LF."""
    return _Splitter(text[:end], start).commands()


class _Splitter:
    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._at = start

    def commands(self) -> list[Command]:
        text, found = self._text, []
        words: list[str] = []
        while (at := self._at) < len(text):
            if skipped := _CONTINUATION.match(text, at) or (None if words else _PROMPT.match(text, at)):
                self._at = skipped.end()
            elif text[at] == "#":
                self._at = text.find("\n", at) % (len(text) + 1)
            elif text[at] in "\n;" or text.startswith("&&", at):
                words = []
                self._at += 2 if text[at] == "&" else 1
            elif text[at].isspace() or (text[at] == "&" and not words):  # PowerShell: & "C:\x.exe"
                self._at += 1
            else:
                if not words:
                    found.append(Command(at, words))
                words.append(self._word())
        return found

    def _word(self) -> str:
        text = self._text
        parts: list[str] = []
        while (at := self._at) < len(text) and not text[at].isspace():
            char = text[at]
            if text.startswith("&&", at) or (char == ";" and not text[at + 1 : at + 2].strip()):
                break
            if char in "“”‘’" and (not parts or parts[-1].endswith("=")):
                raise TextError(at, "curly quotes: use straight ones")
            if char in "–—" and not parts:
                raise TextError(at, "a long dash: write an option with - or --")
            if kept := _PLAIN.match(text, at) or _PLACEHOLDER.match(text, at):
                parts.append(kept[0])
                self._at = kept.end()
            elif joined := _CONTINUATION.match(text, at):
                self._at = joined.end()
            elif char == "'":
                parts.append(self._single_quoted())
            elif char == '"':
                parts.append(self._double_quoted())
            elif char in "|>" or (char in "&<" and not parts):
                raise TextError(at, f'"{char}" needs a shell; paste only the command that starts the server')
            else:
                parts.append(self._character(parts, _ESCAPED))
        return "".join(parts)

    def _single_quoted(self) -> str:
        opening = self._at
        self._at = self._text.find("'", opening + 1) + 1
        if not self._at:
            raise TextError(opening, "unclosed quote (')")
        return self._text[opening + 1 : self._at - 1]

    def _double_quoted(self) -> str:
        opening = self._at
        self._at += 1
        parts: list[str] = []
        while not self._text.startswith('"', self._at):
            if self._at >= len(self._text):
                raise TextError(opening, 'unclosed quote (")')
            if self._text.startswith("\\\n", self._at):
                self._at += 2
            else:
                parts.append(self._character(parts, frozenset('"$`')))
        self._at += 1
        return "".join(parts)

    def _character(self, before: list[str], escaped: frozenset[str]) -> str:
        text, at = self._text, self._at
        char, following = text[at], text[at + 1 : at + 2]
        variable = _VARIABLE.match(text, at)
        name = variable and variable[variable.lastindex or 0]
        if char == "`" or text.startswith("$(", at) or (name or "").upper() == "PWD":
            raise TextError(at, "only a shell can fill in $(...), `...` or $PWD; write the value out")
        if variable:
            self._at = variable.end()
            return f"${{env:{name}}}"
        if char == "\\" and not _WINDOWS_PATH.search("".join(before[:300]) + char):
            opens_share = not before and text[at + 2 : at + 3].isalnum()  # \\host\share
            if following in escaped or (following == "\\" and not opens_share):
                self._at += 2
                return following
        self._at += 1
        return char
