"""The kinds of field that hold other fields. Those are made when first asked for."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from manager.base.text import one_line
from manager.schema.fields import OTHER_KIND, ChoiceField, Field
from manager.schema.patterns import matches
from manager.schema.resolve import CONDITIONALS, UNIONS, Schema, dict_at, list_at
from manager.schema.values import is_integer

if TYPE_CHECKING:
    from manager.schema.tree import Tree

_ABOUT_OTHER_KEYS = ("additionalProperties", "patternProperties", "unevaluatedProperties")
_MOST_CASES = 500
_MOST_SAMPLED = 12  # parts of a value, in judging which variant it is
_WRONG_PART, _MISSING_KEY, _UNNAMED_KEY = 100, 10, 1


class ListField(Field):
    """A tuple too: its first items each have a schema of their own."""

    noun, plural, empty = "list", "lists", "[]"
    bounds = ("minItems", "maxItems", " items")

    @cached_property
    def prefix(self) -> list[Any]:
        return list_at(self.schema, "prefixItems")

    @cached_property
    def item(self) -> Field:
        return self.tree.field(self.schema.get("items"))

    def item_at(self, index: int) -> Field:
        return self.tree.field(self.prefix[index]) if index < len(self.prefix) else self.item

    @property
    def least(self) -> int:
        least = self.schema.get("minItems", 0)
        return int(least) if is_integer(least) else 0

    @property
    def grows(self) -> bool:
        """Whether items may follow those of the tuple."""
        is_full = self.prefix and self.schema.get("maxItems") == len(self.prefix)
        return not is_full and self.schema.get("items") is not False

    @property
    def kind(self) -> str:
        return "tuple" if self.prefix else f"list of {self.item.plural}"

    def holds(self, value: object) -> bool:
        return isinstance(value, list)

    def misfit(self, value: object, depth: int = 3) -> int:
        if not (isinstance(value, list) and depth):
            return super().misfit(value)
        parts = (self.item_at(at).misfit(item, depth - 1) for at, item in enumerate(value[:_MOST_SAMPLED]))
        return sum(min(part, _WRONG_PART) for part in parts) + _MISSING_KEY * (len(value) < self.least)


class ObjectField(Field):
    """A map too: it is an object that names no properties."""

    noun, plural, empty = "object", "objects", "{}"
    bounds = ("minProperties", "maxProperties", " keys")
    tag: str | None = None  # the discriminator of the union that it is a variant of

    @cached_property
    def required(self) -> dict[str, None]:
        return dict.fromkeys(name for name in list_at(self.schema, "required") if isinstance(name, str))

    @cached_property
    def properties(self) -> Schema:
        return dict_at(self.schema, "properties")

    @cached_property
    def conditional(self) -> dict[str, list[Any]]:
        """The schemas that `then`, `else` and dependent schemas give each property."""
        found: dict[str, list[Any]] = {}
        cases = list(list_at(self.schema, CONDITIONALS))
        followed: set[int] = set()
        for case in islice(cases, _MOST_CASES):
            flat = self.tree.flatten([case], followed)
            for name, node in dict_at(flat, "properties").items():
                if node is not False and node not in found.setdefault(name, []):
                    found[name].append(node)
            cases += list_at(flat, CONDITIONALS)
            cases += [
                branch for union in list_at(flat, UNIONS) if isinstance(union, list) for branch in union
            ]
        return found

    @cached_property
    def names(self) -> dict[str, None]:
        """The declared properties, the conditional ones, and those required without being declared."""
        return dict.fromkeys([*self.properties, *self.conditional, *self.required])

    @property
    def allows_more(self) -> bool:
        """Whether it takes keys that it does not name."""
        rest = self.schema.get("additionalProperties", self.schema.get("unevaluatedProperties"))
        return rest is not False or "patternProperties" in self.schema

    @property
    def is_map(self) -> bool:
        """Whether it says so outright. JSON Schema allows other keys unless told not to."""
        stated = _ABOUT_OTHER_KEYS if self.names else (*_ABOUT_OTHER_KEYS, "propertyNames", "minProperties")
        return self.allows_more and any(keyword in self.schema for keyword in stated)

    def needs(self, name: str) -> bool:
        """Whether it must be sent. Generators such as zod also require what they have a default for."""
        if name not in self.required:
            return False
        member = self.member(name)
        return (
            not member.default or name == self.tag or (isinstance(member, ChoiceField) and bool(member.empty))
        )

    @property
    def kind(self) -> str:
        if self.names or not self.allows_more:
            return self.noun
        patterns = list(dict_at(self.schema, "patternProperties").values())
        values = self.tree.field(
            patterns[0] if len(patterns) == 1 else self.schema.get("additionalProperties")
        )
        return f"map of {values.plural}"

    @property
    def key_hint(self) -> str:
        rules = self.tree.field({"allOf": [self.schema.get("propertyNames")], "type": "string"})
        if isinstance(rules, ChoiceField):
            return one_line(", ".join(rules.spellings))
        patterns = [*dict_at(self.schema, "patternProperties"), rules.text_at("pattern")]
        return one_line(" or ".join(filter(None, patterns)))

    def member(self, name: str) -> Field:
        nodes = [self.properties[name]] if name in self.properties else []
        for pattern, node in dict_at(self.schema, "patternProperties").items():
            with suppress(TimeoutError, ValueError):
                if matches(pattern, name):
                    nodes.append(node)
        cases = self.conditional.get(name)
        if not nodes and cases:
            return self.tree.field({"anyOf": cases})
        nodes = nodes or [self.schema.get("additionalProperties", self.schema.get("unevaluatedProperties"))]
        field = self.tree.field(nodes[0] if len(nodes) == 1 else {"allOf": nodes})
        is_vague = type(field) is Field or (isinstance(field, ObjectField) and not field.properties)
        return self.tree.field({"allOf": nodes, "anyOf": [*cases, {}]}) if cases and is_vague else field

    def holds(self, value: object) -> bool:
        return isinstance(value, dict)

    def misfit(self, value: object, depth: int = 3) -> int:
        if not (isinstance(value, dict) and depth):
            return super().misfit(value)
        named = [name for name in value if name in self.names]
        unnamed = [name for name in value if name not in self.names]
        sampled = named[: _MOST_SAMPLED * depth] + unnamed[:_MOST_SAMPLED]
        return min(
            OTHER_KIND - 1,
            sum(min(self.member(name).misfit(value[name], depth - 1), _WRONG_PART) for name in sampled)
            + _MISSING_KEY * sum(name not in value for name in self.required)
            + _UNNAMED_KEY * min(len(unnamed), _MOST_SAMPLED),
        )


class UnionField(Field):
    """Two or more variants, none of them a union itself."""

    def __init__(self, schema: Schema, tree: "Tree", branches: list[Field], *, nullable: bool) -> None:
        super().__init__(schema, tree, nullable=nullable)
        self._branches = sorted(branches, key=lambda branch: type(branch) is Field)

    @cached_property
    def discriminator(self) -> str | None:
        """The property whose fixed value tells the objects apart."""
        objects = [branch for branch in self._branches if isinstance(branch, ObjectField)]
        if len(objects) < 2:
            return None
        stated = dict_at(self.schema, "discriminator").get("propertyName")
        for name in ([stated] if isinstance(stated, str) else []) + list(objects[0].properties)[:50]:
            if all(_tag(each, name) for each in objects) and len({_tag(each, name) for each in objects}) > 1:
                return name
        return None

    @cached_property
    def variants(self) -> list[Field]:
        """Generators leave a discriminator optional when it has a default, yet servers need it."""
        return [self._tagged(branch) for branch in self._branches]

    def _tagged(self, branch: Field) -> Field:
        if self.discriminator is None or not isinstance(branch, ObjectField):
            return branch
        tagged = ObjectField(branch.schema | {"required": [*branch.required, self.discriminator]}, self.tree)
        tagged.tag = self.discriminator
        return tagged

    @cached_property
    def labels(self) -> list[str]:
        labels = [self._label(variant) for variant in self.variants]
        uses = Counter(labels)
        return [f"{label} ({at + 1})" if uses[label] > 1 else label for at, label in enumerate(labels)]

    @property
    def kind(self) -> str:
        kinds = list(dict.fromkeys(branch.kind.removeprefix("always ") for branch in self._branches))
        return " or ".join(kinds) if 1 < len(kinds) <= 3 else f"one of {len(self._branches)} variants"

    def holds(self, value: object) -> bool:
        return any(branch.holds(value) for branch in self._branches)

    def misfit(self, value: object, depth: int = 3) -> int:
        if value is None and self.nullable:
            return 0
        return min(branch.misfit(value, depth // 2) for branch in self._branches)

    def variant_for(self, value: object, current: Field) -> Field:
        """The one that suits the value best; `current` wins a tie."""
        return min(
            (current, *self.variants),
            key=lambda each: each.misfit(value) + _UNNAMED_KEY * _MOST_SAMPLED * (type(each) is Field),
        )

    def _label(self, variant: Field) -> str:
        if not isinstance(variant, ObjectField):
            return " · ".join(filter(None, (variant.title, variant.hint)))
        if self.discriminator is not None:
            tag = f"{one_line(self.discriminator, 40)}: {_tag(variant, self.discriminator)}"
            return " · ".join(filter(None, (tag, variant.title)))
        names = one_line(", ".join(islice(variant.required | variant.names, 6)), 80)
        return variant.title or (f"object · {names}" if names else variant.kind)


def _tag(field: ObjectField, name: str) -> str:
    member = field.member(name) if name in field.properties else None
    if isinstance(member, ChoiceField) and len(member.options) <= 3 and member.kind != "boolean":
        return ", ".join(member.spellings)
    return ""
