import pytest

from manager.base.errors import DeckError
from manager.config.catalog import load_catalog
from manager.config.editing.draft import Draft
from manager.config.fingerprint import fingerprint
from manager.config.resolve import resolve
from manager.config.trust import review
from tests.support import write_config


@pytest.fixture
def remote(tmp_path):
    def define(**entry):
        write_config(tmp_path / ".vscode" / "mcp.json", demo={"url": "https://127.0.0.1/mcp", **entry})
        return load_catalog(tmp_path).find("demo")

    return define


def test_it_is_reviewed_and_a_change_asks_again(remote):
    assert ("Trusts", "the certificates in ca.pem") in review(remote(caFile="ca.pem"))
    entries = ({}, {"caFile": "a.pem"}, {"caFile": "b.pem"}, {"oauth": {"clientId": "x"}})
    assert len({fingerprint(remote(**entry)) for entry in entries}) == len(entries)


def test_a_missing_one_is_an_error_unless_only_node_names_it(remote, tmp_path, monkeypatch):
    with pytest.raises(DeckError, match=r"ca\.pem does not exist"):
        resolve(remote(caFile="ca.pem"), tmp_path)
    (tmp_path / "ca.pem").touch()
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "gone.pem")
    assert resolve(remote(caFile="ca.pem"), tmp_path).ca_file == tmp_path / "ca.pem"
    launch = resolve(remote(), tmp_path)
    assert launch.ca_file is None
    assert "gone.pem" in launch.notes[0]


def test_an_entry_tried_before_it_is_saved_keeps_its_ca_file(remote):
    saved = remote(caFile="ca.pem")
    assert Draft.of(saved).as_definition(saved.source).ca_file == "ca.pem"
