"""`jsonschema`, made safe for a schema that a server wrote: bounded in time, and offline.

A rule that is broken, unreachable or too slow is passed over; the server still checks it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import attrs
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from manager.schema.formats import SHAPES
from manager.schema.patterns import matches
from manager.schema.resolve import dict_at
from manager.schema.rules import Rule, safe_rules, unique_items
from manager.schema.tree import Tree
from manager.schema.values import is_integer

_SECONDS = 0.03  # of processor time, for one value
_FORMATS = {"date", "time", "date-time", "uri", "uri-reference", "uuid", "email", "ipv4", "ipv6"}
_LONGEST_FORMATTED = 2_000
_DEEPEST = 80
_MOST_COMPARED = 100  # items: telling them apart cannot be interrupted
_INVERTING = {
    "not",
    "oneOf",
    "if",
    "contains",
    "unevaluatedItems",
}  # here a rule passed over can cause an error


def errors_in(schema: object, value: Any) -> list[ValidationError]:
    if not isinstance(schema, dict):
        return []
    draft: Any = Draft202012Validator
    try:
        if isinstance(schema.get("$schema"), str):
            draft = validators.validator_for(schema, default=draft)
        validator = _guarded(draft)(schema, registry=Registry())  # the default registry fetches
        _run.tree = cache(lambda: Tree(schema))
        _run.deadline = time.thread_time() + _SECONDS
        return list(validator.iter_errors(value))
    except Exception:  # such as an `$id` that is no address
        return []


class _State(threading.local):
    """Of the validation under way on this thread."""

    tree: Callable[[], Tree]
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


def _unevaluated_properties(validator: Any, extra: Any, value: Any, schema: Any) -> None:
    raise TimeoutError  # the stock rule runs patterns with no time limit


def _required(validator: Any, names: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    """Reports at the missing key, where the form has a field. A default is the server's to fill in."""
    for key in names if isinstance(value, dict) and isinstance(names, list) else ():
        if not isinstance(key, str) or key in value:
            continue
        if _run.tree().field(dict_at(schema, "properties").get(key)).default:
            _run.passed_over += 1
        else:
            yield ValidationError("", path=[key])


def _unique_items(validator: Any, unique: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, list) and len(value) > _MOST_COMPARED:
        raise TimeoutError
    yield from unique_items(validator, unique, value, schema)


def _format(validator: Any, name: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    is_checked = name in _FORMATS and isinstance(value, str) and len(value) <= _LONGEST_FORMATTED
    if is_checked and not Draft202012Validator.FORMAT_CHECKER.conforms(value, name):
        yield ValidationError(f"Not a valid {name}" + f": write it as {SHAPES.get(name)}" * (name in SHAPES))


_RULES: dict[str, Rule] = safe_rules(_matches) | {
    "format": _format,
    "unevaluatedProperties": _unevaluated_properties,
    "required": _required,
    "uniqueItems": _unique_items,
}
