"""`jsonschema`, made safe for a schema that a server wrote: bounded in time, and offline.

A rule that is broken, unreachable or too slow is passed over; the server still checks it.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import attrs
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from manager.schema.formats import SHAPES
from manager.schema.patterns import matches
from manager.schema.values import is_integer, is_number

_SECONDS = 0.03  # of processor time, for one value
_FORMATS = {"date", "time", "date-time", "uri", "uri-reference", "uuid", "email", "ipv4", "ipv6"}
_LONGEST_FORMATTED = 2_000
_DEEPEST = 80
_MOST_COMPARED = 100  # telling objects apart takes quadratic time
_INVERTING = {
    "not",
    "oneOf",
    "if",
    "contains",
    "unevaluatedItems",
}  # here a rule passed over can cause an error

Rule = Callable[[Any, Any, Any, Any], Iterable[ValidationError] | None]


def errors_in(schema: object, value: Any) -> list[ValidationError]:
    if not isinstance(schema, dict):
        return []
    draft: Any = Draft202012Validator
    try:
        if isinstance(schema.get("$schema"), str):
            draft = validators.validator_for(schema, default=draft)
        validator = _guarded(draft)(schema, registry=Registry())  # the default registry fetches
        _run.deadline = time.thread_time() + _SECONDS
        return list(validator.iter_errors(value))
    except Exception:  # such as an `$id` that is no address
        return []


class _State(threading.local):
    """Of the validation under way on this thread."""

    deadline = 0.0
    depth = 0
    passed_over = 0


_run = _State()


@cache
def _guarded(draft: Any) -> Any:
    rules = {name: _guard(name, _RULES.get(name, rule)) for name, rule in draft.VALIDATORS.items()}
    types = draft.TYPE_CHECKER.redefine(
        "integer", lambda _, value: is_integer(value) or draft.TYPE_CHECKER.is_type(value, "integer")
    )
    guarded = validators.extend(draft, rules, type_checker=types)  # type: ignore[no-untyped-call]
    guarded.evolve = _evolve
    return guarded


def _evolve(validator: Any, **changes: Any) -> Any:
    """The stock method returns to an unguarded class wherever it meets `$schema`."""
    _check_time()
    return attrs.evolve(validator, **changes)


def _check_time() -> None:
    if time.thread_time() > _run.deadline:
        raise TimeoutError


def _guard(name: str, rule: Rule) -> Rule:
    def guarded(validator: Any, setting: Any, value: Any, schema: Any) -> list[ValidationError]:
        errors: list[ValidationError] = []
        before = _run.passed_over
        _run.depth += 1
        try:
            if _run.depth > _DEEPEST or (name.startswith("exclusive") and isinstance(setting, bool)):
                raise ValueError(name)
            for error in rule(validator, setting, value, schema) or ():
                errors.append(error)
                _check_time()
        except Exception:  # a malformed schema can raise anything
            _run.passed_over += 1
        finally:
            _run.depth -= 1
        return [] if name in _INVERTING and _run.passed_over > before else errors

    return guarded


def _matches(pattern: str, text: str) -> bool:
    _check_time()
    return matches(pattern, text)


def _pattern(validator: Any, pattern: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError(f"Must match {pattern}")


def _pattern_properties(validator: Any, patterns: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    for key in value if isinstance(value, dict) else ():
        for pattern, member in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], member, path=key, schema_path=pattern)


def _additional_properties(validator: Any, extra: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    for key in value if isinstance(value, dict) else ():
        patterns = schema.get("patternProperties", ())
        if key in schema.get("properties", ()) or any(_matches(pattern, key) for pattern in patterns):
            continue
        if extra is False:
            yield ValidationError("", path=[key])
        else:
            yield from validator.descend(value[key], extra, path=key)


def _unevaluated_properties(validator: Any, extra: Any, value: Any, schema: Any) -> None:
    raise TimeoutError  # the stock rule runs patterns with no time limit


def _required(validator: Any, names: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    """Reports at the missing key, where the form has a field, and not at its object."""
    if isinstance(value, dict) and isinstance(names, list):
        yield from (
            ValidationError("", path=[key]) for key in names if isinstance(key, str) and key not in value
        )


def _multiple_of(validator: Any, step: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    """In decimal: as floats, 0.07 is no multiple of 0.01."""
    if is_number(value) and Fraction(repr(value + 0)) % Fraction(repr(step + 0)):
        yield ValidationError("")


def _unique_items(validator: Any, unique: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, list) and len(value) > _MOST_COMPARED:
        raise TimeoutError
    yield from Draft202012Validator.VALIDATORS["uniqueItems"](validator, unique, value, schema)


def _format(validator: Any, name: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    is_checked = name in _FORMATS and isinstance(value, str) and len(value) <= _LONGEST_FORMATTED
    if is_checked and not Draft202012Validator.FORMAT_CHECKER.conforms(value, name):
        yield ValidationError(f"Not a valid {name}" + f": write it as {SHAPES.get(name)}" * (name in SHAPES))


_RULES: dict[str, Rule] = {
    "format": _format,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "unevaluatedProperties": _unevaluated_properties,
    "required": _required,
    "multipleOf": _multiple_of,
    "uniqueItems": _unique_items,
}
