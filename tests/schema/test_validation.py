import urllib.request

import pytest

from manager.schema.validation import find_problems
from manager.schema.values import decode

EVIL, BAIT = "^(a|aa)+$", "a" * 80 + "!"


def problems(field, value, **root):
    """Beside a fault that must always be found, whatever the field's schema does."""
    schema = {"required": ["gone"], "properties": {"a": field}, **root}
    found = {problem.pointer: problem.message for problem in find_problems(schema, {"a": value})}
    assert found.pop("/gone") == "Required"
    return found


@pytest.mark.parametrize(
    ("field", "value", "found"),
    [
        ({"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}, 0, {"/a": "Must be at least 1"}),
        ({"pattern": r"^\p{L}+$"}, "1", {"/a": r"Must match ^\p{L}+$"}),
        ({"items": {"required": ["x/y"]}}, [{}], {"/a/0/x~1y": "Required"}),
        ({"additionalProperties": False}, {"b": 1}, {"/a/b": "The schema does not allow this key"}),
        ({"multipleOf": 0.01}, 0.075, {"/a": "Must be a multiple of 0.01"}),
        ({"multipleOf": 0.01}, 0.07, {}),
        ({"minimum": 0.1}, decode("0.10"), {}),
        ({"type": "integer"}, decode("9" * 5000), {}),
    ],
)
def test_problems_are_placed_and_worded(field, value, found):
    assert problems(field, value) == found


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"$ref": "#/nowhere"}, 1),
        ({"not": {"$ref": "#/nowhere"}}, 1),
        ({"$ref": "#/properties/a"}, 1),
        ({"allOf": [{"$ref": "#/properties/a"}] * 9}, 1),
        ({"type": "text", "minimum": "x"}, 1),
        ({"pattern": "("}, "x"),
        ({"pattern": "((a{999}){999}){999}"}, "x"),
        ({"pattern": EVIL}, BAIT),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "pattern": EVIL}, BAIT),
        ({"patternProperties": {EVIL: {}}, "additionalProperties": False}, {BAIT: 1}),
        ({"patternProperties": {EVIL: {}}, "unevaluatedProperties": False}, {BAIT: 1}),
    ],
)
def test_a_broken_or_endless_rule_is_left_to_the_server(field, value):
    assert problems(field, value) == {}


def test_no_reference_is_fetched(monkeypatch):
    fetched = []
    monkeypatch.setattr(urllib.request, "urlopen", lambda *request, **_: fetched.append(request))
    assert problems({"$ref": "http://127.0.0.1/schema.json"}, 1) == {}
    assert not fetched
