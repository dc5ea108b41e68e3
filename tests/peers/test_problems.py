import subprocess

import pytest

from manager.workspace.call import Answered, Call
from tests.peers.test_everything import CALLS, EVERYTHING
from tests.peers.test_real_servers import TUTORIAL_SERVER
from tests.workspace.problems.support import analysed

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]


@pytest.fixture
def problems_of(open_workspace):
    async def run(entry, calls):
        workspace = await open_workspace(peer=entry)
        server = workspace.find("peer")
        await server.start()
        for listing in server.offerings.listings:
            await listing.get()
        for name, arguments in calls.items():
            outcome = await server.call_tool(name, arguments).wait()
            assert isinstance(outcome, Answered) and not outcome.is_error, name
        for resource in server.offerings.resources.items:
            assert isinstance(
                await server.perform(Call("resources/read", {"uri": resource.get("uri", str, "")})).wait(),
                Answered,
            )
        await server.stop()
        return [problem.sentence for problem in analysed(workspace.traffic)]

    return run


async def test_everything(problems_of):
    calls = {name: arguments for name, (arguments, _) in CALLS.items()}
    calls |= {
        "trigger-elicitation-request": {},
        "get-roots-list": {},
        "simulate-research-query": {"topic": "tea"},
    }
    assert await problems_of(EVERYTHING, calls) == []


async def test_filesystem(problems_of, tmp_path):
    entry = {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", str(tmp_path)]}
    note, folder = {"path": str(tmp_path / "note.txt")}, {"path": str(tmp_path)}
    calls = {"write_file": {**note, "content": "flour"}, "read_text_file": note, "directory_tree": folder}
    assert await problems_of(entry, calls) == []


async def test_git(problems_of, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    calls = {"git_status": {"repo_path": str(tmp_path)}}
    assert await problems_of({"command": "uvx", "args": ["mcp-server-git"]}, calls) == []


async def test_an_old_sdk(problems_of, tmp_path):
    (tmp_path / "server.py").write_text(TUTORIAL_SERVER)
    args = ["run", "--isolated", "--no-project", "--with=mcp==1.6.0", "--with=pydantic<2.12", "server.py"]
    assert (
        await problems_of({"command": "uv", "args": args, "cwd": str(tmp_path)}, {"add": {"a": 1, "b": 2}})
        == []
    )
