"""Which editor draws which field. A new kind of field adds a row; whatever has none is edited as JSON."""

from typing import Any

from manager.schema.fields import ChoiceField, Field, ListField, NumberField, ObjectField, TextField
from manager.ui.forms.chips import ChipsEditor
from manager.ui.forms.editor import Editor
from manager.ui.forms.groups import ListEditor, ObjectEditor
from manager.ui.forms.scalars import ChoiceEditor, JsonEditor, LineEditor

EDITORS: tuple[tuple[type[Field], type[Editor[Any]]], ...] = (  # the first that draws the field gets it
    (TextField, LineEditor),
    (NumberField, LineEditor),
    (ChoiceField, ChoiceEditor),
    (ListField, ChipsEditor),
    (ListField, ListEditor),
    (ObjectField, ObjectEditor),
)


def editor_for(field: Field) -> type[Editor[Any]]:
    return next(
        (editor for kind, editor in EDITORS if isinstance(field, kind) and editor.draws(field)), JsonEditor
    )
