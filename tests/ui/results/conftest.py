import pytest

from manager.ui.results.pane import ResultPane


@pytest.fixture
def pane(qtbot):
    widget = ResultPane()
    qtbot.addWidget(widget)
    widget.resize(460, 400)
    widget.show()
    return widget
