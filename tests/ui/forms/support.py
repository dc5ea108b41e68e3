"""Schemas and moves that the form tests share."""

from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from manager.schema.values import encode

STRING, INTEGER, NUMBER, BOOLEAN = ({"type": name} for name in ("string", "integer", "number", "boolean"))
STRINGS = {"type": "array", "items": STRING}
POINT = {"type": "object", "properties": {"x": INTEGER, "name": STRING}, "required": ["name"]}
POINTS = {"type": "array", "items": POINT}


def tool(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def field(form, pointer, prefix="field"):
    return form.findChild(QWidget, f"{prefix}:{pointer}")


def sent(form):
    return encode(form.value()).decode()


def click(form, name):
    buttons = form.findChildren(QAbstractButton)
    next(button for button in buttons if button.accessibleName() == name and button.isVisible()).click()


def errors(form):
    return [label.text()[2:] for label in form.findChildren(QLabel) if label.text().startswith("✕")]
