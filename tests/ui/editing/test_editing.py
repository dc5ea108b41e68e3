import json

import keyring
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from manager.ui.editing.actions import FILE_ACTIONS, SERVER_ACTIONS
from manager.ui.toast import Toast
from tests.config.test_answers import SystemBackend
from tests.support import is_gone, plain_server, until, write_config

TOKEN = "canary-4f9a1c77e2"


@pytest.fixture
def cursor_file(home):
    path = home / ".cursor" / "mcp.json"
    path.parent.mkdir()
    path.write_text(
        '{\n  // mine\n  "mcpServers": {\n    "notes": {"command": "notes", "args": ["a b"]}\n  }\n}\n'
    )
    return path


@pytest.fixture
def keychain(monkeypatch):
    backend = SystemBackend()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    return backend.held


def choose(deck, title):
    ours = (*FILE_ACTIONS, *SERVER_ACTIONS)
    action = next(action for action in ours if action.title == title)
    assert action.enabled(deck.window)
    deck.window.menus.item(title).trigger()


async def opened(deck, title, name="server", on=None):
    if on:
        deck.select("servers", on)
    choose(deck, title)
    return await deck.dialog(name)


async def adding(deck, text):
    dialog = await opened(deck, "Add server…")
    dialog.paste.text.setPlainText(text)
    await until(dialog.paste.verdict.isVisible)
    return dialog


async def save(deck, dialog):
    closed = []
    dialog.finished.connect(closed.append)
    deck.click(dialog.accept_button)
    await until(lambda: closed or dialog.error.isVisible())
    assert closed, dialog.error.text()


async def refusal(deck, dialog):
    deck.click(dialog.accept_button)
    await until(lambda: dialog.error.isVisible() and dialog.accept_button.isEnabled())
    return dialog.error.text()


def pasted(**servers):
    return json.dumps({"mcpServers": servers})


async def test_a_typed_server_is_saved_with_its_arguments_intact_and_selected(open_deck):
    deck = await open_deck()
    dialog = await opened(deck, "Add server…")
    dialog.fields.name.insert("files")
    dialog.fields.command.insert("serve")
    for arg in (" two words ", '"quoted"'):
        dialog.fields.args.rows[-1].value.insert(arg)
    await until(lambda: "two words" in dialog.preview.diff.toPlainText())
    await save(deck, dialog)
    saved = deck.window.server.definition
    assert (saved.name, saved.source.client, saved.args) == ("files", "deck", (" two words ", '"quoted"'))


async def test_the_person_picks_one_of_several_pasted_servers(open_deck):
    deck = await open_deck()
    QApplication.clipboard().setText(pasted(one={"command": "a"}, two={"url": "http://127.0.0.1:9/mcp"}))
    dialog = await opened(deck, "Add from clipboard…")
    await until(dialog.paste.choice.isVisible)
    QTest.keyClick(dialog.paste.choice, Qt.Key_Down)
    await save(deck, dialog)
    saved = deck.server("two").definition
    assert (saved.url, saved.command) == ("http://127.0.0.1:9/mcp", "")


async def test_a_pasted_secret_leaves_the_paste_box_once_the_fields_have_it(open_deck):
    dialog = await adding(await open_deck(), pasted(one={"command": "a", "env": {"API_KEY": "s3cret-value"}}))
    assert dialog.paste.text.toPlainText() == ""
    assert "held a secret" in dialog.paste.verdict.text()
    assert dialog.fields.get().env == {"API_KEY": "s3cret-value"}


async def test_a_typed_secret_stays_until_the_person_leaves_the_paste_box(open_deck):
    dialog = await opened(await open_deck(), "Add server…")
    dialog.activateWindow()
    await until(dialog.paste.text.hasFocus)
    QTest.keyClicks(dialog.paste.text, "API_KEY=s3cret-value npx files")
    await until(lambda: dialog.fields.get().command == "npx")
    assert dialog.paste.text.toPlainText() == "API_KEY=s3cret-value npx files"
    QTest.keyClick(dialog.paste.text, Qt.Key_Tab)
    assert dialog.paste.text.toPlainText() == ""
    assert dialog.fields.get().env == {"API_KEY": "s3cret-value"}


async def test_a_command_line_is_split_when_asked(open_deck):
    deck = await open_deck()
    fields = (await opened(deck, "Add server…")).fields
    fields.command.insert('MODE=fast npx -y files "My Documents"')
    assert fields.get().args == ()
    deck.click(fields.split)
    draft = fields.get()
    assert (draft.command, draft.args, draft.env) == (
        "npx",
        ("-y", "files", "My Documents"),
        {"MODE": "fast"},
    )


async def test_an_edit_keeps_what_was_not_touched(open_deck):
    odd = {"args": ["", "a\nb\t ", "x" * 40_000], "env": {"GONE": None, "EMPTY": ""}, "timeout": 5}
    deck = await open_deck(odd={"command": "old", **odd})
    dialog = await opened(deck, "Edit…", on="odd")
    dialog.fields.command.setText("new")
    await save(deck, dialog)
    assert json.loads(deck.window.server.definition.source.path.read_text())["servers"] == {
        "odd": {"command": "new", **odd}
    }


async def test_tab_reaches_a_row_that_typing_has_added(open_deck):
    deck = await open_deck()
    dialog = await adding(deck, "npx files")
    first = dialog.fields.args.rows[0]
    dialog.fields.command.setFocus()
    QTest.keyClick(dialog.fields.command, Qt.Key_Tab)
    assert dialog.focusWidget() is first.value
    for _ in range(2):
        QTest.keyClick(dialog.focusWidget(), Qt.Key_Tab)
    assert dialog.focusWidget() is dialog.fields.args.rows[1].value


@pytest.mark.parametrize("keep_out", [True, False])
async def test_a_secret_is_hidden_and_stays_out_of_the_file_unless_the_person_says(
    open_deck, keychain, keep_out
):
    deck = await open_deck()
    dialog = await adding(deck, pasted(api={"command": "api", "env": {"API_KEY": TOKEN}}))
    secret = dialog.fields.env.rows[0]
    assert secret.value.echoMode() == QLineEdit.Password
    deck.click(secret.reveal)
    assert secret.value.displayText() == TOKEN
    await until(dialog.keep_out.isVisible)
    assert dialog.keep_out.isChecked()
    if not keep_out:
        dialog.keep_out.click()
    await save(deck, dialog)
    assert (TOKEN not in deck.server("api").definition.source.path.read_text()) == keep_out
    assert (TOKEN in keychain.values()) == keep_out


async def test_a_taken_name_is_refused_and_nothing_typed_is_lost(open_deck):
    deck = await open_deck()
    await save(deck, await adding(deck, pasted(twin={"command": "first"})))
    dialog = await adding(deck, pasted(twin={"command": "second"}))
    assert "twin" in await refusal(deck, dialog)
    dialog.fields.name.setText("other")
    await save(deck, dialog)
    assert [deck.server(name).definition.command for name in ("twin", "other")] == ["first", "second"]


async def test_an_entry_that_changed_meanwhile_is_overwritten_only_on_a_second_save(open_deck, cursor_file):
    deck = await open_deck()
    dialog = await opened(deck, "Edit…", on="notes")
    dialog.fields.command.setText("ours")
    cursor_file.write_text(cursor_file.read_text().replace('"command": "notes"', '"command": "theirs"'))
    assert "changed" in await refusal(deck, dialog)
    assert "theirs" in cursor_file.read_text()
    await until(lambda: "theirs" in dialog.preview.diff.toPlainText())
    await save(deck, dialog)
    assert deck.server("notes").definition.command == "ours"


async def test_a_test_counts_the_tools_saves_nothing_and_leaves_no_process(open_deck):
    deck = await open_deck()
    dialog = await adding(deck, pasted(plain=plain_server()))
    deck.click(dialog.trial.button)
    server = dialog.trial.server
    await until(lambda: not dialog.trial.server)
    assert dialog.trial.verdict.text() == f"✓ It works · {len(server.tools.items)} tools"
    assert is_gone(server.process.pid)
    assert not dialog.destination.source.path.exists()


async def test_a_failed_test_says_why(open_deck):
    deck = await open_deck()
    dialog = await adding(deck, pasted(lost={"command": "no-such-program"}))
    deck.click(dialog.trial.button)
    await until(lambda: not dialog.trial.server)
    assert "no-such-program" in deck.widget("diagnosis").accessibleDescription()


@pytest.mark.parametrize("way", ["cancel", "close"])
async def test_a_test_that_hangs_ends_with_its_process(open_deck, tmp_path, way):
    deck = await open_deck()
    dialog = await adding(deck, pasted(slow=plain_server("--wait-for", tmp_path / "never")))
    deck.click(dialog.trial.button)
    server = dialog.trial.server
    pid = (await until(lambda: server.process)).pid
    deck.click(dialog.trial.button if way == "cancel" else dialog.cancel_button)
    await until(lambda: is_gone(pid))


async def test_testing_an_untrusted_project_entry_asks_first(open_deck, tmp_path):
    write_config(tmp_path / ".vscode" / "mcp.json", theirs=plain_server())
    deck = await open_deck()
    dialog = await opened(deck, "Edit…", on="theirs")
    deck.click(dialog.trial.button)
    server = dialog.trial.server
    deck.click((await deck.dialog("trust")).cancel_button)
    await until(lambda: not dialog.trial.server)
    assert server.run is None


async def test_a_removal_is_undone_from_its_toast(open_deck, cursor_file):
    before = cursor_file.read_bytes()
    deck = await open_deck()
    deck.select("servers", "notes")
    choose(deck, "Remove")
    toast = await until(lambda: deck.window.findChild(Toast))
    assert "notes" not in deck.rows("servers")
    deck.click(next(each for each in toast.findChildren(QPushButton) if each.text() == "Undo"))
    await until(lambda: "notes" in deck.rows("servers"))
    assert cursor_file.read_bytes() == before


async def test_changes_are_undone_last_first(open_deck, cursor_file):
    before = cursor_file.read_bytes()
    deck = await open_deck()
    dialog = await opened(deck, "Rename…", "change", on="notes")
    dialog.field.insert("diary")
    await save(deck, dialog)
    choose(deck, "Duplicate")
    await until(lambda: deck.window.server.name != "diary")
    choose(deck, "Undo the last config change")
    await until(lambda: sorted(deck.rows("servers")) == ["calculator", "diary"])
    choose(deck, "Undo the last config change")
    await until(lambda: "notes" in deck.rows("servers"))
    assert cursor_file.read_bytes() == before


async def test_a_server_is_disabled_and_enabled(open_deck):
    deck = await open_deck()
    await save(deck, await adding(deck, pasted(one={"command": "a"})))
    choose(deck, "Disable")
    await until(lambda: deck.server("one").definition.disabled)
    choose(deck, "Enable")
    await until(lambda: not deck.server("one").definition.disabled)


async def test_a_copy_is_shown_before_it_is_written(open_deck, cursor_file):
    deck = await open_deck()
    dialog = await opened(deck, "Copy to…", "change", on="notes")
    dialog.field.setCurrentIndex(dialog.field.findText("Codex", Qt.MatchContains))
    target = dialog.field.source.path
    await until(lambda: "[mcp_servers.notes]" in dialog.preview.diff.toPlainText())
    assert not target.exists()
    await save(deck, dialog)
    copy = deck.window.server.definition
    assert (copy.source.path, copy.args) == (target, ("a b",))


async def test_a_secret_is_moved_out(open_deck, keychain):
    deck = await open_deck()
    own = (await opened(deck, "Add server…")).destination.source.path
    (await deck.dialog("server")).reject()
    write_config(own, api={"command": "api", "env": {"API_KEY": TOKEN}})
    await deck.window.workspace.reload()
    await save(deck, await opened(deck, "Move a secret out…", "change", on="api"))
    assert TOKEN not in own.read_text()
    assert TOKEN in keychain.values()


async def test_an_edit_of_something_else_leaves_a_secret_where_it_is(open_deck, keychain):
    deck = await open_deck(api={"command": "api", "env": {"API_KEY": TOKEN}})
    dialog = await opened(deck, "Edit…", on="api")
    dialog.fields.command.setText("other")
    await save(deck, dialog)
    assert deck.server("api").definition.env == {"API_KEY": TOKEN}


async def test_with_no_keychain_an_edit_never_takes_a_secret_out_of_its_file(open_deck):
    deck = await open_deck(api={"command": "api", "env": {"API_KEY": TOKEN}})
    dialog = await opened(deck, "Edit…", on="api")
    await until(dialog.keep_out.isVisible)
    dialog.keep_out.click()
    await until(lambda: "stays in the file" in dialog.preview.notes.text())
    dialog.fields.command.setText("other")
    await save(deck, dialog)
    saved = deck.server("api").definition
    assert (saved.command, saved.env) == ("other", {"API_KEY": TOKEN})


@pytest.mark.parametrize("file", [".mcp.json", ".vscode", ".cursor"])
async def test_a_copy_into_a_project_carries_no_secret(open_deck, keychain, cursor_file, file):
    cursor_file.write_text(pasted(api={"command": "api", "env": {"API_KEY": TOKEN}}))
    deck = await open_deck()
    dialog = await opened(deck, "Copy to…", "change", on="api")
    dialog.field.setCurrentIndex(dialog.field.findText(f"This folder · {file}", Qt.MatchStartsWith))
    target = dialog.field.source.path
    await save(deck, dialog)
    assert TOKEN not in target.read_text()
    assert list(keychain.values()) == [TOKEN]


async def test_a_new_server_is_written_added_and_selected(open_deck, tmp_path):
    deck = await open_deck()
    dialog = await opened(deck, "New server…", "newServer")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "server.py").write_text("mine")
    dialog.name.setText("taken")
    assert "not empty" in await refusal(deck, dialog)
    dialog.name.setText("weather")
    await save(deck, dialog)
    assert deck.window.server.name == "weather"
    assert (tmp_path / "weather" / "server.py").exists()
