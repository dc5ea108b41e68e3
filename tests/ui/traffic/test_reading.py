import json

import pytest
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMenu, QPushButton

from manager.base.masking import Masker
from manager.traffic import scan
from manager.ui.toast import Toast
from manager.ui.traffic import jobs
from manager.ui.traffic.bar import View
from manager.ui.traffic.cells import Column
from manager.ui.traffic.dock import TrafficDock
from tests.support import until
from tests.ui.traffic.docks import at_bottom, column, has_rows, line, numbered, shown_ids

ADD_ROW = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows


def ask(server, number, tool="add", **params):
    request = line(id=number, method="tools/call", params={"name": tool, **params})
    server.to_server(request)
    return request.strip()


def call(server, number, tool="add", **result):
    request = ask(server, number, tool)
    server.from_server(line(id=number, result={"content": [], **result}))
    return request


def row_menu(dock, row, which):
    dock.table.selectRow(row)
    dock.table.customContextMenuRequested.emit(dock.table.visualRect(dock.model.index(row, which)).center())
    menu = dock.findChildren(QMenu, "trafficRowMenu")[-1]
    menu.hide()
    return {item.text(): item for item in menu.actions()}


async def test_an_exchange_shows_its_progress_and_cancellation_and_leads_to_them(dock, server):
    ask(server, 1, _meta={"progressToken": "t"})
    for step in range(7):
        server.from_server(
            line(method="notifications/progress", params={"progressToken": "t", "progress": step})
        )
    server.to_server(line(method="notifications/cancelled", params={"requestId": 1}))
    await has_rows(dock, 9)
    dock.table.selectRow(0)
    notes = dock.detail.notes
    await until(lambda: "Cancelled after" in notes.accessibleDescription())
    assert "7 progress notices" in notes.accessibleDescription()
    assert column(dock, Column.DURATION)[0] == "cancelled"
    notes.widget().findChildren(QPushButton)[-1].click()
    assert dock.record.method == "notifications/cancelled"
    await until(lambda: "Belongs to tools/call" in notes.accessibleDescription())


async def test_a_pending_call_ages_until_its_run_is_over(dock, server):
    ask(server, 1)
    await has_rows(dock, 1)
    dock.table.selectRow(0)
    heading = dock.detail.sides[1].heading
    await until(lambda: "no answer after" in heading.text() and "after 0 s" not in heading.text())
    server.close()
    await until(lambda: column(dock, Column.DURATION) == ["no answer"] and "over" in heading.text())


@pytest.mark.parametrize(("text", "before", "after"), [("is:pending", [1, 2], [2]), ("ms:>=0", [], [1, 3])])
async def test_an_answer_changes_which_old_rows_match(dock, server, text, before, after):
    counts = []
    dock.count_changed.connect(counts.append)
    dock.show_filter(text)
    ask(server, 1)
    ask(server, 2)
    await until(lambda: counts[-1:] == [2])
    assert shown_ids(dock) == before
    server.from_server(line(id=1, result={}))
    await until(lambda: counts[-1:] == [3])
    assert shown_ids(dock) == after


async def test_a_search_shows_the_newest_rows_first(dock, server, monkeypatch):
    monkeypatch.setattr(scan, "STEP_RECORDS", 100)
    server.stderr(numbered(0, 9000))
    await has_rows(dock, 9000)
    firsts = []
    dock.model.rowsInserted.connect(lambda: firsts.append(dock.model.ids[0]))
    dock.show_filter("line")
    await has_rows(dock, 9000)
    assert firsts[0] > 8000 and firsts[-1] == 1 and at_bottom(dock)


async def test_problems_are_marked_explained_and_counted(dock, store, server):
    call(server, 1)
    server.stderr(b"fine\n")
    await has_rows(dock, 3)
    dock.table.selectRow(0)
    assert not dock.bar.problems.isVisible()
    store.add_problems([(2, "schema", "The result has no <b>total</b>.", "Return it.")])
    await until(lambda: dock.bar.problems.isVisible() and dock.detail.notes.isVisible())
    assert dock.detail.notes.accessibleDescription() == "⚠ The result has no <b>total</b>.\nFix: Return it."
    await until(lambda: [cells.mark for cells in dock.model.cells(range(3))] == ["", "⚠", ""])
    dock.bar.problems.click()
    await has_rows(dock, 1)
    store.add_problems([(1, "name", "Bad name.", "Rename it.")])
    await until(lambda: dock.model.rowCount() == 2 and dock.bar.problems.text().endswith("Problems 2"))


async def test_clear_asks_first_and_keeps_what_is_pinned(dock, server):
    server.stderr(numbered(0, 5))
    await has_rows(dock, 5)
    row_menu(dock, 2, Column.TIME)["Pin"].trigger()
    await until(lambda: dock.commands.is_pinned)
    dock.commands.clear()
    dialog = await until(lambda: dock.findChild(QDialog, "clearTraffic"))
    assert dock.model.rowCount() == 5
    dialog.accept()
    await until(lambda: column(dock, Column.SUMMARY) == ["line 2"])
    server.stderr(b"new\n")
    await until(lambda: column(dock, Column.SUMMARY) == ["line 2", "new"])
    assert dock.record.summary == "line 2"


async def test_a_right_click_filters_by_a_value_or_excludes_it(dock, server):
    call(server, 1)
    call(server, 2, "a & b")
    server.stderr(b"noisy line\n")
    await has_rows(dock, 5)
    row_menu(dock, 4, Column.SUMMARY)['Exclude "noisy line"'].trigger()
    await has_rows(dock, 4)
    row_menu(dock, 2, Column.SUMMARY)['Filter by tool:"a && b"'].trigger()
    await until(lambda: shown_ids(dock) == [3, 4])


async def test_resend_and_the_form_get_the_request_from_either_side(dock, server):
    asked = []
    dock.resend_asked.connect(lambda record, data: asked.append(("resend", record.id, data)))
    dock.open_in_form_asked.connect(lambda record, data: asked.append(("form", record.id, data)))
    request = call(server, 1)
    server.from_server(line(id=9, method="roots/list"))
    await has_rows(dock, 3)
    row_menu(dock, 0, Column.TIME)["Open in the form"].trigger()
    await until(lambda: asked)
    dock.table.selectRow(1)
    dock.detail.resend.click()
    await until(lambda: asked == [("form", 1, request), ("resend", 1, request)])
    assert not row_menu(dock, 2, Column.TIME)["Edit and resend…"].isEnabled()
    assert not dock.detail.resend.isVisible()


async def test_two_rows_are_compared(dock, server):
    call(server, 1)
    call(server, 2)
    await has_rows(dock, 4)
    dock.table.selectRow(0)
    dock.table.selectionModel().select(dock.model.index(2, 0), ADD_ROW)
    dock.commands.compare()
    dialog = await until(lambda: dock.findChild(QDialog, "compare"))
    await until(lambda: '"id": 2' in dialog.sides.accessibleDescription())
    dialog.reject()


async def test_the_selection_is_exported_with_secrets_masked(dock, server, tmp_path):
    masker = Masker()
    masker.learn({"API_KEY": "s3cret-value-42"})
    dock.maskers = lambda: [masker]
    server.stderr(b"first\nkey s3cret-value-42\nlast\n")
    await has_rows(dock, 3)
    row_menu(dock, 1, Column.TIME)["Export the selection…"].trigger()
    chooser = await until(lambda: dock.findChild(QFileDialog, "choosePath"))
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path := tmp_path / "out.jsonl"))
    chooser.accept()
    await until(lambda: dock.findChild(Toast))
    (exported,) = map(json.loads, path.read_text().splitlines())
    assert exported["text"].startswith("key ") and "s3cret" not in exported["text"]


async def test_stepping_between_the_runs_of_one_server(dock, store):
    for key in ("a", "b", "a"):
        store.recorder(key, key, Masker()).stderr(numbered(0, 2))
    await has_rows(dock, 6)
    dock.set_server("a", "a")
    for way, first in ((-1, 5), (-1, 1), (1, 5)):
        dock.commands.step_run(way)
        await until(lambda first=first: dock.record and dock.record.id == first)
    dock.commands.step_run(1)
    await until(lambda: "no later run" in dock.refusal.text())


async def test_the_timeline_and_statistics_are_live_and_lead_to_the_rows(dock, server, qtbot, qtmodeltester):
    call(server, 1)
    dock.show_view(View.STATISTICS)
    statistics = dock.digests[View.STATISTICS]
    await until(lambda: statistics.items)
    call(server, 2, "fail", isError=True)
    call(server, 3)
    await until(
        lambda: [(t.tool, t.calls, t.errors) for t in statistics.items] == [("add", 2, 0), ("fail", 1, 1)]
    )
    qtmodeltester.check(statistics.model())
    qtbot.keyClick(statistics, Qt.Key.Key_Right)
    statistics.selectRow(0)
    qtbot.keyClick(statistics, Qt.Key.Key_Return)
    assert dock.view == View.ROWS and dock.bar.filter.text() == "server:tickets tool:fail"
    dock.show_view(View.TIMELINE)
    timeline = dock.digests[View.TIMELINE]
    await until(lambda: [span.id for span in timeline.items] == [3])
    place = timeline.visualRect(timeline.model().index(0, 2)).center()
    qtbot.mouseClick(timeline.viewport(), Qt.MouseButton.LeftButton, pos=place)
    await until(lambda: dock.view == View.ROWS and dock.record and dock.record.id == 3)


async def test_only_the_rows_of_a_tap_name_their_client(dock, store):
    for name, tap in (("Visual Studio Code", True), ("mcp-deck", False), ("other", False)):
        server = store.recorder("key", "tickets", Masker(), tap=tap)
        server.to_server(line(id=0, method="initialize", params={"clientInfo": {"name": name}}))
        ask(server, 1)
    await has_rows(dock, 6)
    assert column(dock, Column.SUMMARY)[1::2] == ["add · from VS Code", "add", "add"]


async def test_a_request_that_failed_over_http_says_why(dock, server):
    ask(server, 1)
    server.event("failed", "request 1: HTTP 500", error=True)
    await has_rows(dock, 2)
    dock.table.selectRow(0)
    await until(lambda: "Failed: HTTP 500" in dock.detail.notes.accessibleDescription())
    assert "the request failed" in dock.detail.sides[1].heading.text()


async def test_rows_age_out_of_since(dock, server, monkeypatch):
    monkeypatch.setattr(jobs, "AGEING_SECONDS", 0.1)
    dock.show_filter("since:3s")
    ask(server, 1)
    await has_rows(dock, 1)
    await until(lambda: not shown_ids(dock))


async def test_a_read_only_dock_offers_nothing_that_sends_or_changes(store, server, qtbot):
    call(server, 1)
    dock = TrafficDock(store, read_only=True)
    qtbot.addWidget(dock, before_close_func=TrafficDock.shut_down)
    dock.show()
    await has_rows(dock, 2)
    dock.bar.more.menu().aboutToShow.emit()
    titles = {*row_menu(dock, 0, Column.TIME), *(item.text() for item in dock.bar.more.menu().actions())}
    assert {"Compare two rows", "Timeline"} <= titles
    assert not titles & {"Pin", "Clear traffic…", "Edit and resend…", "Open in the form"}
    assert not any(
        part.isVisible() for part in (dock.bar.scope, dock.detail.resend, dock.detail.open_in_form)
    )


async def test_a_scroll_bar_shows_only_when_rows_do_not_fit(dock, server):
    server.stderr(numbered(0, 3))
    await has_rows(dock, 3)
    assert not dock.table.verticalScrollBar().isVisible()
    server.stderr(numbered(3, 50))
    await until(dock.table.verticalScrollBar().isVisible)
