"""What differs between two texts, at a cost that follows the change more than the file."""

import difflib
import re
from collections.abc import Iterable, Iterator

from manager.base import secret_spans
from manager.base.folders import APP_NAME
from manager.base.masking import Masker, literal_secret, mask_url
from manager.config.tap_line import tap_in

_CHUNK = 65_536
_CONTEXT_LINES = 3
_CONTEXT_CHARACTERS = 400  # a minified file is one line


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters the two have in common at their start, and then at their end."""
    limit = min(len(old), len(new))
    head = tail = 0
    for step in (_CHUNK, 256, 1):
        while head + step <= limit and old[head : head + step] == new[head : head + step]:
            head += step
    for step in (_CHUNK, 256, 1):
        while head + tail + step <= limit and old.endswith(
            new[len(new) - tail - step : len(new) - tail], 0, len(old) - tail
        ):
            tail += step
    return head, tail


def masked_diff(label: str, old: str, new: str, values: Iterable[object]) -> str:
    """`values` are the decoded parts of both texts, in which secrets are known by their place."""
    head, tail = shared_ends(old, new)
    start, stop = _context(old, head, len(old) - tail)
    skipped = old.count("\n", 0, start)
    sides = [text[start : len(text) - (len(old) - stop)] for text in (old, new)]
    masker = Masker()
    for name, secret in _secrets(list(values)):
        masker.add(name, secret)
        masker.add(name, secret.replace("'", "''"))  # as YAML quotes it
    before, after = (
        side.replace("\r\n", "\n").removesuffix("\n").split("\n") if side else [] for side in sides
    )
    lines = list(difflib.unified_diff(before, after, label, label, lineterm="", n=_CONTEXT_LINES))
    for index, line in enumerate(lines[2:], 2):
        if line.startswith("@@"):
            lines[index] = re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
        else:
            lines[index] = line[0] + mask_url(masker.mask(line[1:]))
    return "".join(f"{line}\n" for line in lines)


def _context(text: str, first: int, last: int) -> tuple[int, int]:
    """Whole lines, or else a cut at a comma, so that no half of a secret is left to pass unknown."""
    start, stop = first, last
    for _ in range(_CONTEXT_LINES + 1):
        start = max(text.rfind("\n", 0, start), 0)
        stop = text.find("\n", stop) + 1 or len(text)
    start += start > 0
    if first - start > _CONTEXT_CHARACTERS:
        start = text.rfind('",', start, first - _CONTEXT_CHARACTERS) + 1 or start
    if stop - last > _CONTEXT_CHARACTERS:
        stop = text.find('",', last + _CONTEXT_CHARACTERS, stop) + 1 or stop
    return start, stop


def _secrets(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _secrets(member, "password" if key == "default" and value.get("password") else key)
    elif isinstance(value, list):
        words = [item for item in value if isinstance(item, str)]
        if tap := tap_in(words) or tap_in([APP_NAME, *words]) or tap_in(["python", *words]):
            words = words[words.index(tap.words[-1]) + 1 :]  # its --key and --secret-arg are no secrets
        for word, spans in zip(words, secret_spans.in_args(words), strict=True):
            yield from _literals(word, spans)
        for item in value:
            yield from _secrets(item)
    elif isinstance(value, str):
        yield from _literals(value, secret_spans.in_setting(name, value))


def _literals(text: str, spans: list[secret_spans.Span]) -> Iterator[tuple[str, str]]:
    for name, start, end in spans:
        if literal := literal_secret("password", text[start:end]):
            yield name, literal
