"""The filter language: text in, a tree out."""

from manager.traffic.filter.nodes import And, Compare, Field, Is, Node, Not, Or, Text, walk
from manager.traffic.filter.parser import parse
from manager.traffic.filter.terms import FilterError
from manager.traffic.filter.writing import quote, term, to_text, with_term

__all__ = [
    "And",
    "Compare",
    "Field",
    "FilterError",
    "Is",
    "Node",
    "Not",
    "Or",
    "Text",
    "parse",
    "quote",
    "term",
    "to_text",
    "walk",
    "with_term",
]
