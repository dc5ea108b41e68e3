import json
import subprocess

import psutil
import pytest

from tests.support import is_gone, run_deck, until, write_config

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

TUTORIAL_SERVER = '''
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("sums")

@mcp.tool()
def add(a: int, b: int) -> int:
    """Add two numbers"""
    return a + b

@mcp.tool()
def subtract(a: int, b: int) -> int:
    """Subtract two numbers"""
    return a - b

mcp.run()
'''

SETTINGS = """{
    "editor.fontSize": 14,
    "mcp": {
        "servers": {
            "sums": {"command": "uv", "args": ["--directory", %s, "run", "server.py",],},
            "lost": {"command": "uv", "args": ["--directory", "/no/such/folder", "run", "server.py",],},
        },
    },
}"""


async def test_the_tutorial_path(open_deck, home):
    project = home / "my server"
    subprocess.run(["uv", "init", "--bare", "--name", "sums", project], check=True)
    subprocess.run(["uv", "add", "mcp<2"], cwd=project, check=True)
    (project / "server.py").write_text(TUTORIAL_SERVER)
    settings = home / ".config" / "Code" / "User" / "settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(SETTINGS % json.dumps(str(project)))

    deck = await open_deck()
    await deck.start("sums")
    assert (await deck.call("add", a=2, b=3)).splitlines()[1] == "5"
    await deck.sees_traffic("add a=2")
    await deck.start("lost", expect="Error")
    assert "No such file or directory" in deck.widget("overview").accessibleDescription()


async def test_three_reference_servers_run_at_once_and_leave_nothing(open_deck, tmp_path):
    (tmp_path / "note.txt").write_text("buy flour")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    deck = await open_deck(
        everything={"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything"]},
        files={"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", str(tmp_path)]},
        git={"command": "uvx", "args": ["mcp-server-git"]},
    )
    for name in deck.rows("servers"):
        await deck.start(name, seconds=240)
    deck.select("servers", "everything")
    assert "5" in (await deck.call("get-sum", a=2, b=3)).splitlines()[1]
    deck.select("servers", "files")
    assert "buy flour" in await deck.call("read_text_file", path=tmp_path / "note.txt")
    deck.select("servers", "git")
    assert "note.txt" in await deck.call("git_status", repo_path=tmp_path)

    roots = [psutil.Process(server.process.pid) for server in deck.window.workspace.servers]
    family = [process.pid for root in roots for process in (root, *root.children(recursive=True))]
    await deck.window.shut_down()
    await until(lambda: all(map(is_gone, family)), seconds=5)


@pytest.mark.parametrize(
    ("packages", "revision"),
    [(["mcp==1.6.0", "pydantic<2.12"], "2024-11-05"), (["mcp==1.9.3", "pydantic<2.12"], "2025-03-26")],
)
def test_servers_on_old_sdks_work(tmp_path, packages, revision):
    (tmp_path / "server.py").write_text(TUTORIAL_SERVER)
    args = ["run", "--isolated", "--no-project", *(f"--with={name}" for name in packages), "server.py"]
    config = write_config(tmp_path / "mcp.json", old={"command": "uv", "args": args, "cwd": str(tmp_path)})
    done = run_deck("call", "old", "subtract", "a=7", "b=2", "--config", config)
    assert (done.returncode, done.stdout) == (0, "5\n"), done.stderr
    assert f'"protocolVersion":"{revision}"' in run_deck("traffic", "--json").stdout.replace('\\"', '"')
