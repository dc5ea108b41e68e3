"""The cloud agent's view, Rehearse and the export, through the real window."""

import json
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from manager.config.cloud.built_ins import GITHUB, PLAYWRIGHT
from manager.config.editing.draft import Draft
from manager.config.model import Source
from manager.config.reader import read_file
from manager.ui.cloud import running
from manager.ui.cloud.export_dialog import open_export
from manager.ui.cloud.report import ServerRow
from manager.ui.cloud.view import open_view
from manager.ui.server_page import AGENT
from manager.workspace.states import Running
from tests.support import SERVERS, files_holding, until

SECRET = "written-out-0123456789"
NOTES = {"type": "local", "command": sys.executable, "args": [str(SERVERS.parent / "ui/cloud/notes.py")]}


@pytest.fixture(autouse=True)
def no_github_token(monkeypatch):
    monkeypatch.delenv("COPILOT_MCP_GITHUB_PERSONAL_ACCESS_TOKEN", raising=False)


def words(deck, name):
    found = deck.window.findChildren(QWidget, name)
    return "\n".join(label.text() for each in found[-1:] for label in each.findChildren(QLabel))


def rows(view):
    return {row.entry.name: row for row in view.findChildren(ServerRow) if row.isVisible()}


def write_agent(folder, name, tools):
    path = folder / ".github" / "agents" / f"{name}.agent.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\ndescription: Reads\ntools: {json.dumps(tools)}\n---\n")


async def view_of(deck, **servers):
    open_view(deck.window)
    view = await deck.dialog("cloud")
    if servers:
        view.text.setPlainText(json.dumps({"mcpServers": servers}))
    await until(lambda: rows(view) and servers.keys() <= rows(view).keys())
    return view


async def choose_agent(view, name):
    await until(lambda: view.agent.findText(name) > 0)
    view.agent.setCurrentText(name)


async def answer(deck, name, *, accept=True):
    dialog = await deck.dialog(name)
    said = "\n".join(label.text() for label in dialog.findChildren(QLabel))
    deck.click(dialog.accept_button if accept else dialog.cancel_button)
    return said


async def test_pasted_json_is_surveyed_and_runs_only_once_trusted(open_deck, home):
    deck = await open_deck()
    env = {"API_TOKEN": SECRET}
    remote = {"url": "http://127.0.0.1:1/", "headers": {"X-Key": "$COPILOT_MCP_KEY"}}
    view = await view_of(deck, notes={**NOTES, "env": env, "tools": ["*"]}, remote=remote)
    assert list(rows(view)) == [GITHUB.name, PLAYWRIGHT.name, "notes", "remote"]
    assert rows(view)["notes"].accessibleDescription() == "repository · All tools · not checked"
    assert "COPILOT_MCP_KEY" in words(deck, "cloudSecrets")
    problems = words(deck, "cloudProblems")
    assert "API_TOKEN" in problems
    assert "Fix: " in problems
    assert SECRET not in problems
    assert "erase" not in problems

    deck.click(rows(view)["notes"].toggle)
    await answer(deck, "trust", accept=False)
    assert not any(server.run for server in deck.window.workspace.servers)
    await until(lambda: not deck.window.findChild(QWidget, "trust"))
    deck.click(rows(view)["notes"].toggle)
    await answer(deck, "trust")
    await until(lambda: "erase" in words(deck, "cloudProblems"))
    await until(lambda: (row := rows(view).get("notes")) and "not checked" not in row.accessibleDescription())
    await deck.sees_status("notes", "Running")
    assert not files_holding(home, SECRET)


async def test_a_credential_is_covered_in_the_editor_and_the_text_is_kept(open_deck):
    def covered():
        block = view.text.document().firstBlock()
        parts = [
            each for each in block.layout().formats() if each.format.foreground() == each.format.background()
        ]
        return [block.text()[each.start : each.start + each.length] for each in parts]

    deck = await open_deck()
    view = await view_of(deck, notes={**NOTES, "env": {"A": "plain", "API_TOKEN": SECRET}})
    assert covered() == [SECRET]
    view.text.insertPlainText("not JSON ")
    await until(lambda: view.survey is None)
    assert covered() == [SECRET]


async def test_it_starts_from_the_config_file_and_an_edit_is_not_trusted(open_deck, tmp_path):
    deck = await open_deck(unused=NOTES)
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"notes": {**NOTES, "tools": ["read"]}}}))
    await deck.window.workspace.reload()
    view = await view_of(deck)
    deck.click((await until(lambda: rows(view).get("notes"))).toggle)
    await deck.sees_status("notes", "Running")
    assert deck.rows("servers") == ["notes"]

    await view_of(deck, edited={**NOTES, "env": {"A": "1"}, "tools": ["read"]})
    deck.click(rows(view)["edited"].toggle)
    await answer(deck, "trust", accept=False)


async def test_rehearse_ticks_exactly_the_allowed_tools_and_names_the_rest(open_deck, tmp_path):
    write_agent(tmp_path, "reader", ["notes/read", "notes/raed", "broken/*"])
    deck = await open_deck()
    broken = {**NOTES, "args": ["-c", "raise SystemExit(3)"], "tools": ["*"]}
    view = await view_of(deck, notes={**NOTES, "tools": ["*"]}, broken=broken)
    await choose_agent(view, "reader")
    await until(lambda: not any(each.tools for each in view.survey.servers if each.origin == "default"))
    deck.click("rehearse")
    assert "Trust notes" in await answer(deck, "trust")
    assert "Trust broken" in await answer(deck, "trust")
    said = await answer(deck, "leftOut")
    assert "no tool named raed" in said
    assert "broken: It did not start" in said
    await until(lambda: not view.isVisible())
    [notes] = [server for server in deck.window.workspace.servers if isinstance(server.state, Running)]
    tab = deck.window.page.tab(AGENT)
    assert tab.isVisible()
    assert tab.picker.ticked == {(notes.key, "read")}


@pytest.mark.parametrize("draft", [GITHUB, PLAYWRIGHT], ids=lambda draft: draft.name)
async def test_a_built_in_is_added_to_the_persons_own_list(open_deck, draft):
    deck = await open_deck()
    view = await view_of(deck)
    deck.click(rows(view)[draft.name].add)
    await answer(deck, "change")
    await until(lambda: draft.name in deck.rows("servers"))
    server = deck.server(draft.name)
    assert replace(Draft.of(server.definition), client="") == draft
    await until(lambda: server in [running.listed(deck.window.workspace, e) for e in view.survey.servers])


async def test_export_copies_the_ticked_tools_and_asks_before_replacing(open_deck, tmp_path):
    deck = await open_deck(notes={**NOTES, "type": "stdio", "env": {"API_TOKEN": SECRET}})
    await deck.start("notes")
    open_export(deck.window)
    dialog = await deck.dialog("cloudExport")
    assert not dialog.copy.isEnabled()
    await until(lambda: "erase" in deck.rows("exportTools"))
    deck.select("exportTools", "notes")
    QTest.keyClick(dialog.picker.view, Qt.Key_Space)
    await until(lambda: "erase" in dialog.text)
    deck.click(dialog.picker.keep_read_only)
    await until(dialog.copy.isEnabled)
    deck.click(dialog.copy)
    copied = QApplication.clipboard().text()
    assert json.loads(copied)["mcpServers"]["notes"]["tools"] == ["read"]
    assert SECRET not in copied
    assert "COPILOT_MCP_" in dialog.secrets.text()

    deck.click(dialog.format.buttons[1])
    dialog.name.setText("../Note reader")
    dialog.description.setText("Reads: notes")
    await until(dialog.save.isEnabled)
    deck.click(dialog.save)
    await until(dialog.outcome.text)
    path = tmp_path / ".github/agents/note-reader.agent.md"
    [server] = read_file(Source("agent", "", path=path)).servers
    assert list(server.args) == NOTES["args"]

    path.write_text("mine")
    deck.click(dialog.save)
    await answer(deck, "replace", accept=False)
    assert path.read_text() == "mine"
    deck.click(dialog.save)
    await answer(deck, "replace")
    await until(lambda: path.read_text() == dialog.text)
