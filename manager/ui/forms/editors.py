"""Which editors draw which field. A new kind of field adds a row."""

from typing import Any

from manager.schema.containers import ListField, ObjectField
from manager.schema.fields import ChoiceField, Field, NumberField, TextField
from manager.ui.forms.chips import ChipsEditor
from manager.ui.forms.choices import ChecksEditor, ChoiceEditor
from manager.ui.forms.editor import Editor
from manager.ui.forms.groups import ListEditor, ObjectEditor
from manager.ui.forms.scalars import JsonEditor, LineEditor, LinesEditor

EDITORS: tuple[tuple[type[Field], type[Editor[Any]]], ...] = (
    (TextField, LineEditor),
    (TextField, LinesEditor),
    (NumberField, LineEditor),
    (ChoiceField, ChoiceEditor),
    (ListField, ChipsEditor),
    (ListField, ChecksEditor),
    (ListField, ListEditor),
    (ObjectField, ObjectEditor),
    (Field, JsonEditor),
)


def editors_for(field: Field, name: str) -> list[type[Editor[Any]]]:
    """A value gets the first of them that can show it."""
    return [editor for kind, editor in EDITORS if isinstance(field, kind) and editor.draws(field, name)]
