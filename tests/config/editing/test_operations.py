import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from manager.base import keychain
from manager.base.errors import ConfigError, DeckError
from manager.config.catalog import load_catalog
from manager.config.editing import backups, operations
from manager.config.editing.dialects import DIALECTS
from manager.config.editing.draft import Draft
from manager.config.model import InputDefinition, Source
from manager.config.reader import read_file
from manager.config.resolve import resolve
from tests.support import run_deck

CANARY = "canary-7Hq2xLw9"
TWO = (
    '{\n  "servers": {\n    "a": {\n      "command": "x" // why\n    },\n    "b": {"command": "y"}\n  }\n}\n'
)
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")


@pytest.fixture
def config(tmp_path):
    def make(client="deck", text=None):
        suffix = {"codex": ".toml", "copilot-cloud": ".md"}.get(client, ".json")
        path = tmp_path / f"{client}{suffix}"
        if text is not None:
            path.write_text(text if isinstance(text, str) else json.dumps(text, indent=2))
        return Source(client, client, path=path, trusted=True, client=client)

    return make


def server(source, name="a"):
    return read_file(source).find(name)


def added(source, **fields):
    operations.add(source, Draft("a", client=source.client, **fields)).apply()
    return server(source)


@pytest.mark.parametrize(
    ("client", "entry"),
    [
        ("claude-code", {"type": "stdio", "command": "x", "args": ["-y"], "env": {"T": "${T}"}}),
        ("opencode", {"type": "local", "command": ["x", "-y"], "environment": {"T": "{env:T}"}}),
        ("codex", {"command": "x", "args": ["-y"], "env_vars": ["T"]}),
        (
            "copilot-cli",
            {"type": "local", "command": "x", "args": ["-y"], "env": {"T": "${T}"}, "tools": ["*"]},
        ),
    ],
)
def test_a_copy_is_in_the_dialect_of_its_client(config, monkeypatch, client, entry):
    monkeypatch.setenv("T", CANARY)
    original = added(config("vscode"), command="x", args=("-y",), env={"T": "${env:T}"}, extra={"dev": {}})
    change = operations.copy_to(original, config(client))
    change.apply()
    assert server(config(client)).entry == entry
    assert len(change.notes) == 1 and '"dev" does not carry over' in change.notes[0]


@pytest.mark.parametrize("client", sorted(set(DIALECTS) - {"claude-desktop"}))
def test_every_client_reads_back_a_remote_server(config, client):
    original = added(config("cursor"), transport="http", url="http://h/mcp", headers={"X": "1"})
    change = operations.copy_to(original, config(client))
    change.apply()
    copy = server(config(client), change.name)
    assert (copy.transport, copy.url, copy.headers) == ("http", "http://h/mcp", {"X": "1"})


def test_a_transport_that_the_client_lacks_is_refused(config):
    with pytest.raises(DeckError, match="Codex cannot use an SSE server"):
        added(config("codex"), transport="sse", url="http://h")


@pytest.mark.parametrize("client", ["deck", "windsurf", "zed", "gemini", "codex", "cline", "opencode"])
def test_off_and_on_again(config, client):
    source = config(client)
    entry = added(source, command="x").entry
    operations.set_disabled(server(source), True).apply()
    operations.update(server(source), replace(Draft.of(server(source)), name="b")).apply()
    assert server(source, "b").disabled
    operations.set_disabled(server(source, "b"), False).apply()
    assert not server(source, "b").disabled and server(source, "b").entry == entry


def test_a_client_without_a_switch_says_so(config):
    definition = added(config("vscode"), command="x")
    assert not operations.can_disable(definition)
    with pytest.raises(DeckError, match="VS Code has no off switch"):
        operations.set_disabled(definition, True)


def test_a_claude_code_project_keeps_its_servers_and_its_switch(config):
    source = config("claude-code", {"projects": {"/p": {"mcpServers": {"a": {"command": "x"}}}}})
    operations.set_disabled(server(source), True).apply()
    operations.add(server(source).source, Draft("b", command="y")).apply()
    project = json.loads(source.path.read_text())["projects"]["/p"]
    assert (list(project["mcpServers"]), project["disabledMcpServers"]) == (["a", "b"], ["a"])


def test_an_entry_that_amends_another_file_is_only_switched(home, tmp_path):
    below = home / ".config/opencode/opencode.json"
    below.parent.mkdir(parents=True)
    below.write_text('{"mcp": {"a": {"type": "local", "command": ["x"]}}}')
    above = tmp_path / "opencode.json"
    above.write_text('{"mcp": {"a": {"enabled": false}}}')
    (definition,) = (s for s in load_catalog(tmp_path).servers if s.source.path == above.resolve())
    assert operations.set_disabled(definition, False).after == b'{"mcp": {"a": {"enabled": true}}}'
    with pytest.raises(DeckError, match="only amends"):
        operations.set_command(definition, "y", ())


def test_inputs_come_along_and_a_placeholder_stays(config, monkeypatch):
    monkeypatch.setenv("TOKEN", CANARY)
    inputs = (InputDefinition("key", password=True), InputDefinition("unused"))
    definition = added(
        config("vscode"), command="x", env={"K": "${input:key}", "T": "${TOKEN}"}, inputs=inputs
    )
    operations.set_command(definition, "y", ()).apply()
    assert server(definition.source).inputs == inputs[:1]
    assert server(definition.source).env == {"K": "${input:key}", "T": "${TOKEN}"}


@pytest.mark.parametrize("client", ["deck", "codex", "copilot-cloud"])
def test_the_diff_hides_secrets_and_shows_that_one_changed(config, client):
    definition = added(config(client), command="x", args=("--token", CANARY + '"1'), env={"API_KEY": CANARY})
    diff = operations.update(definition, replace(Draft.of(definition), env={"API_KEY": "other-9Zp"})).diff()
    assert CANARY not in diff and "other-9Zp" not in diff and '\\"1' not in diff
    assert [line[0] for line in diff.splitlines() if "API_KEY" in line] == ["-", "+"]


@pytest.mark.parametrize("client", ["deck", "vscode", "claude-code", "codex", "opencode"])
@pytest.mark.parametrize(
    "fields",
    [
        {"command": "x", "env": {"API_KEY": CANARY}},
        {"transport": "http", "url": "http://h", "headers": {"Authorization": f"Bearer {CANARY}"}},
    ],
)
def test_a_moved_secret_is_in_no_file(config, home, monkeypatch, client, fields):
    monkeypatch.setattr(keychain, "is_persistent", lambda: True)
    source = config(client)
    added(source, **fields)
    operations.add(source, Draft("b", command="y")).apply()
    assert any(CANARY.encode() in path.read_bytes() for path in backups.folder().glob("*/*"))
    (secret,) = operations.literal_secrets(server(source))
    operations.move_secret(server(source), secret).apply()
    assert not operations.literal_secrets(server(source))
    files = [source.path, *(path for path in home.rglob("*") if path.is_file())]
    assert not [path for path in files if CANARY.encode() in path.read_bytes()]

    launch = resolve(server(source), home)
    assert (dict(launch.env).get("API_KEY") or launch.headers["Authorization"]).endswith(CANARY)


def test_a_secret_stays_where_it_could_not_be_kept(config):
    definition = added(config(), command="x", env={"API_KEY": CANARY})
    with pytest.raises(DeckError, match="no system keychain"):
        operations.move_secret(definition, *operations.literal_secrets(definition))  # already in a preview
    assert CANARY in definition.source.path.read_text()
    definition = added(config("claude-desktop"), command="x", env={"API_KEY": CANARY})
    with pytest.raises(DeckError, match="no way to refer"):
        operations.move_secret(definition, *operations.literal_secrets(definition))


def test_what_changed_meanwhile_is_never_overwritten(config):
    source = config(text=TWO)
    definition = server(source)
    change = operations.remove(definition)
    source.path.write_text(TWO.replace('"y"', '"z"'))
    with pytest.raises(DeckError, match="changed meanwhile"):
        change.apply()
    assert b'"z"' in operations.remove(definition).after
    source.path.write_text(TWO.replace('"x"', '"z"'))
    with pytest.raises(DeckError, match="since it was read"):
        operations.remove(definition)


def test_an_unreadable_file_is_reported_and_kept(config):
    source = config(text='{\n"a": 1\n"b": 2}')
    with pytest.raises(ConfigError, match=":3: missing comma"):
        added(source, command="x")


@posix
def test_links_and_permissions_survive_and_read_only_holds(config, tmp_path):
    real = config(text=TWO).path
    real.chmod(0o640)
    link = tmp_path / "link.json"
    link.symlink_to(real)
    source = replace(config(), path=link)
    change = operations.remove(server(source))
    change.apply()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert change.backup.read_text() == TWO and change.backup.stat().st_mode & 0o777 == 0o600
    real.chmod(0o440)
    with pytest.raises(DeckError, match="read-only"):
        change.undo()


def test_undo(config):
    source = config(text=TWO)
    change = operations.remove(server(source))
    change.apply()
    change.undo()
    assert source.path.read_text() == TWO
    change.apply()
    source.path.write_text("// later\n" + source.path.read_text().replace('"y"', '"z"'))
    change.undo()
    assert source.path.read_text() == "// later\n" + TWO.replace('"y"', '"z"')
    change = operations.remove(server(source))
    change.apply()
    added(source, command="another")
    with pytest.raises(DeckError, match="Cannot undo"):
        change.undo()


def test_backups_are_few_and_outside_repositories(config, home, tmp_path, monkeypatch):
    (home / ".git").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    source = config(text=TWO)
    for _ in range(backups.KEPT_PER_FILE + 2):
        operations.duplicate(server(source)).apply()
    assert len(list(backups.folder().glob("*/*"))) == backups.KEPT_PER_FILE
    assert home not in backups.folder().parents


SAVES_FOREVER = """
import pathlib, sys
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.model import Source
change = operations.add(Source("s", "s", path=pathlib.Path(sys.argv[1])), Draft("new", command="x"))
while True:
    change.apply()
    change.undo()
"""


def test_a_kill_during_a_save_leaves_the_old_file_or_the_new(config, tmp_path):
    source = config(text={"padding": "x" * 3_000_000, "servers": {}})
    change = operations.add(source, Draft("new", command="x"))
    for _ in range(3):
        source.path.write_bytes(change.before)
        earlier = set(tmp_path.iterdir())
        with subprocess.Popen([sys.executable, "-c", SAVES_FOREVER, source.path]) as saver:
            while not set(tmp_path.iterdir()) - earlier and saver.poll() is None:
                assert source.path.stat().st_size in (len(change.before), len(change.after))
            assert saver.poll() is None
            saver.kill()
        assert source.path.read_bytes() in (change.before, change.after)
    operations.add(source, Draft("later", command="x")).apply()
    assert list(tmp_path.iterdir()) == [source.path]


def test_every_sample_entry_can_be_edited_and_removed(shared, tmp_path):
    edited = 0
    for sample in (shared / "configs").iterdir():
        path = shutil.copyfile(sample, tmp_path / sample.name)
        source = Source("s", "s", path=path)
        for definition in () if "install-link" in sample.name else read_file(source).servers:
            path.write_bytes(sample.read_bytes())
            draft = Draft.of(definition)
            assert operations.update(definition, draft).after == sample.read_bytes()
            assert operations.remove(definition).diff()
            if draft.command:
                draft = replace(draft, name="new", args=("z", *draft.args), env={**draft.env, "Z": "1"})
            else:
                draft = replace(draft, name="new", url="http://h", headers={**draft.headers, "Z": "1"})
            operations.update(definition, draft).apply()
            assert Draft.of(server(source, "new")) == draft
            edited += 1
    assert edited > 20


def test_the_remove_command(config):
    source = config(text=TWO)
    done = run_deck("remove", "a", "--config", source.path)
    assert (done.returncode, done.stdout) == (0, "") and 'Removed "a"' in done.stderr
    assert source.path.read_text() == '{\n  "servers": {\n    "b": {"command": "y"}\n  }\n}\n'
    assert run_deck("remove", "a", "--config", source.path).returncode == 2
