import pytest

from manager.base import keychain
from manager.config.catalog import all_targets, load_catalog
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.new_secrets import protect
from manager.config.resolve import resolve
from manager.workspace.presets import with_variables

SECRET = "canary-0123456789"
LOCAL = Draft(
    "s",
    command="x",
    args=("--token", f"{SECRET}a", f"--token={SECRET}b", f"db://me:{SECRET}c@host?key={SECRET}d"),
    env={"API_KEY": SECRET, "OTHER_KEY": "<YOUR_KEY>"},
    client="deck",
)
REMOTE = Draft(
    "s", "http", url="https://x.example", headers={"Authorization": f"Bearer {SECRET}"}, client="deck"
)


@pytest.fixture(autouse=True)
def lasting_keychain(monkeypatch):
    """The one in memory stands in for the system's."""
    monkeypatch.setattr(keychain, "is_persistent", lambda: True)


def target(folder, client):
    return next(source for source in all_targets(folder) if source.client == client)


@pytest.mark.parametrize("client", ["deck", "vscode", "claude-code", "cursor", "opencode", "gemini"])
@pytest.mark.parametrize("draft", [LOCAL, REMOTE])
def test_the_server_gets_the_secret_and_no_file_does(tmp_path, home, client, draft):
    source = target(tmp_path, client)
    protected, store, notes = protect(draft, source)
    operations.add(source, protected).apply()
    store()
    launch = resolve(load_catalog(tmp_path).find("s"), tmp_path)
    assert (launch.args, launch.env, launch.headers) == (draft.args, draft.env, draft.headers)
    files = [path for folder in (tmp_path, home) for path in folder.rglob("*") if path.is_file()]
    assert not any(SECRET.encode() in path.read_bytes() for path in files)
    assert notes and SECRET not in str(notes)


def test_a_client_without_references_is_given_the_secret_with_a_note(tmp_path):
    protected, _, notes = protect(LOCAL, target(tmp_path, "claude-desktop"))
    assert protected == LOCAL
    assert len(notes) == 5 and all("as given" in note for note in notes)


def test_the_secret_of_an_oauth_client_stays_out_of_our_file(tmp_path):
    source = target(tmp_path, "deck")
    draft = Draft(
        "s", "http", url="https://x.example", extra={"oauth": {"clientId": "a", "clientSecret": SECRET}}
    )
    protected, store, _ = protect(draft, source)
    operations.add(source, protected).apply()
    store()
    assert SECRET not in source.path.read_text()
    launch = resolve(with_variables(load_catalog(tmp_path).find("s")), tmp_path)
    assert launch.headers["oauth client_secret"] == SECRET
