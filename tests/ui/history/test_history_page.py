import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from manager.schema.values import decode, encode
from manager.ui.compare import CompareDialog
from manager.ui.dialogs import Dialog
from manager.ui.history.page import HistoryPage
from tests.support import plain_server, until


@pytest.fixture
async def shown(open_workspace):
    workspace = await open_workspace(plain=plain_server())
    server = workspace.find("plain")
    await server.start()
    page, heard = HistoryPage(workspace), {}
    for name in ("count_changed", "show_asked", "edit_asked", "run_asked"):
        getattr(page, name).connect(lambda *values, name=name: heard.update({name: values}))
    page.show()
    page.activateWindow()
    page.show_tool(server, "echo")
    await until(page.isActiveWindow)
    yield page, server, heard
    page.hide()
    page.deleteLater()


async def listed(page, count):
    await until(lambda: page.model.rowCount() == count and page.calls.currentIndex().isValid())
    page.calls.setFocus()


async def test_a_call_is_shown_run_and_copied_from_the_keyboard(shown):
    page, server, heard = shown
    arguments = decode('{"z":1.50,"a":99007199254740993123,"password":"hunter2-x"}')
    call = server.call_tool("echo", arguments)
    await call.wait()
    await listed(page, 1)
    assert heard["count_changed"] == (1,)
    await until(lambda: "Success" in (page.model.index(0).data() or ""))
    QTest.keyClick(page.calls, Qt.Key.Key_Return)
    assert (await until(lambda: heard.get("show_asked")))[0].seconds == call.seconds
    QTest.keyClick(page.calls, Qt.Key.Key_R)
    assert encode(await until(lambda: heard.get("run_asked"))) == encode(["echo", arguments])
    QTest.keyClick(page.calls, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    await until(lambda: "ARG_PASSWORD" in QGuiApplication.clipboard().text())


async def test_run_again_asks_for_a_secret_that_it_cannot_tell(shown):
    page, server, heard = shown
    for password in ("first-secret", "second-secret"):
        await server.call_tool("echo", {"text": "a", "password": password}).wait()
    await listed(page, 2)
    QTest.keyClick(page.calls, Qt.Key.Key_R)
    assert await until(lambda: heard.get("edit_asked")) == ("echo", {"text": "a"}, ["/password"])
    assert "run_asked" not in heard


async def test_two_calls_are_compared_and_then_cleared(shown, qtmodeltester):
    page, server, heard = shown
    for tool, arguments in (("echo", {"text": "a"}), ("fail", {}), ("echo", {"text": "b"})):
        await server.call_tool(tool, arguments).wait()
    await listed(page, 2)
    qtmodeltester.check(page.model)
    page.calls.selectAll()
    QTest.keyClick(page.calls, Qt.Key.Key_D)
    dialog = await until(lambda: page.findChild(CompareDialog))
    await until(dialog.next.isEnabled)
    assert dialog.summary.text().startswith("1 of")
    dialog.next.click()
    assert '"text": "b"' in dialog.sides.accessibleDescription().partition("Right:")[2]
    dialog.reject()

    page.menu.actions()[-1].trigger()
    (await until(lambda: page.findChild(Dialog))).accept_button.click()
    await until(lambda: heard["count_changed"] == (0,))
    page.scopes.buttons[1].click()
    await until(lambda: "fail {}" in (page.model.index(0).data() or ""))
