"""Values go into a form and come out identical."""

import json
from datetime import date
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget

from manager.schema.values import encode
from manager.ui.forms.form import Form
from manager.ui.forms.row import Row
from tests.ui.forms.support import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    POINT,
    POINTS,
    STRING,
    STRINGS,
    field,
    tool,
)


def any_json(keys, words):
    leaves = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | words
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4)
    )


NAMES = st.sampled_from(["a", "b", "c", "d", "e", "f", "x", "name", "~/"])
WORDS = st.text(max_size=4) | st.text("a\r\n\t\0\u2028\u2029\xa0⟦⟧\\r", max_size=5) | st.just("\ud800")
VALUES = st.dictionaries(NAMES, any_json(NAMES, WORDS), min_size=1)
KEYWORDS = st.sampled_from(
    [
        "type",
        "properties",
        "items",
        "enum",
        "const",
        "anyOf",
        "oneOf",
        "allOf",
        "$ref",
        "$id",
        "$anchor",
        "required",
        "default",
        "a",
        "prefixItems",
        "then",
        "additionalProperties",
        "patternProperties",
        "propertyNames",
        "enumNames",
        "discriminator",
        "dependencies",
        "minItems",
    ]
)
ANY_SCHEMA = any_json(
    KEYWORDS, st.sampled_from(["string", "array", "object", "null", "#", "#/properties/a", "a"])
)


def compound(inner):
    few, members = st.lists(inner, min_size=1, max_size=3), st.dictionaries(NAMES, inner, max_size=3)

    def closed(properties, required=()):
        return tool(*required, **properties) | {"additionalProperties": False}

    def tagged(each):
        return {"oneOf": [closed(some | {"kind": {"const": at}}, ["kind"]) for at, some in enumerate(each)]}

    return st.one_of(
        members.map(closed),
        members.map(lambda some: closed(some, some)),
        inner.map(lambda item: {"type": "array", "items": item, "maxItems": 3}),
        inner.map(lambda item: {"type": "object", "additionalProperties": item, "maxProperties": 3}),
        inner.map(lambda item: closed({}) | {"patternProperties": {"^x[ab]$": item}}),
        inner.map(lambda item: {"allOf": [item, {"title": "T"}]}),
        few.map(lambda items: {"type": "array", "items": items, "additionalItems": False}),
        few.map(lambda branches: {"anyOf": branches}),
        st.lists(members, min_size=2, max_size=3).map(tagged),
    )


LEAVES = [STRING, INTEGER, NUMBER, BOOLEAN, {"type": "null"}, {"type": ["string", "integer", "null"]}]
TYPED_SCHEMA = st.recursive(
    st.sampled_from([*LEAVES, {"const": "c"}, {"enum": ["1", 1, None, [1], {"k": True}]}]),
    compound,
    max_leaves=6,
)


def raw_boxes(form):
    return [each for each in form.findChildren(QWidget) if each.objectName().startswith("json:")]


def round_trip(form, value):
    form.set_value(value, exact=True)
    assert encode(form.value()) == encode(value)


def assert_only_open_values_are_raw(form):
    for box in raw_boxes(form):
        row = box.parent()
        assert isinstance(row, Row) and row.variant.noun == "JSON", box.objectName()
        assert {"type", "enum", "properties", "items"}.isdisjoint(row.variant.schema), box.objectName()


def close(form):
    form.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_any_value_goes_in_and_comes_out_unchanged(show):
    form = show(tool("a", a=STRING, b={"type": ["number", "null"]}, c=BOOLEAN, d=STRINGS, e=POINT, f=POINTS))
    given(VALUES)(lambda value: round_trip(form, value))()


@given(ANY_SCHEMA, st.booleans(), VALUES)
def test_any_json_serves_as_a_schema(schema, nested, value):
    form = Form(tool(a=schema) if nested else schema)
    round_trip(form, value)
    form.reveal_problems()
    close(form)


@given(TYPED_SCHEMA, st.data())
def test_valid_values_of_a_typed_schema_never_need_raw_json(schema, data):
    form = Form(tool(a=schema))
    for _ in range(3):
        round_trip(form, {"a": data.draw(from_schema(schema))})
        assert not raw_boxes(form)
    close(form)


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Cat(pydantic.BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int | None = None


class Dog(pydantic.BaseModel):
    kind: Literal["dog"] = "dog"
    friends: list["Dog | Cat"] = []


class Order(pydantic.BaseModel):
    pet: Annotated[Cat | Dog, pydantic.Field(discriminator="kind")] | None = None
    place: tuple[float, str] | None = None
    counts: dict[Colour, int | list[int]] = {}
    colours: set[Colour] = set()
    either: int | str | Colour | None = None
    day: date | None = None
    source: Path | None = None


def test_what_pydantic_emits(show):
    form = show(Order.model_json_schema())
    field(form, "/pet", "variant").setCurrentText("kind: dog · Dog")
    assert isinstance(Order.model_validate(form.value()).pet, Dog)

    @settings(max_examples=30)
    @given(st.builds(Order, **dict.fromkeys(("place", "counts", "colours", "either", "day"), ...)))
    def check(order):
        order.pet = Dog(friends=[Cat(lives=9), Dog(friends=[Cat()])])
        order.place = order.place and (1.5, order.place[1])
        round_trip(form, order.model_dump(mode="json"))
        assert not raw_boxes(form)

    check()


def filled(schema):
    """Makes the generator give every property, so that the deep ones are reached too."""
    if isinstance(schema, list):
        return [filled(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    whole = {key: filled(setting) for key, setting in schema.items()}
    if schema.get("type") == "object" and isinstance(schema.get("properties"), dict):
        whole["required"] = [
            *schema["properties"],
            *set(schema.get("required", ())) - set(schema["properties"]),
        ]
    return whole | {"minItems": 1} if schema.get("type") == "array" and "minItems" not in schema else whole


def try_values(form, schema):
    @settings(max_examples=4)
    @given(from_schema(schema))
    def check(value):
        round_trip(form, value)
        assert_only_open_values_are_raw(form)

    check()


@pytest.mark.parametrize("part", range(10))
def test_every_real_tool_gets_real_controls_and_its_values_round_trip(shared, part):
    files = sorted((shared / "schemas").glob("*.json"))
    tools = [each for file in files for each in json.loads(file.read_bytes())["tools"]]
    assert len(tools) >= 300
    for each in tools[part::10]:
        schema = each["inputSchema"]
        form = Form(schema)
        assert set(form.value()) <= set(schema.get("required", ())), each["name"]
        for name in schema.get("properties", ()):
            assert field(form, f"/{name}") or field(form, f"/{name}", "json"), each["name"]
        assert_only_open_values_are_raw(form)
        for source in (schema, filled(schema)):
            try_values(form, source)
        close(form)


@settings(max_examples=60)
@given(st.lists(st.integers(0, 999), min_size=12, max_size=12))
def test_whatever_is_clicked_the_value_can_be_put_back(clicks):
    form = Form(Order.model_json_schema() | {"additionalProperties": False})
    for number in clicks:
        moves = [
            move
            for row in form.findChildren(Row)
            if row.editor.widget.objectName()
            for title, move in row.offers().items()
            if "…" not in title and title != "Now"
        ]
        for stop in form.tab_stops():
            if isinstance(stop, QComboBox):
                moves.append(partial(stop.setCurrentIndex, number % stop.count()))
            elif isinstance(stop, QAbstractButton):
                moves.append(stop.click)
            elif isinstance(stop, QLineEdit):
                moves.append(partial(QTest.keyClicks, stop, "7\r"))
        moves[number % len(moves)]()
    round_trip(form, form.value())
    close(form)
