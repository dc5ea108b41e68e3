"""How to get a text back from its edited form, in a record that holds none of either's secrets.

The edited stretch is known by its digest. The original is spelled as slices of it.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from manager.config.editing.preview import shared_ends


def record(original: str, edited: str, landmark: str) -> dict[str, Any]:
    """`landmark` is a word that the edit wrote; the stretch is later sought from there."""
    head, tail = shared_ends(original, edited)
    stretch = edited[head : len(edited) - tail]
    return {
        "before_landmark": edited.find(landmark, max(head - len(landmark), 0)) - head,
        "length": len(stretch),
        "digest": _digest(stretch),
        "pieces": list(_pieces(original[head : len(original) - tail], stretch)),
    }


def originals(way: object, text: str, landmark: str) -> Iterator[str]:
    """`text` with the edit taken back, for each place that still reads as the edit left it."""
    match way:
        case {"before_landmark": int(lead), "length": int(length), "digest": digest, "pieces": list(pieces)}:
            for found in re.finditer(re.escape(landmark), text):
                start = found.start() - lead
                if start >= 0 and _digest(stretch := text[start : start + length]) == digest:
                    spelled = (each if isinstance(each, str) else stretch[slice(*each)] for each in pieces)
                    yield "".join([text[:start], *spelled, text[start + length :]])


def _pieces(wanted: str, source: str) -> Iterator[str | tuple[int, int]]:
    """Only a character that `source` lacks is given as itself."""
    at = 0
    while at < len(wanted):
        start = source.find(wanted[at : at + 16])
        start = source.find(wanted[at]) if start < 0 else start
        length = shared_ends(wanted[at:], source[start:])[0] if start >= 0 else 0
        yield (start, start + length) if length else wanted[at]
        at += length or 1


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
