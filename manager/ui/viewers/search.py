"""Finding typed text in bytes of any size, whatever its case, with pauses for a `Slicer`."""

import json
import re
from collections import deque
from collections.abc import Generator

WINDOW = 200_000  # bytes between pauses
LONGEST_SPELLING = 12  # of one character: an escaped surrogate pair

Search = Generator[None, None, bool]  # ends with whether it found a match


def find(
    data: bytes | bytearray | memoryview, query: str, at: int, *, backwards: bool, in_json: bool = False
) -> Generator[None, None, tuple[int, int] | None]:
    """The span of the first match that starts at or after `at`, or of the last that starts before it."""
    pattern = re.compile(b"".join(_spellings(letter, in_json) for letter in query), re.IGNORECASE)
    for edge in range(at, 0, -WINDOW) if backwards else range(at, len(data), WINDOW):
        low, high = (max(edge - WINDOW, 0), edge) if backwards else (edge, edge + WINDOW)
        matches = pattern.finditer(data, low, high + len(query) * LONGEST_SPELLING)
        spans = (match.span() for match in matches if match.start() < high)
        if span := next(iter(deque(spans, maxlen=1)) if backwards else spans, None):
            return span
        yield
    return None


def _spellings(letter: str, in_json: bool) -> bytes:
    forms = {letter} if letter.isascii() else {letter, letter.lower(), letter.upper()}
    if in_json:
        forms |= {json.dumps(form)[1:-1] for form in forms}
        if not letter.isalnum() and letter in "/<>&'+":  # some encoders escape these too
            forms |= {f"\\u{ord(letter):04x}", f"\\{letter}"}
    return b"(?:%s)" % b"|".join(re.escape(form.encode(errors="replace")) for form in sorted(forms))
