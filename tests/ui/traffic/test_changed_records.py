"""What is on screen follows a change to records that were stored earlier."""

from manager.base.masking import MASK
from manager.traffic.records import Query
from manager.traffic.sharing import export, open_export
from manager.ui.traffic.bar import View
from manager.ui.traffic.cells import Column
from manager.ui.traffic.sharing import ExportWindow
from tests.support import until
from tests.traffic.support import call
from tests.ui.traffic.docks import column, has_rows

KEY = "zq7-canary-4f9a1c22e07b"


async def test_a_late_secret_leaves_the_selected_row_and_its_detail(dock, server):
    server.stderr(f"made {KEY}\nnext\n".encode())
    await has_rows(dock, 2)
    dock.table.selectRow(0)
    shown = dock.detail.sides[0].text
    await until(lambda: shown.text() == f"made {KEY}")
    server.to_server(call(1, "use", api_key=KEY))
    await until(lambda: shown.text() == f"made {MASK}")
    await until(lambda: column(dock, Column.SUMMARY)[0] == f"made {MASK}")
    assert dock.table.selected_rows() == [range(1)]


async def test_the_log_follows_a_late_secret_and_a_clear(dock, store, server):
    dock.set_server("key", "tickets")
    dock.show_view(View.LOG)
    server.stderr(f"made {KEY}\n".encode())
    await until(lambda: dock.log.view.text() == f"made {KEY}\n")
    server.to_server(call(1, "use", api_key=KEY))
    await until(lambda: dock.log.view.text() == f"made {MASK}\n")
    store.clear()
    await until(lambda: not dock.log.view.text())


async def test_a_pinned_row_with_a_problem_shows_both(dock, store, server):
    server.from_server(b"banner\n")
    await has_rows(dock, 1)
    store.add_problems([(1, "not-mcp", "Not MCP.", "Use stderr.")])
    store.pin([1])
    await until(lambda: column(dock, Column.METHOD) == ["⚠ stdout, not MCP"])
    assert dock.model.cells(range(1))[0].mark == "◆"


async def test_an_opened_export_has_its_problems_marked(dock, store, server, tmp_path):
    server.from_server(b"banner\n")
    store.flush()
    export(store, tmp_path / "bug.jsonl", Query())
    window = ExportWindow(dock, tmp_path / "bug.jsonl", open_export(tmp_path / "bug.jsonl"))
    window.show()
    try:
        await has_rows(window.dock, 1)
        await until(lambda: window.dock.model.cells(range(1))[0].mark == "⚠")
    finally:
        window.close()
