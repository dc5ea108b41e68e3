"""Whether raw JSON of any size fits a schema, for a worker thread.

A form's validation has milliseconds and passes over what it cannot judge. This one either checks every
rule or says why not. It reads large values as it goes, so that no step holds the GIL for long.
"""

import json
import math
import time
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import attrs
import msgspec
import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from manager.base import rawjson
from manager.base.text import one_line
from manager.schema.values import is_number

SECONDS = 30  # of processor time
PATTERN_SECONDS = 0.5
PARSED_WHOLE_BYTES = 50_000


class _Obstacle(Exception):
    """Says why the check cannot go on."""


def conformance(
    schema: object, value: msgspec.Raw, most: int, abandoned: Callable[[], bool]
) -> tuple[list[str], str]:
    """Up to `most` problems, each as `path: what`, and what stopped the check, if anything did."""
    problems: list[str] = []
    try:
        for error in islice(_validator(schema, abandoned).iter_errors(_read(value)), most):
            cause = best_match([error])
            problems.append(f"{one_line(cause.json_path)}: {_shortened(cause.message)}")
    except _Obstacle as obstacle:
        return problems, str(obstacle)
    except Unresolvable as error:
        return problems, f"its reference {one_line(error.ref)} leads outside it or nowhere"
    except (RecursionError, rawjson.NotJsonError):
        return problems, "it or the value is nested too deeply"
    except Exception as error:  # a malformed schema can raise anything
        return problems, f"a rule cannot be applied ({one_line(str(error), 100)})"
    return problems, ""


def _validator(schema: Any, abandoned: Callable[[], bool]) -> Any:
    if not isinstance(schema, dict | bool):
        raise _Obstacle("it is not a schema")
    deadline = time.thread_time() + SECONDS

    def evolve(validator: Any, **changes: Any) -> Any:
        if abandoned() or time.thread_time() > deadline:
            raise _Obstacle(f"that takes over {SECONDS} s")
        return attrs.evolve(validator, **changes)

    draft: Any = validators.validator_for(schema, default=Draft202012Validator)
    rules = {"pattern": _pattern, "multipleOf": _multiple_of, "uniqueItems": _unique_items}
    for name in ("patternProperties", "additionalProperties", "unevaluatedProperties"):
        if name in draft.VALIDATORS:
            rules[name] = _if_keys_are_quick(draft.VALIDATORS[name], schema)
    types = draft.TYPE_CHECKER.redefine_many(
        {
            "array": lambda _, value: isinstance(value, list | _Items),
            "object": lambda _, value: isinstance(value, dict | _Members),
        }
    )
    extended = validators.extend(draft, rules, type_checker=types)  # type: ignore[no-untyped-call]
    extended.evolve = evolve
    return extended(schema, registry=Registry())  # the default registry fetches


def _read(value: msgspec.Raw) -> Any:
    kind = rawjson.kind(value)
    if len(value) <= PARSED_WHOLE_BYTES or kind == "number":
        return json.loads(bytes(value).decode(errors="replace"), strict=False)
    return {"array": _Items, "object": _Members, "string": rawjson.text}[kind](value)


class _Items(Sequence[Any]):
    def __init__(self, value: msgspec.Raw) -> None:
        self._value = value
        self._ends = array("I", [1])
        self._ends.extend(rawjson.child_ends(value))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, place: Any) -> Any:
        chosen = range(len(self))[place]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return _read(rawjson.child(self._value, self._ends[chosen], self._ends[chosen + 1])[1])

    def __repr__(self) -> str:
        return "[…]"


class _Members(Mapping[str, Any]):
    def __init__(self, value: msgspec.Raw) -> None:
        self._members = dict(rawjson.children(value))

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __getitem__(self, name: str) -> Any:
        return _read(self._members[name])

    def __repr__(self) -> str:
        return "{…}"


def _search(pattern: str, text: str) -> bool:
    try:
        # Compiling has no time limit, and it unrolls counted repeats.
        if len(pattern) > 2000 or math.prod(int(n) or 1 for n in regex.findall(r"\{(\d+)", pattern)) > 10**5:
            raise TimeoutError
        return regex.search(pattern, text, timeout=PATTERN_SECONDS, concurrent=True) is not None
    except TimeoutError:
        raise _Obstacle(f"the pattern {one_line(pattern, 60)} is too slow") from None


def _pattern(validator: Any, pattern: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _search(pattern, value):
        yield ValidationError(f"{value[:80]!r} does not match {pattern}")


def _if_keys_are_quick(rule: Any, root: object) -> Any:
    """The stock rules match keys with `re`, which nothing can interrupt: let only simple patterns by."""
    risky = next((each for each in _key_patterns(root) if not _SIMPLE_PATTERN.fullmatch(each)), None)

    def refuse(validator: Any, setting: Any, value: Any, schema: Any) -> None:
        if risky and validator.is_type(value, "object"):
            raise _Obstacle(f"the key pattern {one_line(risky, 60)} could be too slow")

    return refuse if risky else rule


_SIMPLE_PATTERN = regex.compile(r"[^(*+?{]*+([*+?]|\{[\d,]+\})?[^(*+?{]*+")  # no group, one repeat


def _key_patterns(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(patterns := schema.get("patternProperties"), dict):
            yield from patterns
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _key_patterns(part)


def _multiple_of(validator: Any, step: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if is_number(value) and Fraction(repr(value)) % Fraction(repr(step)):  # in decimal, unlike the stock rule
        yield ValidationError(f"{value} is not a multiple of {step}")


def _unique_items(validator: Any, unique: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    """The stock rule takes quadratic time over objects."""
    if unique and validator.is_type(value, "array") and len({_identity(item) for item in value}) < len(value):
        yield ValidationError("its items must all differ")


def _identity(value: Any) -> str:
    if isinstance(value, dict | _Members):
        return "{" + ",".join(f"{name!r}:{_identity(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, list | _Items):
        return "[" + ",".join(map(_identity, value)) + "]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _shortened(message: str) -> str:
    """A message opens with the value, however long, and ends with the rule."""
    return one_line(message if len(message) <= 200 else f"{message[:80]} … {message[-110:]}")
