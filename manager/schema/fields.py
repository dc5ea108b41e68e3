"""A JSON Schema as a tree of fields.

Children are made when first asked for, so a recursive or enormous schema costs only what is opened.
A new construct is a subclass of `Field` and a row in `KINDS`.
"""

from functools import cached_property
from typing import Any

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.schema.resolve import Schema, unwrap
from manager.schema.values import Unparsed, decode, is_integer, is_number, parse_number, preview

_COMBINERS = ("anyOf", "oneOf", "allOf")
_SHAPES = {"$ref", "type", "properties", "items", "enum", "const", *_COMBINERS}


class Field:
    """Any JSON value: what a schema gets when no other kind claims it."""

    noun = "JSON"
    plural = "values"
    empty = ""  # the JSON of this kind's empty value, if it has one
    plain = False  # one short line of text holds it
    bounds = ("", "", "")  # the keywords for least and most, and the unit

    def __init__(self, schema: Schema, root: object, *, nullable: bool = False) -> None:
        self.schema = schema
        self.root = root
        self.nullable = nullable

    @staticmethod
    def claims(schema: Schema) -> bool:
        return True

    def holds(self, value: object) -> bool:
        """Whether the value is of this kind. Bounds and patterns are for validation."""
        return True

    def parse(self, text: str) -> Any:
        """The value that typed text stands for, or a DeckError."""
        try:
            value = decode(text)
        except DeckError as error:
            raise DeckError(f"Not valid JSON: {error}") from None
        if not self.holds(value):
            raise DeckError(f"Enter the {self.noun} as JSON, such as {self.empty}")
        return value

    def read(self, text: str) -> Any:
        """Like `parse`, but text that makes no value is kept, as `Unparsed`."""
        try:
            return self.parse(text)
        except DeckError as error:
            return Unparsed.because(text, str(error))

    @property
    def description(self) -> str:
        text = self.schema.get("description")
        return text if isinstance(text, str) else ""

    @property
    def default(self) -> str:
        return preview(self.schema["default"]) if "default" in self.schema else ""

    @property
    def hint(self) -> str:
        """Such as "integer · 1 to 100 · or null"."""
        named = self.schema.get("format")
        parts = (self.noun, one_line(named, 30) if isinstance(named, str) else "", self._range())
        return " · ".join(filter(None, (*parts, "or null" if self.nullable else "")))

    def _range(self) -> str:
        *keywords, unit = self.bounds
        # Generators write 2^53 - 1 where they mean no bound at all.
        least, most = (
            preview(bound)
            if is_number(bound := self.schema.get(keyword, "")) and abs(bound) < 2**53 - 1
            else ""
            for keyword in keywords
        )
        if least and most:
            return f"{least} to {most}{unit}"
        return f"{least} or more{unit}" if least else f"up to {most}{unit}" if most else ""


class TextField(Field):
    noun, plural, empty, plain = "string", "strings", '""', True
    bounds = ("minLength", "maxLength", " characters")

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "string"

    def holds(self, value: object) -> bool:
        return isinstance(value, str)

    def parse(self, text: str) -> Any:
        return text


class NumberField(Field):
    noun, plural, plain = "number", "numbers", True
    bounds = ("minimum", "maximum", "")

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "number"

    def holds(self, value: object) -> bool:
        return is_number(value)

    def parse(self, text: str) -> Any:
        return parse_number(text)


class IntegerField(NumberField):
    noun, plural = "integer", "integers"

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "integer"

    def holds(self, value: object) -> bool:
        return is_integer(value)

    def parse(self, text: str) -> Any:
        return parse_number(text, integer=True)


class ChoiceField(Field):
    plural = "choices"

    @staticmethod
    def claims(schema: Schema) -> bool:
        options = _options(schema)
        return bool(options) and not any(isinstance(option, dict | list) for option in options)

    @cached_property
    def options(self) -> list[Any]:
        options = _options(self.schema)
        return [*options, None] if self.nullable and None not in options else options

    @cached_property
    def labels(self) -> list[str]:
        """Strings go without quotes, unless that would hide something or make two options look alike."""
        written = {preview(option) for option in self.options if not isinstance(option, str)}
        return [
            option
            if isinstance(option, str) and option and option == one_line(option) and option not in written
            else preview(option, 200)
            for option in self.options
        ]

    @property
    def hint(self) -> str:
        return f"one of {sum(option is not None for option in self.options):,}" + " · or null" * self.nullable

    def index(self, value: object) -> int | None:
        same = (i for i, option in enumerate(self.options) if option == value and type(option) is type(value))
        return next(same, None)

    def holds(self, value: object) -> bool:
        return self.index(value) is not None

    def parse(self, text: str) -> Any:
        if self.holds(text):
            return text
        if text in self.labels:
            return self.options[self.labels.index(text)]
        raise DeckError(f"Choose one of {one_line(', '.join(self.labels))}")


class BooleanField(ChoiceField):
    plural = "booleans"

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "boolean"

    @cached_property
    def options(self) -> list[Any]:
        return [True, False, None] if self.nullable else [True, False]

    @property
    def hint(self) -> str:
        return "boolean" + " · or null" * self.nullable


class ListField(Field):
    noun, plural, empty = "list", "lists", "[]"
    bounds = ("minItems", "maxItems", " items")

    @staticmethod
    def claims(schema: Schema) -> bool:
        is_tuple = "prefixItems" in schema or isinstance(schema.get("items"), list)
        return schema.get("type") == "array" and not is_tuple and not _is_combined(schema)

    @cached_property
    def item(self) -> Field:
        return field_for(self.schema.get("items"), self.root)

    @property
    def hint(self) -> str:
        return super().hint.replace(self.noun, f"list of {self.item.plural}", 1)

    def holds(self, value: object) -> bool:
        return isinstance(value, list)


class ObjectField(Field):
    noun, plural, empty = "object", "objects", "{}"

    @staticmethod
    def claims(schema: Schema) -> bool:
        properties = schema.get("properties")
        is_object = schema.get("type", "object") == "object"
        return is_object and isinstance(properties, dict) and bool(properties) and not _is_combined(schema)

    @cached_property
    def required(self) -> dict[str, None]:
        names = self.schema.get("required")
        return (
            dict.fromkeys(name for name in names if isinstance(name, str)) if isinstance(names, list) else {}
        )

    @cached_property
    def names(self) -> list[str]:
        """The declared properties, then those that are required without being declared."""
        return list(self.properties | self.required)

    @property
    def open(self) -> bool:
        """Whether the schema invites keys that it does not name."""
        return (
            self.schema.get("additionalProperties", False) is not False or "patternProperties" in self.schema
        )

    def member(self, name: str) -> Field:
        return field_for(self.properties.get(name, self.schema.get("additionalProperties")), self.root)

    def holds(self, value: object) -> bool:
        return isinstance(value, dict)

    @property
    def properties(self) -> Schema:
        properties = self.schema.get("properties")
        return properties if isinstance(properties, dict) else {}


class MapField(Field):
    """An object whose keys are free, or depend on a branch."""

    noun, plural, empty = "object", "objects", "{}"

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "object"

    def holds(self, value: object) -> bool:
        return isinstance(value, dict)


class TupleField(Field):
    """A list whose items differ by position, or depend on a branch."""

    noun, plural, empty = "list", "lists", "[]"

    @staticmethod
    def claims(schema: Schema) -> bool:
        return schema.get("type") == "array"

    def holds(self, value: object) -> bool:
        return isinstance(value, list)


KINDS: tuple[type[Field], ...] = (  # the first to claim a schema gets it
    ChoiceField,
    BooleanField,
    TextField,
    IntegerField,
    NumberField,
    ListField,
    TupleField,
    ObjectField,
    MapField,
    Field,
)


def field_for(node: object, root: object) -> Field:
    schema, nullable = unwrap(node, root)
    return next(kind for kind in KINDS if kind.claims(schema))(schema, root, nullable=nullable)


def root_field(root: object) -> ObjectField | MapField:
    """The field for a tool's whole arguments, given any JSON at all as its schema."""
    schema, _ = unwrap(root, root)
    field = ObjectField(schema, root)
    says_none = schema.get("properties") == {} or schema.get("additionalProperties") is False
    is_bare = (
        says_none and schema.get("type", "object") == "object" and not (field.open or _is_combined(schema))
    )
    return field if is_bare or ObjectField.claims(schema) else MapField(schema, root)


def _options(schema: Schema) -> list[Any]:
    options = [schema["const"]] if "const" in schema else schema.get("enum")
    return options if isinstance(options, list) else []


def _is_combined(schema: Schema) -> bool:
    """Whether branches change the shape. Those that only add rules, such as `required`, do not."""
    branches = (branch for key in _COMBINERS if isinstance(schema.get(key), list) for branch in schema[key])
    return any(isinstance(branch, dict) and not _SHAPES.isdisjoint(branch) for branch in branches)
