"""Secrets that only a schema or a template names reach the server, and nothing that we keep."""

import json
import sys

import pytest

from manager.base.masking import MASK
from manager.schema.secret_marks import marked_names
from manager.ui.server_page import RESOURCES
from manager.workspace.history.copy_as import as_command
from manager.workspace.resend import send_as_typed
from manager.workspace.saved.secrets import with_references
from tests.support import SERVERS, files_holding, recorded, run_deck, until, write_config
from tests.traffic.support import call

VAULT = {"command": sys.executable, "args": [str(SERVERS / "vault.py")]}
PHRASE = "canary-7f3a9c51"
PASSWORD = {"type": "string", "format": "password"}


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (PASSWORD, {"a"}),
        ({"type": ["string", "null"], "writeOnly": True}, {"a"}),
        ({"anyOf": [{"type": "null"}, {"type": "array", "items": PASSWORD}]}, {"a"}),
        ({"$ref": "#/$defs/Hidden"}, {"a"}),
        ({"properties": {"inner": PASSWORD, "plain": {"type": "string"}}}, {"inner"}),
        ({"type": "boolean", "writeOnly": True}, set()),
        ({"$ref": "#/properties/a", "enum": ["password"]}, set()),
        (True, set()),
    ],
)
def test_what_a_schema_marks(part, expected):
    assert marked_names({"properties": {"a": part}, "$defs": {"Hidden": PASSWORD}}) == expected


@pytest.mark.parametrize("as_json", [False, True])
def test_a_command_stores_none(tmp_path, home, as_json):
    given = {"door": "cellar", "phrase": PHRASE, "digits": "4071"}
    words = ["--args", json.dumps(given)] if as_json else [f"{name}={text}" for name, text in given.items()]
    done = run_deck("call", "it", "unlock", *words, "--config", write_config(tmp_path / "mcp.json", it=VAULT))
    assert f"cellar opened by {PHRASE}" in done.stdout
    assert files_holding(home, PHRASE) == []
    [sent] = recorded("--filter", "method:tools/call kind:request")
    assert json.loads(sent["text"])["params"]["arguments"] == given | {"phrase": MASK, "digits": MASK}


async def test_the_window_shows_and_keeps_none_even_before_a_call(open_deck, home):
    deck = await open_deck(it=VAULT)
    await deck.start("it")
    await until(lambda: "unlock" in deck.rows("tools"))
    deck.select("tools", "unlock")
    deck.fill(door="cellar", phrase=PHRASE)
    assert json.loads(deck.widget("arguments").text()) == {"door": "cellar", "phrase": MASK}
    workspace, server = deck.window.workspace, deck.server("it")
    assert PHRASE not in as_command(workspace, server, "unlock", {"phrase": PHRASE})
    assert with_references(server, "unlock", {"phrase": PHRASE})[0] == {"phrase": "${secrets.PHRASE}"}
    assert with_references(server, "label", {"phrase": "ordinary"})[0] == {"phrase": "ordinary"}
    await deck.window.shut_down()
    assert files_holding(home, "cellar")
    assert files_holding(home, PHRASE) == []


async def test_a_secret_in_a_template_is_masked_in_the_uri(open_deck, home):
    deck = await open_deck(it=VAULT)
    await deck.start("it")
    deck.window.page.open_tab(RESOURCES)
    await until(lambda: deck.rows("resources") == ["box"])
    deck.select("resources", "box")
    deck.fill(token=PHRASE)
    deck.click("resourceRun")
    await until(lambda: f"box of {PHRASE}" in deck.widget("resourceResult").accessibleDescription())
    await deck.window.shut_down()
    assert files_holding(home, "vault://boxes/" + MASK)
    assert files_holding(home, PHRASE) == []


async def test_a_request_that_is_sent_as_typed_stores_none(open_workspace, home):
    workspace = await open_workspace(it=VAULT)
    [server] = workspace.servers
    await server.start()
    await server.tools.get()
    send_as_typed(server, call("mine", "unlock", door="cellar", phrase=PHRASE).decode())
    await workspace.close()
    assert files_holding(home, "cellar")
    assert files_holding(home, PHRASE) == []
