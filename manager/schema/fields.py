"""The kinds of field that hold one plain value."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.schema.resolve import Schema, dict_at, list_at
from manager.schema.values import (
    Malformed,
    Unparsed,
    decode,
    encode,
    identity,
    is_integer,
    is_number,
    parse_number,
    preview,
)

if TYPE_CHECKING:
    from manager.schema.tree import Tree

OTHER_KIND = 1_000_000  # the `misfit` of a value that a field does not hold
_LONGEST_BESIDE_A_FORMAT = 40  # of a pattern in a hint: a longer one only spells the format out


class Field:
    """Any JSON value: what a schema gets when it leaves the value open."""

    noun = "JSON"
    plural = "values"
    plain = False  # one short line of text holds it
    bounds = ("", "", "")  # the keywords for least and most, and the unit

    def __init__(self, schema: Schema, tree: "Tree", *, nullable: bool = False) -> None:
        self.schema = schema
        self.tree = tree
        self.nullable = nullable

    @property
    def empty(self) -> str:
        """The JSON of its empty value, if it has one."""
        return ""

    @property
    def variants(self) -> list["Field"]:
        return [self]

    def holds(self, value: object) -> bool:
        """Whether the value is of this kind. Bounds and patterns are for validation."""
        return True

    def misfit(self, value: object, depth: int = 3) -> int:
        """How badly the value suits this shape; 0 is best."""
        return 0 if self.holds(value) or (value is None and self.nullable) else OTHER_KIND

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
            return (Unparsed if self.plain else Malformed).because(text, str(error))

    def text_at(self, keyword: str) -> str:
        text = self.schema.get(keyword)
        return text if isinstance(text, str) else ""

    @property
    def title(self) -> str:
        return one_line(self.text_at("title"), 80)

    @property
    def description(self) -> str:
        return self.text_at("description")

    @property
    def default(self) -> str:
        return preview(self.schema["default"]) if "default" in self.schema else ""

    @property
    def examples(self) -> str:
        return ", ".join(map(preview, list_at(self.schema, "examples")[:3]))

    @property
    def kind(self) -> str:
        """Such as "list of strings"."""
        return self.noun

    @cached_property
    def hint(self) -> str:
        """Such as "integer · 1 to 100 · or null"."""
        step, pattern = self.schema.get("multipleOf"), self.text_at("pattern")
        if self.text_at("format") and len(pattern) > _LONGEST_BESIDE_A_FORMAT:
            pattern = ""
        parts = (
            self.kind,
            one_line(self.text_at("format") or self.text_at("contentEncoding"), 30),
            self._range(),
            f"multiple of {preview(step)}" if is_number(step) else "",
            "or null" * self.nullable,
            "deprecated" * (self.schema.get("deprecated") is True),
            pattern and f"matches {one_line(pattern)}",
        )
        return " · ".join(filter(None, parts))

    def _range(self) -> str:
        low, high, unit = self.bounds
        least, most = self._bound(low), self._bound(high)
        above, below = self._bound("exclusiveMinimum"), self._bound("exclusiveMaximum")
        if least and most:
            return f"{least}{unit}" if least == most else f"{least} to {most}{unit}"
        start = f"over {above}" if above else least and f"{least} or more{unit}"
        end = f"under {below}" if below else most and f"up to {most}{unit}"
        return ", ".join(filter(None, (start, end)))

    def _bound(self, keyword: str) -> str:
        bound = self.schema.get(keyword, "")
        # Generators write 2^53 - 1 where they mean no bound at all.
        return preview(bound) if is_number(bound) and abs(bound) < 2**53 - 1 else ""


class TextField(Field):
    noun, plural, empty, plain = "string", "strings", '""', True
    bounds = ("minLength", "maxLength", " characters")

    def holds(self, value: object) -> bool:
        return isinstance(value, str)

    def parse(self, text: str) -> Any:
        return text


class NumberField(Field):
    noun, plural, plain = "number", "numbers", True
    bounds = ("minimum", "maximum", "")

    def holds(self, value: object) -> bool:
        return is_number(value)

    def parse(self, text: str) -> Any:
        return parse_number(text)


class IntegerField(NumberField):
    noun, plural = "integer", "integers"

    def holds(self, value: object) -> bool:
        return is_integer(value)

    def parse(self, text: str) -> Any:
        return parse_number(text, integer=True)


def _reads_as_it_is(text: str) -> bool:
    return 0 < len(text) <= 200 and text.isprintable() and text == " ".join(text.split())


class ChoiceField(Field):
    """An `enum`, a `const`, a boolean, null, or a schema that nothing fits."""

    @cached_property
    def options(self) -> list[Any]:
        options = list_at(self.schema, "enum")
        return [*options, None] if self.nullable else options

    @cached_property
    def spellings(self) -> list[str]:
        """Strings go without quotes, unless that would hide something or make two options look alike."""
        written = {preview(option) for option in self.options if not isinstance(option, str)}
        return [
            option
            if isinstance(option, str) and _reads_as_it_is(option) and option not in written
            else preview(option, 200)
            for option in self.options
        ]

    @cached_property
    def labels(self) -> list[str]:
        """A title never hides the value that is sent."""
        if not (titles := dict_at(self.schema, "enumNames")):
            return self.spellings
        return [
            f"{one_line(title)} ({spelling})"
            if isinstance(title := titles.get(identity(option)), str) and title not in ("", spelling)
            else spelling
            for option, spelling in zip(self.options, self.spellings, strict=True)
        ]

    @property
    def empty(self) -> str:
        """With one option there is nothing to choose."""
        return encode(self.options[0]).decode() if len(self.options) == 1 else ""

    @property
    def kind(self) -> str:
        options = list_at(self.schema, "enum")
        if len(options) == 2 and all(isinstance(option, bool) for option in options):
            return "boolean"
        if len(options) == 1:
            return f"always {preview(options[0], 40)}" if options[0] is not None else "null"
        return f"one of {len(options):,}" if options else "not allowed"

    @property
    def plural(self) -> str:  # type: ignore[override]
        return "booleans" if self.kind == "boolean" else "choices"

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {identity(option): index for index, option in enumerate(self.options)}

    def index(self, value: object) -> int | None:
        return self._indexes.get(identity(value))

    def holds(self, value: object) -> bool:
        return self.index(value) is not None

    def parse(self, text: str) -> Any:
        if self.holds(text):
            return text
        if text in self.spellings:
            return self.options[self.spellings.index(text)]
        if not self.options:
            raise DeckError("The schema allows no value here")
        raise DeckError(f"Choose one of {one_line(', '.join(self.spellings))}")
