import shlex
import sys

import pytest

from tests.sign_in import browser
from tests.support import files_holding, run_deck, write_config

# Under the name of a system's backend, since no other is used.
KEYCHAIN = """
import json, pathlib
from keyring.backend import KeyringBackend

FILE = pathlib.Path(__file__).with_suffix(".json")

class Keyring(KeyringBackend):
    __module__, priority = "keyring.backends.SecretService", 1
    def read(self): return json.loads(FILE.read_text()) if FILE.exists() else {}
    def get_password(self, service, name): return self.read().get(name)
    def set_password(self, service, name, value): FILE.write_text(json.dumps(self.read() | {name: value}))
    def delete_password(self, service, name): self.set_password(service, name, None)
"""


@pytest.fixture
def deck(guarded, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", f"{shlex.join([sys.executable, browser.__file__])} %s")
    config = write_config(tmp_path / "mcp.json", remote={"type": "http", "url": guarded.url})
    return lambda command, *args: run_deck(command, "remote", *args, "--config", config)


def test_without_a_keychain_each_command_signs_in_by_itself(deck, guarded, monkeypatch):
    refused = deck("tools")
    assert (refused.returncode, guarded.authorizations) == (3, [])
    assert "`mcp-deck login remote`" in refused.stderr
    login = deck("login")
    assert login.returncode == 0, login.stderr
    assert f"{guarded.origin}/authorize?" in login.stderr
    assert "MCP_DECK_LOGIN=1" in login.stderr
    monkeypatch.setenv("MCP_DECK_LOGIN", "1")
    assert deck("call", "write").returncode == 0
    assert guarded.calls == ["write"]


def test_with_a_keychain_a_login_lasts_until_logout(deck, guarded, tmp_path, monkeypatch, home):
    (tmp_path / "stand_in_keychain.py").write_text(KEYCHAIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "stand_in_keychain.Keyring")
    guarded.clients["deck"] = guarded.new_secret()
    login = deck("login", "--client-id", "deck", f"--client-secret={guarded.clients['deck']}")
    assert login.stderr.endswith("Signed in to remote.\n")
    guarded.access.clear()
    assert deck("call", "read").returncode == 0
    assert guarded.grants == ["authorization_code", "refresh_token"]
    refused = deck("call", "write")
    assert refused.returncode == 3
    assert "--scope" in refused.stderr
    assert "and revoked" in deck("logout").stderr
    assert deck("tools").returncode == 3
    assert [secret for secret in guarded.secrets if files_holding(home, secret)] == []


def test_options_that_did_not_work_are_not_kept(deck, guarded, home):
    guarded.clients["a-robot"] = guarded.new_secret()
    login = deck("login", "--client-credentials", "--client-id", "a-robot", "--client-secret", "mistyped")
    assert login.returncode == 3
    assert files_holding(home, '"client_id": "a-robot"') == []


def test_a_local_server_has_no_sign_in():
    refused = run_deck("login", "calculator")
    assert (refused.returncode, "Only remote servers" in refused.stderr) == (2, True)
