import keyring
import pytest

from manager.base import keychain
from manager.base.errors import DeckError
from manager.config import answers, trust
from manager.config.model import InputDefinition
from tests.config.definitions import asked, launch, server

SECRET = {"env": {"A": "${secrets.SHARED}"}}


class Backend:
    def __init__(self):
        self.held = {}

    def get_password(self, service, name):
        return self.held.get((service, name))

    def set_password(self, service, name, value):
        self.held[service, name] = value

    def delete_password(self, service, name):
        del self.held[service, name]


class SystemBackend(Backend):
    __module__ = "keyring.backends.SecretService"


@pytest.fixture
def system(monkeypatch):
    backend = SystemBackend()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    return backend


def answer(definition, value):
    questions = asked(definition)
    answers.remember(definition, questions, {question.id: value for question in questions})


def test_a_backend_that_may_be_a_plain_file_is_never_used(monkeypatch):
    plain = Backend()
    monkeypatch.setattr(keyring, "get_keyring", lambda: plain)
    keychain.put("name", "value")
    assert (keychain.is_persistent(), keychain.get("name"), plain.held) == (False, "value", {})
    keychain.delete("name")
    assert keychain.get("name") is None


def test_a_locked_keychain_is_explained(system):
    def refuse(*_):
        raise keyring.errors.KeyringLocked("Failed to unlock")

    system.get_password = refuse
    with pytest.raises(DeckError, match="keychain: Failed to unlock"):
        keychain.get("name")


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({"args": ["${input:x}"], "inputs": (InputDefinition("x", password=True),)}, "hidden-1"),
        ({"env": {"API_KEY": "${input:x}"}}, "hidden-1"),
        ({"args": ["--token", "${input:x}"]}, "hidden-1"),
        ({"args": ["--token", "$A"], "env": {"A": "${input:x}"}}, "hidden-1"),
        ({"args": ["${input:x}"]}, "postgres://me:hidden-1@db/x"),
        (SECRET, "hidden-1"),
    ],
)
def test_a_secret_is_asked_once_and_kept_only_in_the_keychain(system, home, fields, value):
    definition = server(**fields)
    answer(definition, value)
    assert value in launch(definition).secrets.values()
    assert list(system.held.values()) == [value]
    assert "hidden-1" not in (home / "deck/answers.json").read_text()
    assert asked(definition) == ()
    answers.forget(definition)
    assert (system.held, len(asked(definition))) == ({}, 1)


def test_an_input_is_saved_and_a_variable_is_not(system, home):
    definition = server(args=["${input:zone}", "${UNSET}"])
    answers.remember(definition, asked(definition), {"zone": "europe", "UNSET": "for-now"})
    assert launch(definition).args == ("europe", "for-now")
    saved = (home / "deck/answers.json").read_text()
    assert ("europe" in saved, "for-now" in saved, system.held) == (True, False, {})
    answers.forget(definition)
    assert len(asked(definition)) == 2


def test_the_environment_comes_before_the_keychain(monkeypatch):
    answer(server(**SECRET), "stored")
    assert launch(server(**SECRET)).origins == {"A": "keychain"}
    monkeypatch.setenv("SHARED", "exported")
    assert launch(server(**SECRET)).env == {"A": "exported"}


def test_a_stored_secret_is_granted_per_server(system):
    first, second = server(**SECRET), server(name="b", **SECRET)
    answer(first, "one")
    assert [question.stored for question in asked(second)] == [True]
    answer(second, answers.USE_STORED)
    answers.forget(first)
    assert launch(second).env == {"A": "one"}
    assert asked(first)


def test_a_different_value_does_not_replace_that_of_another_server(system):
    first, second = server(**SECRET), server(name="b", **SECRET)
    answers.store_secret(first, "${secrets.SHARED}", "one")
    answers.store_secret(second, "${secrets.SHARED}", "two")
    assert (launch(first).env, launch(second).env) == ({"A": "one"}, {"A": "two"})


def test_a_secret_moved_to_a_variable_is_found_again(system):
    definition = server("cursor", env={"A": "${env:MOVED}"})
    answers.store_secret(definition, "${env:MOVED}", "moved-out")
    assert (launch(definition).env, launch(definition).secrets["MOVED"]) == ({"A": "moved-out"}, "moved-out")


def test_trust_grants_the_listed_secret_until_the_entry_changes(system, tmp_path):
    answer(server(**SECRET), "mine")
    theirs = server(project=tmp_path, **SECRET)
    assert asked(theirs)
    row = ("Secret", "SHARED, from your environment, or else the one that you have stored")
    assert row in trust.review(theirs)
    trust.grant(theirs)
    assert launch(theirs).env == {"A": "mine"}
    changed = server(project=tmp_path, command="other", **SECRET)
    assert not trust.is_trusted(changed)
    assert [question.stored for question in asked(changed)] == [True]


def test_a_changed_project_entry_is_asked_again_for_a_variable(tmp_path):
    answer(server(project=tmp_path, args=["${UNSET}"]), "x")
    assert asked(server(project=tmp_path, command="other", args=["${UNSET}"]))


def test_a_review_lists_all_that_is_read_and_no_value(tmp_path, monkeypatch):
    monkeypatch.setenv("REGION", "not-shown")
    fields = {"args": ["${A:-${REGION}}", "{file:key}", "${input:zone}"], "project": tmp_path}
    rows = trust.review(server(**fields))
    assert {("Variable", "REGION, from your environment"), ("Reads", str(tmp_path / "key"))} < set(rows)
    assert ("Input", "zone, asked for") in rows
    assert "not-shown" not in str(rows)
    trust.grant(server(**fields))
    assert trust.is_trusted(server(**fields, inputs=(InputDefinition("other"),)))
    assert not trust.is_trusted(server(**fields, inputs=(InputDefinition("zone", default="x"),)))
