import asyncio
import base64

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCalendarWidget, QCheckBox, QFileDialog, QLabel, QLineEdit

from tests.support import until
from tests.ui.forms.support import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    POINT,
    STRING,
    STRINGS,
    click,
    errors,
    field,
    sent,
    tool,
)


def options(dropdown):
    return [dropdown.itemText(index) for index in range(dropdown.count())]


def test_a_union_is_picked_by_its_discriminator_and_errors_are_those_of_the_variant(show):
    pets = [tool("kind", "age", kind={"const": kind}, age=INTEGER) for kind in ("cat", "dog")]
    form = show(tool(a={"oneOf": pets}))
    picker = field(form, "/a", "variant")
    assert field(form, "/a").isVisible() and (options(picker), sent(form)) == (
        ["kind: cat", "kind: dog"],
        "{}",
    )
    QTest.keyClick(picker, Qt.Key_Down)
    form.reveal_problems()
    assert (sent(form), errors(form)) == ('{"a":{"kind":"dog"}}', ["Required"])
    assert field(form, "/a/age").hasFocus()
    form.set_value({"a": {"kind": "cat", "age": 1}})
    assert picker.currentText() == "kind: cat"


def test_the_variant_decides_the_type_of_the_same_text(show):
    form = show(tool(a={"type": ["string", "integer", "null"]}))
    QTest.keyClicks(field(form, "/a").findChild(QLineEdit), "7")
    assert sent(form) == '{"a":"7"}'
    field(form, "/a", "variant").setCurrentText("integer")
    assert sent(form) == '{"a":7}'


@pytest.mark.parametrize(
    "schema",
    [
        {"allOf": [tool(x=INTEGER), tool(x={"minimum": 1}, y=STRING)]},
        tool(y=STRING) | {"if": tool("y"), "then": tool(x=INTEGER)},
        tool(x=True) | {"if": tool("y"), "else": tool(x=INTEGER)},
        tool(y=STRING) | {"dependentSchemas": {"y": tool(x=INTEGER)}},
        tool(y=STRING) | {"dependencies": {"y": tool(x=INTEGER), "x": ["y"]}},
        {"$ref": "#point"},
        {"$ref": "#/$defs/a~1b%20c"},
        {"$ref": "parts/inner.json"},
        {"$ref": "http://127.0.0.1/parts/inner.json"},
        {"anyOf": [{"not": {}}, POINT, False]},
    ],
)
def test_a_property_is_found_however_it_is_declared(show, schema):
    inner = {"$id": "parts/inner.json", "$ref": "#/$defs/own", "$defs": {"own": tool(x=INTEGER)}}
    definitions = {"a/b c": POINT | {"$anchor": "point"}, "inner": inner}
    form = show(tool(a=schema) | {"$id": "http://127.0.0.1/root.json", "$defs": definitions})
    form.set_value({"a": {"x": 1}})
    editor = field(form, "/a/x")
    QTest.keyClicks(editor.findChild(QLineEdit) or editor, "2")
    assert sent(form) == '{"a":{"x":12}}'


def test_a_map_takes_keys_whose_type_follows_their_pattern(show):
    form = show(tool(a={"patternProperties": {"^n": INTEGER}, "additionalProperties": STRING}))
    click(form, "a: + Add key")
    for key in ("n/1", "s", "gone"):
        QTest.keyClicks(field(form, "/a", "key"), f"{key}\r")
        QTest.keyClicks(QApplication.focusWidget(), "5")
    click(form, "Remove gone")
    assert sent(form) == '{"a":{"n/1":5,"s":"5"}}'


@pytest.mark.parametrize("keyword", ["prefixItems", "items"])
def test_a_tuple_has_a_row_for_each_place_and_no_gap_is_invented(show, keyword):
    form = show(tool(a={"type": "array", keyword: [INTEGER, STRING, BOOLEAN]}))
    field(form, "/a/1").setText("2")
    assert not form.can_encode()
    field(form, "/a/0").setText("1")
    assert sent(form) == '{"a":[1,"2"]}' and form.can_encode()


@pytest.mark.parametrize(
    "schema",
    [
        {"oneOf": [{"const": "r", "title": "Red"}, {"const": "g", "title": "Green"}]},
        {"enum": ["r", "g"], "enumNames": ["Red", "Green"]},
    ],
)
def test_titled_options_are_picked_singly_or_ticked(show, schema):
    form = show(tool(a=schema, b={"type": "array", "items": schema}))
    assert options(field(form, "/a")) == ["not sent", "Red (r)", "Green (g)"]
    for box in reversed(field(form, "/b").findChildren(QCheckBox)):
        QTest.keyClick(box, Qt.Key_Space)
    assert sent(form) == '{"b":["g","r"]}'


def test_pasted_lines_are_kept_and_shift_enter_adds_one(show):
    form = show(tool(a=STRING, b=STRING))
    QApplication.clipboard().setText("one\n\ttwo\n")
    field(form, "/a").paste()
    QTest.keyClicks(field(form, "/a"), "three")
    QTest.keyClicks(field(form, "/b"), "x")
    QTest.keyClick(field(form, "/b"), Qt.Key_Return, Qt.ShiftModifier)
    QTest.keyClicks(QApplication.focusWidget(), "y")
    assert form.value() == {"a": "one\n\ttwo\nthree", "b": "x\ny"}


def test_what_a_text_box_cannot_show_survives_an_edit_and_a_copy(show):
    text = "a\r\n\u2028⟦\\r⟧\ud83d" + "z" * 50_000
    form = show(tool(a=STRING))
    form.set_value({"a": text})
    QTest.keyClicks(field(form, "/a"), "!")
    assert form.value() == {"a": f"!{text}"}
    field(form, "/a").selectAll()
    field(form, "/a").copy()
    assert QApplication.clipboard().text().count("z") == 50_000


def test_large_values_stay_in_real_controls(show):
    form = show(tool(a=STRINGS, b={"additionalProperties": INTEGER}, c={"enum": list(range(20_000))}))
    value = {"a": list(map(str, range(5000))), "b": {f"k{n}": n for n in range(5000)}, "c": 19_999}
    form.set_value(value)
    field(form, "/a/0").setText("new")
    assert form.value() == value | {"a": ["new", *value["a"][1:]]}
    assert field(form, "/b") and field(form, "/c").currentText() == "19999"


def test_hints_examples_and_long_descriptions_show(show):
    about = {"title": "Room", "examples": ["A1"], "description": "word " * 99 + "end"}
    form = show(
        tool(
            a=STRING | about | {"pattern": "^A", "maxLength": 4}, b=NUMBER | {"exclusiveMinimum": 0}, c=False
        )
    )
    hints = [field(form, f"/{name}").accessibleDescription() for name in "abc"]
    assert hints == ["Room · string · up to 4 characters · matches ^A", "number · over 0", "not allowed"]
    assert field(form, "/a").placeholderText() == 'not sent · e.g. "A1"'
    assert not any(label.text().endswith("end") for label in form.findChildren(QLabel))
    click(form, "More a")
    assert any(label.text().endswith("end") for label in form.findChildren(QLabel))


def test_a_password_is_hidden_until_asked(show):
    form = show(tool(api_key=STRING))
    assert field(form, "/api_key").echoMode() == QLineEdit.Password
    click(form, "Show api_key")
    assert field(form, "/api_key").echoMode() == QLineEdit.Normal


def test_dates_and_times_are_picked_and_checked(show):
    form = show(tool(a=STRING | {"format": "date-time"}, b=STRING | {"format": "time"}))
    field(form, "/a").setText("2020-01-01T10:00:00")
    assert "Not a valid date-time" in form.problems()[0].message
    field(form, "/a").insert("Z")
    click(form, "Now b")
    click(form, "Date… a")
    calendar = form.findChild(QCalendarWidget)
    calendar.activated.emit(QDate(2021, 2, 3))
    assert (form.value()["a"], len(form.value()), form.problems()) == ("2021-02-03T10:00:00Z", 2, [])


async def test_a_file_gives_its_path_or_its_content(show, tmp_path):
    file = tmp_path / "a.bin"
    file.write_bytes(bytes(range(256)) * 200)
    form = show(tool(path=STRING, data=STRING | {"contentEncoding": "base64"}))
    for name in ("path", "data"):
        click(form, f"File… {name}")
        await until(lambda: any(each.isVisible() for each in form.findChildren(QFileDialog)))
        dialog = next(each for each in form.findChildren(QFileDialog) if each.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(file))
        dialog.accept()
        await until(lambda name=name: name in form.value())
    assert form.value() == {"path": str(file), "data": base64.b64encode(file.read_bytes()).decode()}


async def test_only_the_latest_text_is_completed_and_enter_takes_the_choice(show):
    asked, submitted = [], []

    async def complete(pointer, text):
        asked.append((pointer, text))
        await asyncio.sleep(0)
        return [f"{text}thon", f"{text}pi"]

    form = show(tool(a=STRING))
    form.set_completer(complete)
    form.submitted.connect(lambda: submitted.append(True))
    form.focus_first()
    QTest.keyClicks(field(form, "/a"), "py")
    await until(QApplication.activePopupWidget)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key_Down)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key_Return)
    assert (asked, sent(form), submitted) == ([("/a", "py")], '{"a":"python"}', [])
