import pytest

from manager.schema.arguments import parse_assignments

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def assigned(variants, *pairs):
    return parse_assignments({"properties": {"x": {"anyOf": variants}}}, pairs)["x"]


@pytest.mark.parametrize(
    ("pairs", "sent"),
    [
        (["x.id=1", "x.user=2"], {"id": "1", "user": "2"}),
        (["x.id=1", "x.team=2"], {"id": 1, "team": "2"}),
        (["x.id=1"], {"id": "1"}),
    ],
)
def test_the_names_given_choose_among_objects(pairs, sent):
    by_team = {"properties": {"id": WHOLE, "team": TEXT}, "required": ["team"]}
    assert assigned([by_team, {"properties": {"id": TEXT, "user": TEXT}}], *pairs) == sent


@pytest.mark.parametrize(
    ("pairs", "sent"),
    [(["x=1", "x=a"], ["1", "a"]), (["x.0=1", "x.1=a"], ["1", "a"]), (["x=1", "x=2"], [1, 2])],
)
def test_all_items_are_typed_by_one_of_the_lists(pairs, sent):
    assert assigned([{"items": TEXT}, {"items": WHOLE}], *pairs) == sent
