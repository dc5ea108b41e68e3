"""Where a JSON value is not what was expected, in words."""

import os
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from manager.base.errors import DeckError
from manager.schema.values import decode, encode, is_number, pointer, preview

_SHOWN = 160
_LEAD = 40  # of the text that two long strings share before they part


def differences(wanted: Any, got: Any, *, subset: bool, at: str = "") -> Iterator[str]:
    """Key order never counts, and numbers count by their exact value."""
    if subset and isinstance(wanted, dict | list) and isinstance(got, str):
        got = _opened(got)
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key, member in wanted.items():
            if key in got:
                yield from differences(member, got[key], subset=subset, at=at + pointer(key))
            else:
                yield _missing(at + pointer(key), member)
        if not subset:
            yield from (_extra(at + pointer(key), got[key]) for key in got if key not in wanted)
    elif isinstance(wanted, list) and isinstance(got, list):
        yield from (_missing_items if subset else _unlike_items)(wanted, got, at)
    elif not _same(wanted, got):
        if isinstance(wanted, str) and isinstance(got, str):
            shared = len(os.path.commonprefix([wanted, got]))  # noqa: RUF071
            if shared > _SHOWN - _LEAD:
                wanted, got = ("…" + text[shared - _LEAD :] for text in (wanted, got))
        yield f"{at}\n  expected {preview(wanted, _SHOWN)}\n  got      {preview(got, _SHOWN)}"


def _unlike_items(wanted: list[Any], got: list[Any], at: str) -> Iterator[str]:
    for index in range(max(len(wanted), len(got))):
        if index >= len(got):
            yield _missing(f"{at}/{index}", wanted[index])
        elif index >= len(wanted):
            yield _extra(f"{at}/{index}", got[index])
        else:
            yield from differences(wanted[index], got[index], subset=False, at=f"{at}/{index}")


def _missing_items(wanted: list[Any], got: list[Any], at: str) -> Iterator[str]:
    """Each wanted item must match one that comes after the last match."""
    start = 0
    for item in wanted:
        places = range(start, len(got))
        found = next((index for index in places if not any(differences(item, got[index], subset=True))), None)
        if found is None:
            if len(places) == 1:
                yield from differences(item, got[start], subset=True, at=f"{at}/{start}")
            else:
                after = f" after item {start - 1}" if start else ""
                yield f"{at} has nothing{after} that matches {preview(item, _SHOWN)}"
            return
        start = found + 1


def _missing(at: str, wanted: object) -> str:
    return f"{at} is missing: expected {preview(wanted, _SHOWN)}"


def _extra(at: str, got: object) -> str:
    return f"{at} was not expected: got {preview(got, _SHOWN)}"


def _opened(text: str) -> Any:
    """Many tools give their JSON as text."""
    try:
        value = decode(text)
    except DeckError:
        return text
    return value if isinstance(value, dict | list) else text


def _same(wanted: object, got: object) -> bool:
    if not (is_number(wanted) and is_number(got)):
        return type(wanted) is type(got) and wanted == got
    first, second = encode(wanted).decode(), encode(got).decode()
    try:
        return first == second or Decimal(first) == Decimal(second)
    except InvalidOperation:  # an exponent of 19 digits or more
        return False
