import json

import pytest

from manager.base.masking import MASK
from manager.workspace import resend
from tests.support import plain_server, until


@pytest.fixture
async def deck(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    return deck


async def recorded_call(deck):
    """The last tools/call request in the store, and its line."""
    reader = deck.window.workspace.traffic.reader()

    def find():
        records = reader.records(range(1, reader.bounds()[1] + 1))
        return [record for record in records if (record.kind, record.method) == ("request", "tools/call")]

    record = (await until(find))[-1]
    line = reader.text(record.id)
    reader.close()
    return record, line


async def composed(deck, text):
    deck.window.menus.item("Compose a request…").trigger()
    dialog = await deck.dialog("resend")
    dialog.box.set_text(text)
    return dialog


async def test_a_recorded_request_is_edited_and_sent_under_a_new_id(deck):
    await deck.call("echo", text="first", number="1.50")
    record, line = await recorded_call(deck)
    deck.window.dock.resend_asked.emit(record, line)
    dialog = await deck.dialog("resend")
    assert "progressToken" not in dialog.box.text()
    dialog.box.set_text(dialog.box.text().replace("first", "second"))
    deck.click(dialog.send_button)
    await until(lambda: '{"text":"second","number":1.50}' in dialog.answer.accessibleDescription())
    assert json.loads((await recorded_call(deck))[1])["id"] >= json.loads(line)["id"]
    dialog.reject()


async def test_a_recorded_call_opens_in_the_form(deck):
    await deck.call("echo", text="again", count=2**70)
    record, line = await recorded_call(deck)
    deck.window.page.tools.reset_form()
    deck.select("tools", "fail")
    deck.window.dock.open_in_form_asked.emit(record, line)
    await until(lambda: deck.widget("arguments").text() == f'{{"text":"again","count":{2**70}}}')


async def test_a_mask_is_never_sent(deck):
    text = json.dumps(
        {"id": 1, "method": "tools/call", "params": {"arguments": {"a": MASK}}}, ensure_ascii=False
    )
    dialog = await composed(deck, text)
    for as_typed in (False, True):
        dialog.note.clear()
        dialog.as_typed.setChecked(as_typed)
        deck.click(dialog.send_button)
        await until(lambda: "Type the real value" in dialog.note.text())
    dialog.reject()


async def test_a_secret_of_this_run_is_filled_in_again(deck):
    server = deck.server("demo")
    await server.call_tool("echo", {"password": "hunter2-canary"}).wait()
    _, line = await recorded_call(deck)
    assert b"hunter2" not in line
    await until(lambda: "hunter2-canary" in resend.editable(server, line))


async def test_what_is_no_request_is_sent_only_when_asked_for(deck):
    dialog = await composed(deck, '{"method": "odd/one",\n "id": 5, "params": [] }')
    deck.click(dialog.send_button)
    await until(lambda: "not a JSON-RPC request" in dialog.note.text())
    dialog.as_typed.setChecked(True)
    deck.click(dialog.send_button)
    await deck.sees_traffic("Not found: odd/one")
    dialog.reject()


async def test_a_requests_own_meta_is_sent(deck):
    params = {"name": "echo", "_meta": {"trace": "t1"}}
    dialog = await composed(deck, json.dumps({"id": 1, "method": "tools/call", "params": params}))
    deck.click(dialog.send_button)
    await until(lambda: '"trace":"t1"' in dialog.answer.accessibleDescription())
    dialog.reject()
