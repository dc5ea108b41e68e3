from tests.support import recorded
from tests.workspace.test_offerings import LIBRARY


async def test_a_secret_is_not_sent_for_completion_as_it_is_typed(open_workspace):
    workspace = await open_workspace(it=LIBRARY)
    server = workspace.find("it")
    await server.start()
    item = (await server.offerings.prompts.get())[0]
    assert await item.complete(server, "api_key", "zq7", {}) == []
    assert await item.complete(server, "shelf", "s", {}) == ["sea"]
    await workspace.close()
    assert len(recorded("--filter", "method:completion/complete kind:request")) == 1
