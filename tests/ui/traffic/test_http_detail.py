import httpx2
from PySide6.QtGui import QGuiApplication

from manager.base.masking import Masker
from manager.client.remote.recording import describe, record_exchange
from tests.support import until
from tests.ui.traffic.docks import has_rows, line


async def test_the_detail_shows_the_http_side_and_copies_it_as_curl(dock, server):
    masker = Masker()
    request = httpx2.Request("POST", "http://127.0.0.1:1/mcp", headers={"Authorization": "Bearer abc-123456"})
    response = httpx2.Response(200, headers={"Mcp-Session-Id": "s-1"})
    server.to_server(line(id=1, method="ping"), describe(request, None, None, masker))
    server.from_server(line(id=1, result={}), describe(request, response, 0.012, masker))
    record_exchange(server, masker, "http", request, httpx2.Response(502), b"upstream is down", True)
    server.stderr(b"local\n")
    await has_rows(dock, 4)

    dock.table.selectRow(1)
    asked, answered = dock.detail.sides
    await until(lambda: answered.http.isVisible() and asked.http.summary.text())
    assert answered.http.summary.text() == "200 OK after 12 ms · POST http://127.0.0.1:1/mcp"
    answered.http.headers.click()
    assert answered.body.currentWidget() is answered.headers
    dock.detail.copy_as_curl.click()
    await until(lambda: '"${MCP_AUTHORIZATION:?}"' in QGuiApplication.clipboard().text())
    assert '"ping"' in QGuiApplication.clipboard().text()

    dock.table.selectRow(2)
    await until(lambda: "502 Bad Gateway" in asked.http.summary.text())
    assert asked.body.currentWidget() is asked.headers

    dock.table.selectRow(3)
    assert not asked.http.isVisible()
    assert not dock.commands.can_copy_as_curl
