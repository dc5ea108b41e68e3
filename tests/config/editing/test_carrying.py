"""Variables that the server or its shell reads must reach it as they were written."""

import pytest

from manager.config.catalog import all_targets, load_catalog
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.resolve import resolve

BRIDGE = ("bridge", "--header", "X-Team:${TEAM}")


def added(folder, origin, target, words, team="web"):
    source = next(source for source in all_targets(folder) if source.client == target)
    change = operations.add(
        source, Draft("s", command=words[0], args=words[1:], env={"TEAM": team}, client=origin)
    )
    change.apply()
    return load_catalog(folder).find("s"), change.notes


@pytest.mark.parametrize("target", ["deck", "vscode", "cursor", "opencode"])
@pytest.mark.parametrize("origin", ["", "claude-desktop", "gemini"])
@pytest.mark.parametrize("words", [BRIDGE, ("sh", "-c", ". ./env; for f in *; do serve $f ${ROOM}; done")])
def test_they_are_not_turned_into_the_clients_own(tmp_path, origin, target, words):
    assert added(tmp_path, origin, target, words)[0].args == words[1:]


def test_a_pasted_bridge_gets_the_value_of_its_own_variable(tmp_path):
    server, notes = added(tmp_path, "", "deck", BRIDGE)
    assert (resolve(server, tmp_path).args[-1], notes) == ("X-Team:web", ())


def test_a_client_that_leaves_it_to_the_program_is_named(tmp_path):
    assert "does not fill in ${TEAM}" in added(tmp_path, "copilot-cli", "vscode", BRIDGE)[1][0]


def test_a_variable_that_is_only_passed_on_is_the_clients_to_fill(tmp_path):
    server, _ = added(tmp_path, "claude-code", "vscode", BRIDGE, team="${TEAM}")
    assert server.args[-1] == "X-Team:${env:TEAM}"
