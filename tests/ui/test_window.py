import asyncio

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit

from manager.ui.sidebar import rows
from tests.support import is_gone, plain_server, recorded, until, write_config


def click_link(deck, server, link):
    view = deck.widget("servers")
    place = rows.links(deck.server(server), view.visualRect(deck.index("servers", server)))[link]
    QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=place.center())


async def press(deck, key, modifiers=Qt.ControlModifier):
    deck.window.activateWindow()
    await until(deck.window.isActiveWindow)
    QTest.keyClick(deck.window, key, modifiers)


async def test_with_no_config_the_calculator_adds_2_and_3(open_deck):
    deck = await open_deck()
    assert deck.rows("servers") == ["calculator"]
    await deck.start("calculator")
    result = await deck.call("add", a=2, b=3)
    assert result.startswith("Success") and result.splitlines()[1] == "5"
    assert deck.widget("arguments").text() == '{"a":2,"b":3}'
    await deck.sees_traffic("add a=2")


async def test_the_header_shows_revision_pid_memory_and_uptime(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    facts = deck.widget("facts")
    await until(lambda: " MB" in facts.text())
    assert facts.text().startswith(f"MCP 2025-11-25 · pid {deck.server('demo').process.pid} · ")
    assert " · up " in facts.text()


async def test_the_links_in_a_row_start_cancel_restart_and_stop(open_deck, tmp_path):
    deck = await open_deck(other=plain_server(), demo=plain_server("--wait-for", tmp_path / "go"))
    click_link(deck, "demo", "Start")
    await until(lambda: "Downloading packages" in deck.widget("facts").text())
    click_link(deck, "demo", "Cancel")
    await deck.sees_status("demo", "Stopped")
    (tmp_path / "go").touch()
    click_link(deck, "demo", "Start")
    await deck.sees_status("demo", "Running")
    first = deck.server("demo").process.pid
    click_link(deck, "demo", "Restart")
    await until(lambda: is_gone(first))
    await deck.sees_status("demo", "Running")
    click_link(deck, "demo", "Stop")
    await deck.sees_status("demo", "Stopped")
    assert deck.status("other") == "Stopped"


async def test_the_keyboard_starts_runs_and_stops(open_deck):
    deck = await open_deck(demo=plain_server())
    await press(deck, Qt.Key_R)
    await deck.sees_status("demo", "Running")
    await until(lambda: deck.rows("tools"))
    await press(deck, Qt.Key_Return)
    assert (await deck.result()).startswith("Success")
    await press(deck, Qt.Key_Period)
    await deck.sees_status("demo", "Stopped")


async def test_the_palette_runs_an_action(open_deck):
    deck = await open_deck(demo=plain_server())
    await press(deck, Qt.Key_K)
    search = deck.widget("palette").findChild(QLineEdit)
    QTest.keyClicks(search, "server start")
    QTest.keyClick(search, Qt.Key_Return)
    await deck.sees_status("demo", "Running")


async def test_a_crashed_server_says_why(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    assert "code 7" in await deck.call("crash", message="disk full")
    await deck.sees_status("demo", "Error · exit 7")
    click_link(deck, "demo", "Why?")
    assert "disk full" in deck.widget("overview").accessibleDescription()


async def test_a_failed_start_turns_to_the_overview(open_deck):
    deck = await open_deck(demo={"command": "no-such-program-anywhere"})
    await deck.start("demo", expect="Error")
    overview = deck.widget("overview")
    assert overview.isVisible() and "no-such-program-anywhere" in overview.accessibleDescription()


async def test_servers_and_tools_can_be_searched(open_deck, qtmodeltester):
    deck = await open_deck(tickets=plain_server(), weather=plain_server())
    await deck.start("weather")
    await until(lambda: deck.rows("tools"))
    deck.window.sidebar.filter.setText("WEA")
    deck.window.page.tools.list.search.setText("cancelled")
    assert (deck.rows("servers"), deck.rows("tools")) == (["weather"], ["hang"])
    for view in ("servers", "tools"):
        qtmodeltester.check(deck.widget(view).model())


async def test_what_was_typed_survives_another_tool_and_a_restart(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.call("echo", text="kept", number="1.0")
    deck.select("tools", "fail")
    await deck.server("demo").restart()
    assert '{"text":"kept","number":1.0}' in await deck.call("echo")


async def test_a_bad_value_is_not_sent(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.run("echo", count="many")
    assert deck.server("demo").last_calls == {}


async def test_every_odd_tool_can_be_selected(open_deck):
    deck = await open_deck(demo=plain_server("--odd-tools"))
    await deck.start("demo")
    await until(lambda: deck.rows("tools"))
    view = deck.widget("tools")
    for row, name in enumerate(deck.rows("tools")):
        view.setCurrentIndex(view.model().index(row, 0))
        deck.window.grab()
        assert deck.widget("run").isEnabled() == bool(name)


async def test_a_call_can_be_cancelled(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.run("hang")
    await deck.sees_traffic("notifications/progress")
    deck.window.page.tools.cancel()
    assert (await deck.result()).startswith("Cancelled")


async def test_a_project_server_asks_for_trust_while_others_go_on(open_deck, tmp_path):
    write_config(tmp_path / ".vscode" / "mcp.json", demo=plain_server())
    deck = await open_deck()
    deck.select("servers", "demo")
    deck.click("startStop")
    dialog = await deck.dialog("trust")
    await deck.server("calculator").start()
    assert deck.status("calculator").startswith("Running")
    deck.click(dialog.cancel_button)
    await until(lambda: not deck.window.findChild(type(dialog), "trust"))
    assert deck.status("demo") == "Stopped"
    deck.click("startStop")
    deck.click((await deck.dialog("trust")).accept_button)
    await deck.sees_status("demo", "Running")
    await deck.server("demo").restart()
    assert deck.status("demo").startswith("Running")


async def test_a_bad_entry_shows_its_reason_beside_the_good_ones(open_deck):
    deck = await open_deck(good=plain_server(), bad={"args": []})
    assert deck.rows("servers") == ["good"]
    assert "bad" in deck.widget("configFaults").accessibleDescription()


async def test_foreign_text_stays_text(open_deck):
    deck = await open_deck(**{"<b>x</b> & y": plain_server()})
    await deck.start("<b>x</b> & y")
    await deck.call("echo", text="<i>z</i>")
    marked_up = [label for label in deck.window.findChildren(QLabel) if "<" in label.text()]
    assert len(marked_up) >= 3 and {label.textFormat() for label in marked_up} == {Qt.PlainText}
    assert "&lt;b&gt;x&lt;/b&gt; &amp; y" in deck.index("servers", "<b>x</b> & y").data(Qt.ToolTipRole)


async def test_100_000_log_lines_are_all_kept_and_outlive_the_window(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    assert (await deck.call("flood", count=100_000)).startswith("Success")
    await deck.window.shut_down()
    records = await asyncio.to_thread(recorded, "--filter", "notifications/message")
    assert len(records) == 100_000
    again = await open_deck(demo=plain_server())
    await until(lambda: again.widget("traffic").model().rowCount() > 100_000)
