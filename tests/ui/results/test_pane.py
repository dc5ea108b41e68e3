import json
import re

import pytest
from msgspec import Raw
from PySide6.QtWidgets import QProgressBar, QPushButton

from manager.workspace.call import Answered, Call, Cancelled, Lost, Progress, Refused


@pytest.fixture
def finish(pane, qtbot):
    def finish(outcome):
        pane.show_call(call := Call("tools/call", {}))
        call.finish(outcome)
        description = pane.accessibleDescription()
        qtbot.waitUntil(lambda: not pane.busy, timeout=60_000)
        return description

    return finish


def answer(*texts, is_error=False, **more):
    result = {"content": [{"type": "text", "text": text} for text in texts], **more}
    return Answered(Raw(json.dumps(result)), is_error)


def press(pane, title):
    next(one for one in pane.findChildren(QPushButton) if one.text() == title and one.isVisible()).click()


@pytest.mark.parametrize(
    ("outcome", "pattern"),
    [
        (answer("5", structuredContent={"result": 5}), r"Success .+ · \d+ B\n5$"),
        (answer("start" + "x" * 3_000_000), r"Success .+ · 3.0 MB\nstartx"),
        (answer(structuredContent={"a": 1}), r'Success .+\n\{"a": 1\}'),
        (answer(), r"Success .+\nThe result is empty"),
        (answer("<b>no</b>", is_error=True), r"Tool error .+\n<b>no</b>"),
        (
            Answered(Raw(b'{"content":' + b"[" * 99_999 + b"]" * 99_999 + b"}"), False),
            r'Success .+\n\{"content',
        ),
        (
            Refused(-32602, "Bad", Raw(b'{"code":-32602,"message":"Bad"}')),
            r"Protocol error .+\n.+-32602.\nBad",
        ),
        (Lost("It exited.", "disk full"), r"No answer .+\nIt exited.\ndisk full"),
        (Cancelled(), "Cancelled"),
    ],
)
def test_the_outcome_is_described_at_once(finish, outcome, pattern):
    assert re.match(pattern, finish(outcome))


def test_an_error_shows_its_data(pane, finish):
    finish(Refused(1, "Bad", Raw(b'{"code":1,"message":"Bad","data":[7]}')))
    message, data = pane.blocks.views
    assert (message.text.text(), data.tree.row_text(0)) == ("Bad", "[7]")


def test_json_in_a_text_is_a_tree_with_the_text_at_hand(pane, finish):
    outcome = answer('{"a": 1}', "[INFO] not JSON")
    finish(outcome)
    first, second = pane.blocks.views
    assert first.viewer.row_text(1) == '"a": 1'
    assert second.viewer.text() == "[INFO] not JSON"
    press(pane, "Plain")
    assert first.viewer.text() == '{"a": 1}'
    press(pane, "Raw")
    assert pane.raw.isVisible()
    assert pane.raw.text().encode() == bytes(outcome.result)


def test_short_blocks_need_no_scrolling_of_their_own(pane, finish):
    finish(answer("word " * 30, "long\n" * 500, structuredContent={"result": 5}))
    assert [view.viewer.verticalScrollBar().maximum() > 0 for view in pane.blocks.views] == [
        False,
        True,
        False,
    ]


def test_the_last_of_thousands_of_blocks_can_be_reached(pane, finish, qtbot):
    finish(answer(*map(str, range(3001))))
    press(pane, "Last")
    qtbot.waitUntil(lambda: not pane.blocks.busy, timeout=60_000)
    assert [view.text.text() for view in pane.blocks.views] == ["3000"]


def test_a_running_call_shows_progress_and_can_be_cancelled(pane, qtbot):
    pane.show_call(call := Call("tools/call", {}))
    for done in range(5001):
        call.report(Progress(done, 10_000, "Indexing"))
    qtbot.waitUntil(lambda: "5,000 of 10,000 · Indexing" in pane.accessibleDescription())
    assert pane.findChild(QProgressBar).value() == 500
    press(pane, "Cancel")
    assert call.outcome == Cancelled()


def test_a_call_no_longer_shown_changes_nothing(pane):
    pane.show_call(call := Call("tools/call", {}))
    pane.show_call(None)
    call.finish(answer("late"))
    assert pane.accessibleDescription().startswith("Press Run")
