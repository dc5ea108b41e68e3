import sys

import pytest

from manager.agent import models
from manager.agent.store import ConversationStore
from manager.agent.toolbox import Toolbox
from manager.base.errors import DeckError
from tests.servers.chat_model import calls, says
from tests.support import plain_server

SECRET = "sk-live-9f8e7d6c5b4a"


async def test_it_is_kept_masked_and_reopens_with_nothing_to_run(open_chat, home):
    script = calls(("echo", {"password": "made-up-by-the-model"})), says("Fine.")
    chat = await open_chat(*script, plain=plain_server(env={"API_KEY": SECRET}))
    store = ConversationStore(chat.workspace)
    store.keep(chat.talk)
    await chat.asked(f"Use {SECRET}")
    (summary,) = await store.list()
    (file,) = (home / "deck" / "conversations").glob("*.json")
    assert summary.title == "Use ••••••"
    assert SECRET not in file.read_text()
    assert "made-up" not in file.read_text()
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600

    chat.allow("echo")
    models.choose(chat.workspace.settings, models.ModelChoice(chat.model.url, "scripted"))
    again = await store.open(summary.id, chat.toolbox)
    again.approve(again.entries[1], {})
    again.retry()
    await again.wait()
    assert (again.entries[1].state, again.entries[-1].text, again.usage.total) == ("skipped", "Fine.", 220)
    assert chat.reached() == []

    await store.delete(summary.id)
    chat.talk.stop()
    assert await store.list() == []


async def test_nothing_is_kept_when_keeping_is_off(open_chat, home):
    chat = await open_chat()
    chat.workspace.keep_on_disk(False)
    store = ConversationStore(chat.workspace)
    store.keep(chat.talk)
    await chat.ends("Hello")
    await store.flush()
    assert not (home / "deck" / "conversations").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [("{", "damaged"), ('{"version":1,"data":{"entries":[5]}}', "damaged"), ('{"version":9}', "newer")],
)
async def test_an_unreadable_one_is_listed_and_left_alone(open_workspace, home, text, words):
    store = ConversationStore(workspace := await open_workspace())
    file = home / "deck" / "conversations" / "odd.json"
    file.parent.mkdir(parents=True)
    file.write_text(text)
    (summary,) = await store.list()
    with pytest.raises(DeckError, match=words):
        await store.open(summary.id, Toolbox(workspace))
    assert file.read_text() == text
