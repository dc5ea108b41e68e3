import json
from contextlib import ExitStack

import pytest

from manager.agent.conversation import Conversation
from manager.agent.models import ModelChoice
from manager.agent.toolbox import Toolbox
from tests.servers.chat_model import ChatModel
from tests.support import plain_server, recorded, until


class Chat:
    """A conversation between the scripted model and running servers, with every tool ticked."""

    def __init__(self, workspace, model):
        self.workspace, self.model, self.server = workspace, model, workspace.servers[0]
        picks = [(server.key, tool.name) for server in workspace.servers for tool in server.tools.items]
        self.toolbox = Toolbox(workspace, picks)
        self.talk = Conversation(self.toolbox, ModelChoice(model.url, "scripted"))

    async def asked(self, text="Go."):
        self.talk.send(text)
        return await until(lambda: self.talk.asking)

    async def ends(self, text=None):
        if text:
            self.talk.send(text)
        await until(lambda: not self.talk.busy)
        return self.talk.entries[-1]

    def allow(self, name):
        self.toolbox.allow(self.toolbox.current((self.server.key, name)))

    def told(self):
        return [each["content"] for each in self.model.requests[-1]["messages"] if each["role"] == "tool"]

    def reached(self):
        """The tools that were called, by the record of the traffic."""
        self.workspace.traffic.flush()
        rows = recorded("--filter", "method:tools/call kind:request")
        return [(row["server"], json.loads(row["text"])["params"]["name"]) for row in rows]


@pytest.fixture
async def open_chat(open_workspace):
    chats = []
    with ExitStack() as stack:

        async def open_with(*script, **servers):
            workspace = await open_workspace(**(servers or {"plain": plain_server()}))
            for server in workspace.servers:
                await server.start()
                await server.tools.get()
            chats.append(Chat(workspace, stack.enter_context(ChatModel(*script))))
            return chats[-1]

        yield open_with
        for chat in chats:
            chat.talk.stop()
