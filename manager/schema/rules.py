"""Stand-ins for the rules of `jsonschema` that are wrong, or that a server could make run for ever."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from jsonschema import ValidationError

from manager.schema.values import is_number

Rule = Callable[[Any, Any, Any, Any], Iterable[ValidationError] | None]
Matcher = Callable[[str, str], bool]
Errors = Iterator[ValidationError]


def safe_rules(matches: Matcher) -> dict[str, Rule]:
    """The stock rules match with `re`, which nothing can interrupt; `matches` has a time limit."""
    return {
        "pattern": partial(_pattern, matches),
        "patternProperties": partial(_pattern_properties, matches),
        "additionalProperties": partial(_additional_properties, matches),
        "multipleOf": _multiple_of,
        "uniqueItems": unique_items,
    }


def _pattern(matches: Matcher, validator: Any, pattern: Any, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{value[:80]!r} does not match {pattern}")


def _pattern_properties(matches: Matcher, validator: Any, patterns: Any, value: Any, schema: Any) -> Errors:
    for key in value if isinstance(value, Mapping) else ():
        for pattern, member in patterns.items():
            if matches(pattern, key):
                yield from validator.descend(value[key], member, path=key, schema_path=pattern)


def _additional_properties(matches: Matcher, validator: Any, extra: Any, value: Any, schema: Any) -> Errors:
    named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key in value if isinstance(value, Mapping) else ():
        if key in named or any(matches(pattern, key) for pattern in patterns):
            continue
        if extra is False:
            yield ValidationError("the schema does not allow this key", path=[key])
        else:
            yield from validator.descend(value[key], extra, path=key)


def _multiple_of(validator: Any, step: Any, value: Any, schema: Any) -> Errors:
    """In decimal: as floats, 0.07 is no multiple of 0.01."""
    if is_number(value) and Fraction(repr(value + 0)) % Fraction(repr(step + 0)):
        yield ValidationError(f"{value} is not a multiple of {step}")


def unique_items(validator: Any, unique: Any, value: Any, schema: Any) -> Errors:
    """The stock rule takes quadratic time over objects."""
    if unique and validator.is_type(value, "array") and len({_identity(item) for item in value}) < len(value):
        yield ValidationError("its items must all differ")


def _identity(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{name!r}:{_identity(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "[" + ",".join(map(_identity, value)) + "]"
    if isinstance(value, float):
        return repr(int(value) if value.is_integer() else float(value))
    return repr(value)
