import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from manager.schema.values import encode
from manager.ui import theme
from manager.ui.forms.value_editor import ValueEditor
from tests.ui.forms.support import BOOLEAN, INTEGER, STRING, STRINGS, errors, field, sent, tool

ALT_SHIFT = Qt.AltModifier | Qt.ShiftModifier
MAP = {"type": "object", "additionalProperties": INTEGER}


def test_values_stay_upright_and_hints_slanted_when_the_theme_changes(show, qapp):
    form = show(tool(a=STRING, b=BOOLEAN, c={}, d=STRING))
    QTest.keyClicks(field(form, "/a"), "x")
    field(form, "/b").setCurrentIndex(1)
    QTest.keyClicks(field(form, "/c", "json"), "1")
    for dark in (False, True):
        theme.apply(qapp, dark=dark)
        widgets = field(form, "/a"), field(form, "/b"), field(form, "/c", "json"), field(form, "/d")
        assert [widget.font().italic() for widget in widgets] == [False, False, False, True]


@pytest.mark.parametrize(
    ("schema", "offered"),
    [
        ({"type": "object"}, False),
        (tool(), False),
        (tool(a=STRING), False),
        (tool(a=STRING) | {"additionalProperties": False}, False),
        (tool(a=STRING) | {"additionalProperties": {}}, True),
        (MAP, True),
        ({"propertyNames": {"pattern": "^x"}}, True),
        ({"$ref": "#/nowhere"}, True),
        (tool(a={"type": "object"}), True),
    ],
)
def test_add_key_shows_only_where_the_schema_asks_for_keys(show, schema, offered):
    assert any(link.text() == "+ Add key" for link in show(schema).findChildren(QPushButton)) == offered


@pytest.mark.parametrize(
    "member", [STRING | {"default": "css"}, {"enum": ["css", "px"], "default": "css"}, {"$ref": "#/$defs/n"}]
)
def test_a_required_field_with_a_default_may_be_left_alone(show, member):
    form = show(tool("a", a=member) | {"$defs": {"n": STRINGS | {"default": ["x"]}}})
    assert (form.value(), form.problems()) == ({}, [])


def test_a_discriminator_with_a_default_is_still_sent(show):
    kinds = [tool(kind={"const": name, "default": name}) for name in ("cat", "dog")]
    form = show(tool("pet", pet={"oneOf": kinds}))
    assert (form.value(), form.problems()) == ({"pet": {"kind": "cat"}}, [])


def test_a_renamed_key_keeps_its_value_and_place_and_overwrites_nothing(show):
    form = show(tool(m=MAP))
    form.set_value({"m": {"a": 1, "b": 2}})
    for old, new in (("a", "z"), ("z", "b")):
        field(form, f"/m/{old}").setFocus()
        QTest.keyClick(field(form, f"/m/{old}"), Qt.Key_C, ALT_SHIFT)
        QTest.keyClicks(field(form, "/m", "key"), f"{new}\r")
        assert sent(form) == '{"m":{"z":1,"b":2}}'
    assert 'Not renamed: the key "b" is taken' in errors(form)


def test_a_large_value_is_whole_before_and_after_it_has_loaded(show, qtbot):
    value = {"rows": [{"n": n, "s": "é\ud83d"} for n in range(3000)], "long": "x" * 70_000}
    editor = show(tool(), ValueEditor)
    editor.set_value(value)
    editor.show_json(True)
    box, text = editor.tab_stops()[0], encode(value, indent=2).decode()
    assert box.isReadOnly()
    assert box.text() == text
    qtbot.waitUntil(lambda: not box.isReadOnly())
    QTest.keyClicks(box, " ")
    assert (box.text(), editor.value()) == (" " + text, value)


def test_text_that_overflows_its_box_does_not_keep_rewrapping(show, qapp):
    class Resizes(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() == QEvent.Resize
            return False

    form = show(tool(a=STRING))
    form.resize(500, 700)
    form.set_value({"a": "two\nlines"})
    resizes = Resizes()
    field(form, "/a").viewport().installEventFilter(resizes)
    form.set_value({"a": "x" * 3_000_000})
    for _ in range(10):
        qapp.processEvents()
    assert resizes.count < 10


def test_a_script_can_type_at_a_union_by_its_field_name(show):
    form = show(tool(a=STRING, u={"anyOf": [INTEGER, STRING]}))
    QTest.keyClicks(field(form, "/u"), "42")
    assert sent(form) == '{"u":42}'


def test_int_or_float_is_one_box(show):
    form = show(tool(a={"anyOf": [INTEGER, {"type": "number"}]}))
    QTest.keyClicks(field(form, "/a"), "1.5")
    assert (sent(form), field(form, "/a", "variant")) == ('{"a":1.5}', None)


@pytest.mark.parametrize(
    ("schema", "hint"),
    [
        (STRING | {"format": "uuid", "pattern": "[0-9a-f]" * 32}, "string · uuid"),
        (STRING | {"format": "uri", "pattern": "^https"}, "string · uri · matches ^https"),
        ({"anyOf": [INTEGER, {"const": "all"}]}, 'integer or "all"'),
    ],
)
def test_a_hint_is_short(show, schema, hint):
    form = show(tool(a=schema))
    assert (field(form, "/a", "value") or field(form, "/a")).accessibleDescription() == hint


def test_a_required_part_of_an_optional_object_says_when_it_is_sent(show):
    place = tool("street", street=STRING)
    form = show(tool("home", home=place, work=place))
    assert sent(form) == '{"home":{"street":""}}'
    assert field(form, "/home/street").placeholderText() == 'sends ""'
    assert field(form, "/work/street").placeholderText() == 'sends "" if work is sent'
