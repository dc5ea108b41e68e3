"""A secret, given in each supported way and echoed by the server, reaches nothing that we keep or explain."""

import json
import sys

import pytest

from manager.base.masking import MASK
from tests.support import SERVERS, recorded, run_deck

WAYS = (
    *("literal", "flag", "url", "inherited", "renamed", "argument", "default"),
    *("secrets", "asked", "input", "unset", "envfile", "file", "own", "escaped"),
)
CANARY = {way: f"canary-{way}-7f3a9c" for way in WAYS} | {"escaped": 'canary-"é\\/-7f3a9c'}
ASKED = {"ASKED": CANARY["asked"], "word": CANARY["input"], "UNSET_TOKEN": CANARY["unset"]}
INPUTS = [f"--input={name}={value}" for name, value in ASKED.items()]


@pytest.fixture
def config(tmp_path, monkeypatch):
    """All at once: each way has a canary of its own, so a leak names its way."""
    exported = {"inherited": "MY_TOKEN", "renamed": "A_TOKEN", "argument": "B_TOKEN", "secrets": "PLAIN"}
    for way, name in (exported | {"escaped": "ODD"}).items():
        monkeypatch.setenv(name, CANARY[way])
    (tmp_path / "keys.env").write_text(f"FILE_TOKEN={CANARY['envfile']}\n")
    (tmp_path / "word.txt").write_text(CANARY["file"] + "\n")
    given = "${env:A_TOKEN} ${secrets.PLAIN} ${secrets.ODD} ${secrets.ASKED} ${input:word} ${UNSET_TOKEN}"
    entry = {
        "command": sys.executable,
        "args": [
            *(str(SERVERS / "leaky.py"), "--token", CANARY["flag"], f"postgres://me:{CANARY['url']}@db/x"),
            *("x${env:B_TOKEN}x", "$OWN_SECRET"),
        ],
        "env": {
            "GIVEN": given + " {file:word.txt}",
            "API_KEY": CANARY["literal"],
            "OWN_SECRET": CANARY["own"],
            "OTHER_TOKEN": f"${{NOT_SET:-{CANARY['default']}}}",
        },
        "envFile": str(tmp_path / "keys.env"),
    }
    path = tmp_path / "canary.json"
    path.write_text(json.dumps({"inputs": [{"id": "word", "password": True}], "servers": {"leaky": entry}}))
    return path


def assert_clean(text):
    assert "canary-" not in text
    assert "7f3a9c" not in text


def assert_nothing_was_kept(home):
    files = [path for path in (home / "deck").rglob("*") if path.is_file()]
    for path in files:
        assert_clean(path.read_bytes().decode("latin-1"))
    echoes = [record for record in recorded() if "leak<" in record["text"]]
    assert {record["kind"] for record in echoes} >= {"stderr", "stdout", "response"}
    assert all(MASK in record["text"] for record in echoes)


def assert_all_arrived(result):
    assert [way for way in WAYS if CANARY[way] not in result] == []


def test_on_the_command_line(config, home):
    options = ["--config", config, *INPUTS]
    assert_all_arrived(run_deck("call", "leaky", "result", *options).stdout)
    crashed = run_deck("call", "leaky", "crash", *options)
    assert (crashed.returncode, "leak<" in crashed.stderr) == (3, True)
    refused = run_deck("call", "leaky", "error", *options)
    assert (refused.returncode, "leak<" in refused.stderr) == (1, True)
    unanswered = run_deck("tools", "leaky", "--config", config)
    assert (unanswered.returncode, "--input word=VALUE" in unanswered.stderr) == (2, True)
    listings = [run_deck("list", *flags, "--config", config) for flags in ([], ["--json"])]
    assert all("leaky" in done.stdout for done in listings)
    for done in (crashed, unanswered, *listings):
        assert_clean(done.stdout + done.stderr)
    assert_nothing_was_kept(home)


def test_in_a_protocol_error_on_the_command_line(config):
    refused = run_deck("call", "leaky", "error", "--config", config, *INPUTS)
    assert "leak<" in refused.stderr
    assert_clean(refused.stderr)


async def test_in_the_window(config, open_deck, home):
    deck = await open_deck(leaky={"command": "replaced below"})
    config.replace(config.with_name("mcp.json"))  # with its inputs
    await deck.window.workspace.load()
    deck.select("servers", "leaky")
    deck.click("startStop")
    dialog = await deck.dialog("answers")
    for name, value in ASKED.items():
        deck.widget(f"answer:{name}").setText(value)
    deck.click(dialog.accept_button)
    await deck.sees_status("leaky", "Running")
    assert "canary-renamed" in await deck.call("result")
    await deck.call("error")
    await deck.run("crash")
    await deck.sees_status("leaky", "Error")
    assert_clean(str(deck.server("leaky").state.diagnosis) + deck.status("leaky"))
    await deck.server("leaky").start()  # with what was remembered
    assert deck.status("leaky").startswith("Running")
    await deck.window.shut_down()
    assert_nothing_was_kept(home)
