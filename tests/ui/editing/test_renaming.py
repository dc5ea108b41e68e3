from dataclasses import replace

from manager.config import answers, trust
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.resolve import resolve
from manager.ui.editing import history
from tests.support import write_config


async def test_a_rename_and_its_undo_keep_trust_secrets_and_settings(open_deck, tmp_path):
    entry = {"command": "s", "env": {"T": "${secrets.SHARED_NAME}"}}
    write_config(tmp_path / ".vscode/mcp.json", first=entry, old=entry)
    deck = await open_deck()
    for name in ("first", "old"):
        trust.grant(deck.server(name).definition)
        answers.store_secret(deck.server(name).definition, "${secrets.SHARED_NAME}", f"value-of-{name}")
    deck.server("old").choose_era("legacy")

    def kept(name):
        server = deck.server(name)
        return trust.is_trusted(server.definition), resolve(server.definition, tmp_path).env["T"], server.era

    definition = deck.server("old").definition
    await history.write(
        deck.window, operations.update(definition, replace(Draft.of(definition), name="new")), ""
    )
    assert kept("new") == (True, "value-of-old", "legacy")
    await history.undo_last(deck.window)
    assert kept("old") == (True, "value-of-old", "legacy")
