import json
import sys

from PySide6.QtWidgets import QApplication, QDialog, QLabel

from tests.support import SERVERS, plain_server, until

TICKETS = {"command": sys.executable, "args": [str(SERVERS / "tickets.py")]}


async def test_arguments_that_break_the_schema_can_be_sent_anyway(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.run("echo", count="many")
    assert deck.server("demo").last_calls == {} and deck.widget("sendAnyway").isVisible()
    deck.click("sendAnyway")
    assert '{"count":"many"}' in await deck.result()


async def test_a_destructive_tool_wears_a_badge_and_asks_once(open_deck):
    deck = await open_deck(tickets=TICKETS)
    await deck.start("tickets")
    await deck.run("delete_ticket", id=4102)
    assert "destructive" in [
        each.text() for each in deck.window.page.tools.findChildren(QLabel) if each.isVisible()
    ]
    deck.click((await deck.dialog("destructive")).cancel_button)
    await until(lambda: not deck.window.findChild(QDialog, "destructive"))
    assert deck.server("tickets").last_calls == {}
    deck.click("run")
    deck.click((await deck.dialog("destructive")).accept_button)
    await until(lambda: deck.server("tickets").last_calls)
    assert "Removed" in await deck.result()
    assert "no ticket 4102" in await deck.call("delete_ticket")


async def test_values_survive_a_restart_of_the_app(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.call("echo", text="kept", number="1.50")
    await deck.window.shut_down()
    again = await open_deck(demo=plain_server())
    await again.start("demo")
    assert '{"text":"kept","number":1.50}' in await again.call("echo")


async def test_run_starts_a_stopped_server(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    await deck.server("demo").stop()
    await deck.run("echo", text="again")
    await until(lambda: deck.server("demo").last_calls)
    assert "again" in await deck.result()


async def test_calls_are_counted_in_the_history_and_can_be_copied_and_repeated(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    for text in ("one", "two"):
        await deck.call("echo", text=text)
    await until(lambda: deck.window.page.tools._history_pill.text() == "History 2")
    deck.window.menus.item("Copy as a command").trigger()
    assert "call demo echo" in QApplication.clipboard().text() and "two" in QApplication.clipboard().text()
    deck.window.menus.item("Reset the form").trigger()
    assert json.loads(deck.widget("arguments").text()) == {}
    deck.window.menus.item("Repeat…").trigger()
    (await deck.dialog()).reject()
