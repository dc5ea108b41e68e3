"""Finds secrets that are known by their value, in each spelling that a server may give them."""

import re
import threading
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple, Self

from manager.base.events import Event
from manager.base.splice import MASK, SLICE, splice

LOOKAHEAD = 16 * 1024  # how far past its slice a match may run
MOST_SHARED = 100  # each costs a search of all that is recorded
# How many of the newest stored bytes are searched for a secret.
FAR = 64_000_000  # for one that was sent in a call: a tool may have returned it long ago
NEAR = 2_000_000  # for a setting, a token or a cookie: every command brings these anew, and waits
_TELLING_LENGTH = 6  # of a secret's start


class Echo(NamedTuple):
    core: bytes  # what all its spellings hold
    spellings: frozenset[bytes]
    reach: int

    @classmethod
    def of(cls, value: str, reach: int) -> Self:
        core = max(re.findall(rb"[A-Za-z0-9_.-]*", encode(value[:200])), key=len)
        return cls(core, spellings_of(value), reach)

    def spans(self, data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
        if len(self.spellings) == 1 or data.find(self.core, start, end + LOOKAHEAD) >= 0:
            for spelling in self.spellings:
                yield from occurrences(data, start, end, spelling)


class Echoes(tuple[Echo, ...]):
    """What to take out of text that is stored already."""

    __slots__ = ()

    def past(self, searched: int) -> "Echoes":
        """Those that are still sought after so many bytes."""
        return Echoes(echo for echo in self if echo.reach > searched)

    def are_in(self, data: bytes) -> bool:
        return any(self._spans(data, start) for start in range(0, len(data), SLICE))

    def mask_bytes(self, data: bytes) -> bytes:
        """Returns `data` itself if it holds none."""
        return mask_slices(data, (self._spans(data, start) for start in range(0, len(data), SLICE)))

    def mask_excerpt(self, text: str) -> str:
        """For a few words from a line that held one, which an ellipsis may cut in the middle of it."""
        for word in (each.decode(errors="surrogatepass") for echo in self for each in echo.spellings):
            if word[:_TELLING_LENGTH] in text:
                text = text.replace(word, MASK)
                for length in range(min(len(word), len(text)), _TELLING_LENGTH - 1, -1):
                    text = text.replace(f"{word[:length]}…", f"{MASK}…")
        return text

    def _spans(self, data: bytes, start: int) -> list[tuple[int, int]]:
        return [span for echo in self for span in echo.spans(data, start, start + SLICE)]


class SharedSecrets:
    """The latest secrets of all the servers of one window, command or tap. For any thread."""

    def __init__(self) -> None:
        self.added: Event[[]] = Event()
        self._echoes: dict[str, Echo] = {}
        self._lock = threading.Lock()

    def copy(self) -> dict[str, Echo]:
        return self._echoes.copy()

    def add(self, value: str, echo: Echo) -> None:
        with self._lock:  # whichever thread came first, the listeners have heard when this returns
            if value not in self._echoes or echo.reach > self._echoes[value].reach:
                self._echoes[value] = echo
                for oldest in list(self._echoes)[:-MOST_SHARED]:
                    self._echoes.pop(oldest, None)
                self.added.emit()


def mask_slices(data: bytes, slices: Iterable[list[tuple[int, int]]]) -> bytes:
    """Each list has the spans that were found in one slice."""
    found = [sorted(spans) for spans in slices if spans]
    if not found:
        return data
    import heapq

    return splice(data, heapq.merge(*found))


def spellings_of(value: str) -> frozenset[bytes]:
    """As it is, percent-encoded, and as the usual JSON writers escape it, once and twice."""
    if re.fullmatch(r"[A-Za-z0-9_.-]*", value):
        return frozenset([value.encode()])
    from urllib.parse import quote, quote_plus

    raw = encode(value)
    encoded = {quote(raw, safe) for safe in ("", "/", "!'()*")} | {quote_plus(raw)}
    encoded |= {re.sub("%..", lambda code: code[0].lower(), text) for text in encoded}
    once = _json_escapes(value)
    twice = {again for text in once for again in _json_escapes(text)}
    return frozenset(encode(text) for text in {value, *encoded, *once, *twice} if "\n" not in text)


def _json_escapes(text: str) -> set[str]:
    import json

    found = set()
    for ascii_only, slash in product((True, False), ("/", "\\/")):
        found.add(json.dumps(text, ensure_ascii=ascii_only)[1:-1].replace("/", slash))
    go = re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])
    dotnet = re.sub(r"""\\u....|\\.|[<>&'+`]""", _dotnet_escape, json.dumps(text)[1:-1])
    return found | {go, dotnet}


def _dotnet_escape(match: re.Match[str]) -> str:
    text = match[0]
    if text.startswith("\\u"):
        return "\\u" + text[2:].upper()
    return f"\\u{ord(text[-1]):04X}" if len(text) == 1 or text == '\\"' else text


def encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def occurrences(data: bytes, start: int, end: int, needle: bytes) -> Iterator[tuple[int, int]]:
    """Those that begin before `end`."""
    while (start := data.find(needle, start, end + len(needle) - 1)) >= 0:
        yield start, (start := start + len(needle))
