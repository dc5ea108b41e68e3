"""Whether raw JSON of any size fits a schema, for a worker thread.

A form's validation has milliseconds and passes over what it cannot judge. This one either checks every
rule or says why not. It reads large values as it goes, so that no step holds the GIL for long.
"""

import json
import re
import time
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import attrs
import msgspec
from jsonschema import Draft202012Validator, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from manager.base import rawjson
from manager.base.text import one_line
from manager.schema.patterns import matches
from manager.schema.rules import safe_rules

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
    rules = safe_rules(_matches)
    if "unevaluatedProperties" in draft.VALIDATORS:
        rules["unevaluatedProperties"] = _if_keys_are_quick(draft.VALIDATORS["unevaluatedProperties"], schema)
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


def _matches(pattern: str, text: str) -> bool:
    try:
        return matches(pattern, text, PATTERN_SECONDS)
    except TimeoutError:
        raise _Obstacle(f"the pattern {one_line(pattern, 60)} is too slow") from None


def _if_keys_are_quick(rule: Any, root: object) -> Any:
    """The stock rule matches keys with `re`, which nothing can interrupt: let only simple patterns by."""
    risky = next((each for each in _key_patterns(root) if not _SIMPLE_PATTERN.fullmatch(each)), None)

    def refuse(validator: Any, setting: Any, value: Any, schema: Any) -> None:
        if risky and validator.is_type(value, "object"):
            raise _Obstacle(f"the key pattern {one_line(risky, 60)} could be too slow")

    return refuse if risky else rule


_SIMPLE_PATTERN = re.compile(r"[^(*+?{]*+([*+?]|\{[\d,]+\})?[^(*+?{]*+")  # no group, one repeat


def _key_patterns(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(patterns := schema.get("patternProperties"), dict):
            yield from patterns
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _key_patterns(part)


def _shortened(message: str) -> str:
    """A message opens with the value, however long, and ends with the rule."""
    return one_line(message if len(message) <= 200 else f"{message[:80]} … {message[-110:]}")
