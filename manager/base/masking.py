"""Keeps secrets out of what we list, store and export."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from manager.base import secret_spans
from manager.base.echoes import (
    FAR,
    LOOKAHEAD,
    NEAR,
    Echo,
    SharedSecrets,
    encode,
    mask_slices,
    occurrences,
    spellings_of,
)
from manager.base.secret_names import is_common_value, is_distinctive, is_fact_name, is_secret_name
from manager.base.secret_spans import Span
from manager.base.splice import MASK, SLICE

if TYPE_CHECKING:
    from manager.base.launch import Launch

__all__ = ["MASK", "Masker", "is_secret_name", "literal_secret", "mask_args", "mask_named", "mask_url"]

_REFERENCE = (
    r"\$\{\{[^{}]*\}\}|\$\{\w+:-(?P<default>[^{}$]*)\}|\$\{[^{}]*\}|\{(?:env|file):[^{}]*\}"
    r"|(?<![^\W_])(?:%[A-Z_][A-Z\d_]{2,}%|\$(?:env:)?(?P<bare>[A-Za-z_]\w*))"
)
_BEARER = (
    rb"earer(?<=[Bb]earer)(?: {1,8}|%20)"
    rb"(?!(?i:auth[a-z]*|tokens?|schemes?|prefix|headers?|credentials?|[a-z]{1,5})"  # prose
    rb"\.?(?![\w.~+/=|%-]|\\++(?:/|u00[23])))"
    rb"(?!(?<=[a-z] bearer )[a-z]{1,15}+[ ,.])"
    rb'(?![a-z_]{1,40}=\\*")'  # a challenge, such as realm="x"
    rb"(?P<secret>(?:[\w.~+/=|%-]++|\\++/|\\++u00(?:2[bB]|3[dD]))++)"
)
_CONNECTION_PASSWORD = (
    rb"(?i)=(?:(?P<listed>(?<=;password=)|(?<=; password=)|(?<=;pwd=)|(?<=; pwd=))"
    rb"|(?<=password=)|(?<=passwd=))"
    rb"""(?P<quote>\\{0,7}"(?![,:\]}])|['{])?(?!=)"""
    rb"(?!(?:(?:[a-z_]{1,40}\.){0,4}password|none|null)[,)])"  # code
    rb"""(?P<secret>(?:(?(quote)[^"'}\r\n\\]|(?(listed)[^;"\r\n\\]|[^\s;&"'\\]))|\\++[^"nr\s])++)"""
)
# Secrets that their place gives away, each after a quick test that rules most text out.
_PLACES = (
    (b"@", secret_spans.URL_PASSWORD.encode()),
    (b"earer", _BEARER),
    (b"=", _CONNECTION_PASSWORD),
)
_SIGNS = re.compile("[=@]|earer")  # one of these is in any text that has such a place
_LONGEST_SETTING = 4000
_SHORTEST_KEY = 20
_SEPARATOR = rb"""(?:\\{0,7}["']|[ \t:=,\[]|\\{1,4}n){1,64}"""


def mask_named(name: str, value: str) -> str:
    """A variable's or header's value as a config has it. References to variables stay as written."""
    return _mask_literals(value, secret_spans.in_setting(name, value))


def mask_args(args: Sequence[str]) -> list[str]:
    return [_mask_literals(arg, spans) for arg, spans in zip(args, secret_spans.in_args(args), strict=True)]


def mask_url(url: str) -> str:
    return _mask_literals(url, secret_spans.in_text(url))


def literal_secret(name: str, value: str) -> str | None:
    """The first part of a value that `mask_named` hides."""
    literals = _literals(value, secret_spans.in_setting(name, value))
    return next((value[start:end] for start, end in literals), None)


def _mask_literals(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in _literals(text, spans):
        pieces += [text[done:start], MASK]
        done = end
    return "".join([*pieces, text[done:]])


def _literals(text: str, spans: list[Span]) -> Iterator[tuple[int, int]]:
    if not spans:
        return
    referring = bytearray(len(text))
    for match in re.finditer(_REFERENCE, text):
        bare = match["bare"]
        if not bare or bare.isupper() or is_secret_name(bare):  # else a password such as $ecret
            for start, end in _around_default(match):
                referring[start:end] = b"\1" * (end - start)
    for span in spans:
        for run in re.compile(b"\0+").finditer(referring, span.start, span.end):
            if run.span() == (span.start, span.end) or any(map(str.isalnum, text[run.start() : run.end()])):
                yield run.span()


def _around_default(reference: re.Match[str]) -> list[tuple[int, int]]:
    if not reference["default"]:
        return [reference.span()]
    return [(reference.start(), reference.start("default")), (reference.end("default"), reference.end())]


class Masker:
    """The secrets of one server. One thread may mask while another adds."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = {}
        self._seen: set[tuple[str, str, int]] = set()
        # Entries are replaced whole, never changed, and readers copy the dict in one call.
        self._anywhere: dict[str, Echo] = {}
        self._under_name: dict[bytes, tuple[bytes, ...]] = {}  # name -> spellings, longest first
        self._shared = SharedSecrets()

    @classmethod
    def for_launch(cls, launch: "Launch") -> Self:
        masker = cls()
        inherited = os.environ if launch.transport == "stdio" else {}
        for name, value in [*{**inherited, **launch.env}.items(), *launch.headers.items()]:
            if value:
                masker._add_spans(value, secret_spans.in_setting(name, value))
        for arg, spans in zip(launch.args, secret_spans.in_args(launch.args), strict=True):
            masker._add_spans(arg, spans)
        for text in (launch.command, launch.url):
            masker.learn_text(text)
        for name, value in launch.secrets.items():
            masker.add(name, value)
        return masker

    @property
    def secrets(self) -> Mapping[str, str]:
        """The latest value of each name."""
        return self._secrets.copy()

    def share(self, shared: SharedSecrets) -> None:
        """From now on it masks those too, and adds to them each of its own that is distinctive."""
        self._shared = shared
        for value, echo in self._anywhere.copy().items():
            self._offer(value, echo)

    def add(self, name: str, value: str, reach: int = NEAR) -> None:
        """Takes the value as a secret, whatever its name."""
        if value.strip() and value != MASK:
            self._secrets[name] = value
            self._hide(name, value, reach)

    def learn(self, value: object, marked: frozenset[str] = frozenset()) -> None:
        """Adds the values under secret or `marked` names in decoded arguments, and the secrets in others."""
        pending: list[tuple[str, object, bool]] = [("", value, False)]
        while pending:
            name, item, secret = pending.pop()
            if isinstance(item, dict):
                for key, member in item.items():
                    key = str(key)
                    is_secret = key in marked or is_secret_name(key) or (secret and not is_fact_name(key))
                    pending.append((key, member, is_secret))
                label = item.get("name", item.get("key"))
                if isinstance(label, str) and "value" in item and is_secret_name(label[-200:]):
                    pending.append(("value", item["value"], True))
            elif isinstance(item, list | tuple):
                pending += [(name, member, secret) for member in item]
            elif secret and item is not None and not isinstance(item, bool):
                self.add(name, str(item), FAR)
            elif isinstance(item, str) and len(item) <= _LONGEST_SETTING and _SIGNS.search(item):
                self._learn_within(item)

    def learn_text(self, text: str) -> None:
        """Adds the secrets in text that is laid out as a setting, a command line or JSON."""
        self._add_spans(text, secret_spans.in_text(text))

    def mask(self, text: str) -> str:
        data = encode(text)
        masked = self.mask_bytes(data)
        return text if masked is data else masked.decode(errors="surrogatepass")

    def mask_bytes(self, data: bytes) -> bytes:
        """Keeps the number of lines, and keeps JSON valid. Returns `data` itself if it holds no secret."""
        anywhere, under_name = self._shared.copy() | self._anywhere.copy(), self._under_name.copy()
        slices = []
        for start in range(0, len(data), SLICE):
            end = start + SLICE
            spans = [*_placed(data, start, end)]
            for echo in anywhere.values():
                spans += echo.spans(data, start, end)
            for name, values in under_name.items():
                spans += _named(data, start, end, name, values)
            slices.append(spans)
        return mask_slices(data, slices)

    def _learn_within(self, text: str) -> None:
        """It may be prose or code, where what stands in a secret's place is often a plain word."""
        if re.fullmatch(r"[\w+.-]+://\S+", text):
            for name, start, end in secret_spans.in_text(text):
                if is_secret_name(name) or end - start >= _SHORTEST_KEY:  # ?key= may name a ticket
                    self._hide(name, text[start:end], FAR)
            return
        data = encode(text)
        for start, end in _placed(data, 0, len(data)):
            found = data[start:end].decode(errors="replace")
            if is_distinctive(found) and not re.search(r"[(\[{$]|^[A-Za-z_.]+[,)]*$", found):
                self._hide("", found, FAR)

    def _add_spans(self, text: str, spans: list[Span]) -> None:
        for name, start, end in spans:
            self.add(name, text[start:end])

    def _hide(self, name: str, value: str, reach: int) -> None:
        if (name, value, reach) in self._seen or value == MASK:
            return
        for part_name, part in _parts(name, value):
            if part.strip():
                self._watch_for(part_name, part.strip(), reach)
        self._seen.add((name, value, reach))

    def _watch_for(self, name: str, value: str, reach: int) -> None:
        if is_common_value(value):
            for key in filter(None, spellings_of(name)):
                known = spellings_of(value).union(self._under_name.get(key, ()))
                self._under_name[key] = tuple(sorted(known, key=len, reverse=True))
        else:
            self._anywhere[value] = echo = Echo.of(value, reach)
            self._offer(value, echo)

    def _offer(self, value: str, echo: Echo) -> None:
        if is_distinctive(value):
            self._shared.add(value, echo)


def _parts(name: str, value: str) -> Iterator[tuple[str, str]]:
    """The value, and each piece of it that a server may echo alone."""
    from urllib.parse import unquote

    bare = value[secret_spans.whole_value(name, value).start :]
    for part in {bare, unquote(bare), *bare.splitlines()}:
        yield name, part
    for inner, start, end in secret_spans.in_text(bare):
        yield inner, bare[start:end]
    if "cookie" in name.lower():
        yield from re.findall(r"(?<![^\s;])([^\s;=]++)=([^;]+)", bare)


def _named(
    data: bytes, start: int, end: int, name: bytes, values: tuple[bytes, ...]
) -> Iterator[tuple[int, int]]:
    names = [*occurrences(data, start, end, name)]
    if not names:
        return
    pattern = re.compile(rb"%s?(%s)(?!\w|\.\d)" % (_SEPARATOR, b"|".join(map(re.escape, values))))
    at = 0
    for _, after_name in names:
        at = max(at, after_name)
        while match := pattern.match(data, at, end + LOOKAHEAD):  # a list has several
            yield match.span(1)
            at = match.end()


def _placed(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    for sign, pattern in _PLACES:
        if data.find(sign, start, end + LOOKAHEAD) >= 0:
            for match in re.compile(pattern).finditer(data, start, end + LOOKAHEAD):
                if match.start() < end:
                    yield match.span("secret")
