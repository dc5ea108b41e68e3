"""From values and trees back to a filter's text."""

import re
from decimal import Decimal
from typing import assert_never

from manager.traffic.filter.fields import FIELDS, Spec
from manager.traffic.filter.nodes import And, Compare, Field, Is, Node, Not, Or, Text
from manager.traffic.filter.parser import parse

_PLAIN = re.compile(r"(?!(?i:or|and|not)\Z)[\w*/.@][\w*/.@-]*")


def quote(value: str) -> str:
    """As a word or a field's value, in quotes only where it needs them."""
    if _PLAIN.fullmatch(value):
        return value
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def term(field: str, value: str, negated: bool = False) -> str:
    """With no field, a search for the text."""
    written = value if field and FIELDS[field].units else quote(value)
    if field:
        written = f"{field}:{written}"
    elif negated and re.match(r"\d", written):  # -5 would be a number
        written = f'"{written}"'
    return f"-{written}" if negated else written


def with_term(text: str, field: str, value: str, negated: bool = False) -> str:
    """A valid filter, narrowed by one more term. The term takes the place of its opposite."""
    node, added = parse(text), term(field, value, negated)
    terms = node.terms if isinstance(node, And) else (node,)
    if parse(added) in terms:
        return text
    opposite = parse(term(field, value, not negated))
    if opposite in terms:
        text = to_text(And(tuple(kept for kept in terms if kept != opposite)))
    elif isinstance(node, Or):
        text = to_text(And((node,)))
    return f"{text.strip()} {added}".lstrip()


def to_text(node: Node) -> str:
    """Parses to the same tree."""
    match node:
        case Text(text):
            return quote(text)
        case Field(name, value):
            return term(name, value)
        case Is(flag):
            return term("is", flag)
        case Compare(name, op, number):
            return term(name, _amount(FIELDS[name], op, number))
        case Not(Text(text)):
            return term("", text, negated=True)
        case Not(inner):
            return "-" + _grouped(inner, (And, Or, Not))
        case And(terms):
            return " ".join(_grouped(inner, (And, Or)) for inner in terms)
        case Or(terms):
            return " or ".join(_grouped(inner, (Or,)) for inner in terms)
        case _:
            assert_never(node)


def _amount(spec: Spec, op: str, number: float) -> str:
    """In the largest unit that keeps it whole."""
    whole = [unit for unit, factor in spec.units.items() if factor == 1 or 0 == number % factor < number]
    unit = max(whole, key=spec.units.__getitem__)
    digits = f"{Decimal(repr(number / spec.units[unit])).normalize():f}"
    return f"{'' if op == spec.usual_op else op}{digits}{unit}"


def _grouped(node: Node, kinds: tuple[type, ...]) -> str:
    return f"({to_text(node)})" if isinstance(node, kinds) else to_text(node)
