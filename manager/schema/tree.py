"""A JSON Schema as a tree of fields. A recursive or enormous one costs only what is opened."""

from typing import Any

from manager.schema.containers import ListField, ObjectField, UnionField
from manager.schema.fields import ChoiceField, Field, IntegerField, NumberField, TextField
from manager.schema.references import References
from manager.schema.resolve import NOTES, UNIONS, Schema, dict_at, flatten, list_at
from manager.schema.values import identity

KINDS: dict[str, type[Field]] = {
    "string": TextField,
    "integer": IntegerField,
    "number": NumberField,
    "array": ListField,
    "object": ObjectField,
}
_OPTIONS: dict[str, list[Any]] = {"boolean": [True, False], "null": [None]}
_IMPLIED_TYPES = {
    **dict.fromkeys(("properties", "additionalProperties", "patternProperties"), "object"),
    **dict.fromkeys(("items", "prefixItems"), "array"),
}
_SHAPING = {
    *("$ref", "$dynamicRef", "type", "enum", "const", "anyOf", "oneOf", "allOf"),
    *_IMPLIED_TYPES,
}
_MOST_BRANCHES = 2_000  # unions within unions multiply


class Tree:
    def __init__(self, root: object) -> None:
        self._references = References(root)
        self._made: dict[int, tuple[object, Field]] = {}  # holds the node, so that its id stays its own

    def flatten(self, nodes: list[Any], followed: set[int]) -> Schema:
        return flatten(nodes, self._references, followed)

    def field(self, node: object) -> Field:
        if id(node) not in self._made:
            self._made[id(node)] = (node, self._make(node))
        return self._made[id(node)][1]

    def _make(self, node: object) -> Field:
        followed: set[int] = set()
        whole = self.flatten([node], followed)
        branches = self._branches(whole, followed)
        notes = {key: whole[key] for key in NOTES if key in whole}
        choices = [branch for branch in branches if "enum" in branch]
        options = {identity(option): option for branch in choices for option in branch["enum"]}
        kinds = [branch for branch in branches if "enum" not in branch]
        numbers = [kind for kind in kinds if kind.get("type") == ["number"]]
        kinds = [  # `int | float` is one box for a number
            kind
            for kind in kinds
            if kind.get("type") != ["integer"] or kind | {"type": ["number"]} not in numbers
        ]
        nullable = "null" in options and bool(kinds or len(options) > 1)
        if nullable:
            del options["null"]
        if options or not kinds:
            listed = [branch for branch in choices if branch["enum"] not in ([], [None])]
            choice = (listed[0] if len(listed) == 1 else {}) | {"enum": list(options.values())}
            place = branches.index(listed[0]) if listed else 0
            kinds.insert(
                place, choice | {"enumNames": _titles(choices) if len(listed) > 1 else _names(choices)}
            )
        if len(kinds) == 1:
            return self._single(kinds[0] | notes, nullable)
        stated = next((each["discriminator"] for each in (whole, *kinds) if "discriminator" in each), None)
        variants = [self._single(kind, False) for kind in kinds]
        return UnionField(notes | {"discriminator": stated}, self, variants, nullable=nullable)

    def _single(self, schema: Schema, nullable: bool) -> Field:
        kind = ChoiceField if "enum" in schema else KINDS[schema["type"][0]] if "type" in schema else Field
        return kind(schema, self, nullable=nullable)

    def _branches(self, whole: Schema, followed: set[int]) -> list[Schema]:
        """Every alternative, each with an `enum`, one type, or neither."""
        found: list[Schema] = []
        waiting = [(whole, followed)]
        spare = _MOST_BRANCHES
        while waiting:
            schema, followed = waiting.pop()
            unions = [union for union in list_at(schema, UNIONS) if _changes_shape(union)]
            if not unions or spare <= 0:
                found += _by_type(schema)
                continue
            shared = {key: setting for key, setting in schema.items() if key not in NOTES}
            shared[UNIONS] = unions[1:]
            spare -= len(unions[0])
            for branch in reversed(unions[0]):
                within = set(followed)
                waiting.append((self.flatten([branch, shared], within), within))
        return found


def root_field(root: object) -> Field:
    """The field for a tool's arguments, given any JSON at all as its schema. Each variant is an object."""
    tree = Tree(root)
    field = tree.field({"type": "object", "allOf": [root]})
    if isinstance(field, ObjectField) and not field.names and (not isinstance(root, dict) or "$ref" in root):
        # The schema may be broken, and the tool still take arguments.
        return ObjectField({"additionalProperties": True} | field.schema, tree)
    if all(isinstance(each, ObjectField) for each in field.variants):
        return field
    return ObjectField({"additionalProperties": True}, tree)


def _changes_shape(union: object) -> bool:
    """Branches that only add rules, such as `required`, do not."""
    return isinstance(union, list) and any(
        isinstance(branch, dict) and not _SHAPING.isdisjoint(branch) for branch in union
    )


def _by_type(schema: Schema) -> list[Schema]:
    types = schema.get("type")
    if types == []:
        return []
    if "enum" in schema:
        # Generators often add null to the types and forget the options.
        return [schema, {"enum": [None]}] if types and "null" in types else [schema]
    if types is None:
        implied = [name for keyword, name in _IMPLIED_TYPES.items() if keyword in schema]
        types = implied[:1]
    if "number" in types:
        types = [name for name in types if name != "integer"]
    split = [schema | ({"enum": _OPTIONS[name]} if name in _OPTIONS else {"type": [name]}) for name in types]
    return split or [schema]


def _names(choices: list[Schema]) -> Schema:
    return {key: name for choice in choices for key, name in dict_at(choice, "enumNames").items()}


def _titles(choices: list[Schema]) -> Schema:
    return _names(choices) | {
        identity(choice["enum"][0]): choice.get("title") or choice.get("description")
        for choice in choices
        if len(choice["enum"]) == 1
    }
