import asyncio
import sys
import threading
import time
from contextlib import closing

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractSlider, QLineEdit, QTableView

from manager.base.masking import Masker
from manager.ui.traffic import commands
from manager.ui.traffic.bar import View
from manager.ui.traffic.cells import Column, cells_of, hint
from manager.ui.traffic.dock import TrafficDock
from manager.ui.traffic.model import TrafficModel
from tests.support import until
from tests.ui.traffic.docks import at_bottom, column, has_rows, line, numbered, top_line

CONTROL = Qt.KeyboardModifier.ControlModifier


async def test_nothing_is_read_before_the_first_paint_and_no_thread_is_left(store, qtbot):
    before = set(threading.enumerate())
    dock = TrafficDock(store)
    qtbot.addWidget(dock)
    dock.set_server("key", "tickets")
    dock.show_server_only()
    assert not store.path.exists() and set(threading.enumerate()) <= before
    dock.show()
    await until(lambda: "Start a server" in dock.table.accessibleDescription())
    dock.shut_down()
    assert set(threading.enumerate()) <= before


async def test_every_kind_of_line_has_its_sign_and_name(dock, server, qtmodeltester):
    counts = []
    dock.count_changed.connect(counts.append)
    server.event("started", "pid 7")
    server.to_server(line(id=1, method="tools/list"))
    server.from_server(line(id=1, result={"tools": []}) + b"<b>hello</b>\n")
    server.stderr(b"bad \xff byte\n")
    server.from_server(line(id=2, error={"code": -1, "message": "no"}))
    await until(lambda: counts[-1:] == [6])
    assert dock.findChild(QTableView, "traffic").model() is dock.model
    assert column(dock, Column.DIRECTION) == list("·→←!·✕")
    names = ["started", *["tools/list"] * 2, "stdout, not MCP", "stderr", "response"]
    assert column(dock, Column.METHOD) == names
    assert "&lt;b&gt;hello" in dock.model.index(3, Column.SUMMARY).data(Qt.ItemDataRole.ToolTipRole)
    qtmodeltester.check(dock.model)


async def test_the_model_announces_each_change_properly(store, server, qtmodeltester):
    server.to_server(b"".join(line(id=number, method="ping") for number in range(9)))
    store.flush()
    with closing(store.reader()) as reader:
        model = TrafficModel(reader.records)
        qtmodeltester.check(model)
        model.append([range(1, 4), [5, 8]])
        model.cells(range(5))
        model.reread_unanswered()
        model.drop_through(3)
        model.prepend([4])
        model.drop_after(5)
        assert [cells.record.id for cells in model.cells(range(model.rowCount()))] == [4, 5]
        model.clear()


async def test_only_a_row_of_an_earlier_day_shows_its_date(dock, server):
    server.stderr(b"x\n")
    await has_rows(dock, 1)
    record = dock.model.cells(range(1))[0].record
    assert hint(cells_of(replace(record, time=time.time())), Column.TIME) == ""
    assert "2001-09-0" in hint(cells_of(replace(record, time=1e9)), Column.TIME)


async def test_an_answer_completes_the_selected_request_even_if_the_filter_hides_it(dock, server):
    dock.bar.filter.setText("question")
    server.to_server(line(id=1, method="ping", params={"q": "question"}))
    await has_rows(dock, 1)
    dock.table.selectRow(0)
    request, response = dock.detail.sides
    await until(lambda: request.json.row_count)
    await until(lambda: "no answer after" in response.heading.text())
    assert column(dock, Column.DURATION)[0].startswith("◔")
    answer = line(id=1, result={"big": 9007199254740993})
    server.from_server(answer)
    await until(lambda: column(dock, Column.DURATION)[0][0].isdigit() and response.json.row_count)
    dock.detail.raw.click()
    assert response.text.text() == answer.decode().strip() and "question" in request.text.text()
    assert request.body.isVisible() and not response.body.isVisible()
    dock.resize(1180, 600)
    await until(lambda: request.body.isVisible() and response.body.isVisible())


async def test_it_follows_until_the_person_scrolls_or_selects(dock, server):
    bar = dock.table.verticalScrollBar()
    server.stderr(numbered(0, 100))
    await until(lambda: at_bottom(dock))
    bar.triggerAction(QAbstractSlider.SliderAction.SliderPageStepSub)
    held = top_line(dock)
    server.stderr(numbered(100, 200))
    await has_rows(dock, 200)
    assert top_line(dock) == held and not dock.bar.follow.isChecked()
    bar.triggerAction(QAbstractSlider.SliderAction.SliderToMaximum)
    server.stderr(numbered(200, 300))
    await until(lambda: dock.model.rowCount() == 300 and at_bottom(dock))
    dock.table.selectRow(299)
    server.stderr(numbered(300, 400))
    await until(lambda: bar.maximum() > 350)
    assert not at_bottom(dock)
    dock.bar.follow.click()
    assert at_bottom(dock)


async def test_filters_combine_and_the_selection_survives_them(dock, store, server, qtbot):
    server.stderr(numbered(0, 300))
    server.to_server(line(id=1, method="ping"))
    store.recorder("other", "git", Masker()).stderr(b"line 25 too\n")
    await has_rows(dock, 302)
    box = dock.findChild(QLineEdit, "trafficFilter")
    qtbot.keyClicks(box, '"LINE 25"')
    await has_rows(dock, 12)
    dock.set_server("key", "tickets")
    dock.show_server_only()
    await has_rows(dock, 11)
    dock.table.selectRow(0)
    box.clear()
    await until(lambda: dock.table.selected_rows() == [range(25, 26)])
    assert dock.table.rowAt(0) <= 25 and not dock.table.following
    dock.bar.stderr.click()
    await until(lambda: column(dock, Column.METHOD) == ["ping"])
    dock.bar.messages.click()
    await until(lambda: "Turn on" in dock.table.accessibleDescription())
    box.setText("x " * 100)
    dock.bar.problems.click()
    await until(lambda: "100 terms" in dock.table.accessibleDescription())


async def test_records_of_another_process_appear(dock):
    await until(dock.table.accessibleDescription)
    script = (
        "from manager.base.masking import Masker; from manager.traffic.store import TrafficStore\n"
        "store = TrafficStore(); store.recorder('k', 'tapped', Masker()).stderr(b'hi\\n'); store.close()"
    )
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script)
    assert await process.wait() == 0
    await until(lambda: column(dock, Column.SERVER) == ["tapped"])


@pytest.mark.parametrize("store", [{"max_bytes": 1_000_000}], indirect=True)
async def test_the_rows_on_screen_stay_while_older_ones_are_dropped(dock, store, server):
    written = 0
    while not dock.model.ids or dock.model.ids[0] == 1:
        server.stderr(numbered(written, written := written + 3000))
        await until(lambda last=written: dock.model.ids and dock.model.ids[len(dock.model.ids) - 1] == last)
    dock.table.reveal(dock.model.rowCount() - 100)
    held, first = top_line(dock), dock.model.ids[0]
    server.stderr(numbered(written, written + 5000))
    await until(lambda: dock.model.ids[0] > first)
    assert top_line(dock) == held
    assert dock.table.currentIndex().siblingAtColumn(Column.SUMMARY).data() == f"line {written - 100}"


async def test_copying_rows(dock, server, qtbot, monkeypatch):
    clipboard = QGuiApplication.clipboard()
    clipboard.clear()
    server.stderr(numbered(0, 1200))
    await has_rows(dock, 1200)
    qtbot.keyClick(dock.table, Qt.Key.Key_A, CONTROL)
    qtbot.keyClick(dock.table, Qt.Key.Key_C, CONTROL)
    lines = (await until(clipboard.text)).splitlines()
    assert len(lines) == 1200 and lines[-1].endswith("tickets  ·  stderr  line 1199  9 B")
    monkeypatch.setattr(commands, "MOST_ROWS_COPIED", 1000)
    qtbot.keyClick(dock.table, Qt.Key.Key_C, CONTROL)
    assert "At most 1,000 rows" in dock.refusal.text()


async def test_the_stderr_log_is_live_and_follows_the_selected_server(dock, store, server):
    server.stderr(b"Traceback\n  indented\n")
    server.from_server(b"noise\n")
    store.recorder("other", "git", Masker()).stderr(b"elsewhere\n")
    dock.set_server("key", "tickets")
    dock.show_view(View.LOG)
    await until(dock.log.view.text)
    server.stderr(b"later\n")
    await until(lambda: dock.log.view.text() == "Traceback\n  indented\nlater\n")
    dock.set_server("other", "git")
    await until(lambda: dock.log.view.text() == "elsewhere\n")


async def test_a_damaged_store_is_named_and_traffic_still_shows(store, request):
    store.path.parent.mkdir(parents=True)
    store.path.write_bytes(b"not a database" * 100)
    dock = request.getfixturevalue("dock")
    await until(dock.fault.isVisible)
    assert "is damaged" in dock.fault.text()
    store.recorder("key", "tickets", Masker()).stderr(b"still here\n")
    await until(lambda: column(dock, Column.SUMMARY) == ["still here"])
