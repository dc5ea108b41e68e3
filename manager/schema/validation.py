"""What is wrong with a value, in words for the person. The schema's own faults are never held against it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from manager.base.text import one_line
from manager.schema.values import pointer, preview, unparsed_in

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MESSAGES = {
    "type": "Must be of type {}",
    "enum": "Must be one of {}",
    "const": "Must be {}",
    "minimum": "Must be at least {}",
    "maximum": "Must be at most {}",
    "exclusiveMinimum": "Must be more than {}",
    "exclusiveMaximum": "Must be less than {}",
    "multipleOf": "Must be a multiple of {}",
    "minLength": "Too short: the least length is {}",
    "maxLength": "Too long: the greatest length is {}",
    "minItems": "Too few items: the least is {}",
    "maxItems": "Too many items: the most is {}",
    "uniqueItems": "Items must all differ",
    "required": "Required",
    "additionalProperties": "The schema does not allow this key",
    "anyOf": "Must fit one of the schema's alternatives",
    "oneOf": "Must fit exactly one of the schema's alternatives",
}


@dataclass(frozen=True)
class Problem:
    pointer: str  # "" for the arguments as a whole
    message: str


def find_problems(schema: object, value: object) -> list[Problem]:
    """At most one for each place. Any thread may ask."""
    found = {place: text.reason for place, text in unparsed_in(value)}
    if "" not in found:
        from manager.schema.validator import errors_in  # jsonschema is slow to import

        for error in errors_in(schema, value):
            for cause in _causes(error):
                found.setdefault(pointer(*cause.absolute_path), _message(cause))
    return [Problem(*item) for item in found.items()]


def _causes(error: "ValidationError") -> Iterator["ValidationError"]:
    """Where just one alternative has the value's type and tag, its complaints are the useful ones."""
    context = error.context or []
    ruled_out = {
        each.relative_schema_path[0] for each in context if each.validator == "type" and not each.path
    }
    tagged = {each.relative_schema_path[0] for each in context if len(each.path) == 1 and _is_fixed(each)}
    if len({each.relative_schema_path[0] for each in context if each.relative_schema_path} - ruled_out) > 1:
        ruled_out |= tagged
    left = [
        each
        for each in context
        if each.relative_schema_path and each.relative_schema_path[0] not in ruled_out
    ]
    if len({each.relative_schema_path[0] for each in left}) == 1:
        for each in left:
            yield from _causes(each)
    else:
        yield error


def _is_fixed(error: "ValidationError") -> bool:
    options = error.validator_value
    return error.validator == "const" or (
        error.validator == "enum" and isinstance(options, list) and len(options) == 1
    )


def _message(error: "ValidationError") -> str:
    if error.validator is None:
        return "The schema allows no value here"
    if error.validator == "pattern":
        return one_line(f"Must match {error.validator_value}")
    if template := _MESSAGES.get(str(error.validator)):
        return template.format(preview(error.validator_value, 120))
    return one_line(error.message)
