"""Long forms and large values show in slices, and are whole from the start."""

import pytest
from PySide6.QtTest import QTest
from shiboken6 import isValid

from manager.schema.values import Unparsed, unparsed_in
from manager.ui.forms.value_editor import ValueEditor
from tests.ui.forms.support import INTEGER, STRING, click, errors, field, tool

UNIONS = tool(**{f"f{index}": {"anyOf": [STRING, INTEGER]} for index in range(80)})


def test_a_union_that_waits_takes_values_and_then_gets_its_picker(show, qtbot):
    form = show(UNIONS)
    form.set_value({"f78": 5})
    QTest.keyClicks(field(form, "/f79"), "5")
    assert form.value() == {"f78": 5, "f79": "5"}
    qtbot.waitUntil(field(form, "/f79").isVisible, timeout=60_000)
    picker, line = field(form, "/f78", "variant"), field(form, "/f78", "value")
    assert (picker.currentText(), line.text()) == ("integer", "5")
    assert picker.isVisible() and line.isVisible()
    field(form, "/f77", "value").setFocus()
    for stop in (picker, line):
        form.focusNextChild()
        assert form.focusWidget() is stop


def test_rows_that_wait_can_be_replaced_and_can_show_an_error(show):
    form = show(tool(a={"type": "array", "items": INTEGER | {"minimum": 0}}))
    form.set_value({"a": list(range(5000))})
    form.set_value({"a": [*range(60), "x", *range(5000)]})
    assert form.value() == {"a": [*range(60), "x", *range(5000)]}
    form.reveal_problems()
    assert errors(form) == ["Enter a whole number, such as 42 or -7"]
    assert field(form, "/a/60").isVisible() and form.focusWidget() is field(form, "/a/60")


def test_a_large_map_keeps_its_order_through_edits(show):
    form = show(tool(a={"type": "object", "additionalProperties": INTEGER}))
    given = {f"k{index}": index for index in range(1000, 0, -1)}
    form.set_value({"a": given})
    QTest.keyClicks(field(form, "/a/k999"), "1")
    click(form, "Remove k1000")
    assert list(form.value()["a"].items()) == [("k999", 9991), *list(given.items())[2:]]


def test_any_option_of_a_long_list_can_be_chosen(show):
    form = show(tool(a={"enum": [f"v{index}" for index in range(5000)], "default": "v1"}))
    box = field(form, "/a")
    assert (form.value(), box.currentText()) == ({}, 'not sent · server default "v1"')
    box.setCurrentText("v4999")
    assert form.value() == {"a": "v4999"}
    box.showPopup()
    view = box.view()
    assert view.viewport().rect().intersects(view.visualRect(view.currentIndex()))
    box.hidePopup()


@pytest.mark.parametrize("place", [0, 499, 500, 1199])
def test_unfinished_text_is_found_anywhere_in_a_large_value(place):
    items = [{"n": Unparsed("x") if index == place else index} for index in range(1200)]
    value = {"list": items, "map": {f"k{index}": item for index, item in enumerate(items)}}
    assert [pointer for pointer, _ in unparsed_in(value)] == [f"/list/{place}/n", f"/map/k{place}/n"]


def test_a_disposed_form_loses_its_names_at_once_and_goes_in_the_end(show, qtbot):
    outer = show(tool())
    editor = ValueEditor(UNIONS, outer)
    editor.show()
    editor.dispose()
    assert not field(outer, "/f0") and not editor.isVisible()
    qtbot.waitUntil(lambda: not isValid(editor), timeout=60_000)
