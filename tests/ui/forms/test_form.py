import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from manager.ui.forms.form import Form
from tests.ui.forms.support import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    POINT,
    POINTS,
    STRING,
    STRINGS,
    click,
    errors,
    field,
    sent,
    tool,
)


def test_optional_fields_left_alone_are_not_sent_nor_are_defaults(show):
    form = show(tool(a=STRING, b=INTEGER | {"default": 20}, c=BOOLEAN, d=STRINGS, e=POINT, f=POINTS, g={}))
    assert (sent(form), form.problems()) == ("{}", [])
    assert field(form, "/b").placeholderText() == "not sent · server default 20"


def test_a_required_string_left_blank_is_sent_empty(show):
    form = show(tool("a", a=STRING))
    assert (sent(form), form.problems()) == ('{"a":""}', [])


@pytest.mark.parametrize("default", [{}, {"default": True}, {"default": False}])
def test_unset_false_and_true_differ(show, default):
    form = show(tool(a=BOOLEAN | default))
    for text in ("false", "true"):
        field(form, "/a").setCurrentText(text)
        assert sent(form) == f'{{"a":{text}}}'
    click(form, "Unset a")
    assert sent(form) == "{}"


@pytest.mark.parametrize(
    ("schema", "text"),
    [(NUMBER, "1.0"), (NUMBER, "0.0001"), (NUMBER, "0.10000000000000000001"), (INTEGER, "9007199254740993")],
)
def test_numbers_are_sent_as_typed(show, schema, text):
    form = show(tool(a=schema))
    QTest.keyClicks(field(form, "/a"), text)
    assert (sent(form), field(form, "/a").text(), form.problems()) == (f'{{"a":{text}}}', text, [])


@pytest.mark.parametrize("text", ["123", "true", '{"a":1}', " a\nb ", pytest.param("x" * 40_000, id="long")])
def test_a_string_field_sends_a_string(show, text):
    form = show(tool(a=STRING))
    field(form, "/a").insert(text)
    assert form.value() == {"a": text}


def test_text_null_empty_and_unset_are_chosen_by_link_or_key(show):
    form = show(tool(a={"anyOf": [STRING, {"type": "null"}], "default": None}))
    editor = field(form, "/a")
    form.focus_first()
    QTest.keyClicks(editor, "null")
    assert isinstance(editor, QLineEdit) and sent(form) == '{"a":"null"}'
    click(form, "Null a")
    assert (sent(form), editor.placeholderText()) == ('{"a":null}', "sends null")
    click(form, "Empty a")
    assert sent(form) == '{"a":""}'
    QTest.keyClick(editor, Qt.Key_U, Qt.AltModifier | Qt.ShiftModifier)
    assert sent(form) == "{}"


def test_an_enum_behind_a_reference_is_a_dropdown(show):
    form = show(tool(a={"allOf": [{"$ref": "#/$defs/e"}]}) | {"$defs": {"e": {"enum": ["on", "1", 1]}}})
    dropdown = field(form, "/a")
    assert isinstance(dropdown, QComboBox)
    assert [dropdown.itemText(index) for index in (1, 2, 3)] == ["on", '"1"', "1"]
    QTest.keyClicks(dropdown, "on")
    assert sent(form) == '{"a":"on"}'


@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
def test_a_union_at_the_root_offers_its_branches_beside_shared_properties(show, keyword):
    form = show(tool(c=STRING) | {keyword: [tool("a", a=INTEGER), tool("b", b=STRING)]})
    field(form, "/a").setText("1")
    field(form, "/c").setText("both")
    field(form, "", "variant").setCurrentIndex(1)
    assert (form.value(), form.problems()) == ({"b": "", "c": "both"}, [])
    field(form, "", "variant").setCurrentIndex(0)
    assert form.value() == {"a": 1, "c": "both"}


@pytest.mark.parametrize("schema", [{"$ref": "#"}, {"type": "string"}, None, [1]])
def test_a_root_that_names_nothing_takes_any_key(show, schema):
    form = show(schema)
    click(form, "arguments: + Add key")
    QTest.keyClicks(field(form, "", "key"), "a\r")
    field(form, "/a", "json").setPlainText("1")
    assert sent(form) == '{"a":1}'


def test_an_object_edited_between_calls_sends_what_is_on_screen(show):
    form = show(tool(a=POINT))
    field(form, "/a/x").setText("1")
    first = form.value()
    field(form, "/a/x").setText("2")
    assert (first, form.value()) == ({"a": {"x": 1, "name": ""}}, {"a": {"x": 2, "name": ""}})
    click(form, "Unset a")
    assert (sent(form), field(form, "/a/x").text()) == ("{}", "")


def test_circular_and_dangling_references_leave_a_tool_callable(show):
    form = show(tool(a={"$ref": "#/gone"}, b={"$ref": "#/properties/b"}, c={"$ref": "#"}, n=INTEGER))
    field(form, "/a", "json").setPlainText("1")
    field(form, "/b", "json").setPlainText('"\u00a0"')
    click(form, "c: Show 4 fields")
    field(form, "/c/c/c/n").setText("3")
    assert (form.value(), form.problems()) == ({"a": 1, "b": "\u00a0", "c": {"c": {"c": {"n": 3}}}}, [])


def test_chips_count_text_not_yet_entered_and_enter_submits_only_when_blank(show):
    form = show(tool(a=STRINGS))
    submitted = []
    form.submitted.connect(lambda: submitted.append(sent(form)))
    entry = field(form, "/a").findChild(QLineEdit)
    QTest.keyClicks(field(form, "/a"), "x, y")
    QTest.keyClick(entry, Qt.Key_Return)
    QTest.keyClicks(entry, "z")
    assert form.value() == {"a": ["x, y", "z"]}
    click(form, "Remove x, y")
    QTest.keyClick(entry, Qt.Key_Return)
    QTest.keyClick(entry, Qt.Key_Return)
    assert submitted == ['{"a":["z"]}']


def test_items_come_and_go_and_tab_follows_the_screen(show):
    form = show(tool(a=POINTS, b=STRINGS, c=STRING))
    for index in range(3):
        click(form, "a: + Add item")
        field(form, f"/a/{index}/x").setText(f"{index}" if index < 2 else "oops")
    click(form, "Remove item 1")
    assert [item["x"] for item in form.value()["a"]] == [1, "oops"]
    assert [problem.pointer for problem in form.problems()] == ["/a/1/x"]
    form.focus_first()
    order = []
    for _ in range(7):
        order.append(QApplication.focusWidget().accessibleName().removesuffix(", required"))
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
    assert order == ["x", "name", "x", "name", "a: + Add item", "Add to b", "c"]


def test_errors_show_as_one_types_and_untouched_ones_when_revealed(show, qtbot):
    form = show(tool("b", a=INTEGER | {"maximum": 5}, b=INTEGER))
    QTest.keyClicks(field(form, "/a"), "6")
    qtbot.waitUntil(lambda: errors(form) == ["Must be at most 5"], timeout=30_000)
    field(form, "/a").setText("5")
    form.reveal_problems()
    assert errors(form) == ["Required"] and field(form, "/b").hasFocus()
    field(form, "/b").setText("1.0")
    assert "whole number" in form.problems()[0].message


def test_absurd_depth_and_width_still_make_a_form(show):
    deep = STRING
    for _ in range(5000):
        deep = tool("a", a=deep)
    wide = tool(**{f"f{index}": {"$ref": "#"} for index in range(20_000)})
    assert field(show(deep), "/a/a")
    form = show(wide)
    form.set_value({"f19999": {"f3": {}}})
    assert field(form, "/f0") and form.value() == {"f19999": {"f3": {}}}


def test_a_long_form_has_every_field_at_once_and_soon_shows_them_all(show, qtbot):
    schema = tool("f199", **{f"f{index}": INTEGER for index in range(200)})
    form = Form(schema)
    qtbot.addWidget(form)
    form.show()
    QTest.keyClicks(field(form, "/f199"), "7")
    assert form.value() == {"f199": 7}
    qtbot.waitUntil(field(form, "/f199").isVisible)
    form = show(schema)
    form.reveal_problems()
    assert field(form, "/f199").hasFocus() and not field(form, "/f199").visibleRegion().isEmpty()
