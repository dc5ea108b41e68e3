import pytest

from manager.ui.forms.form import Form


@pytest.fixture
def show(qtbot):
    def show(schema, kind=Form):
        form = kind(schema)
        qtbot.addWidget(form)
        with qtbot.waitActive(form):
            form.show()
            form.activateWindow()
        return form

    return show
