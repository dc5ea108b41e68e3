"""The official SDKs' clients get the same bytes through a tap as without it."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import SERVERS, plain_server
from tests.tapping import finished_traffic, tapped

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

CALLS = [
    ["echo", {"text": "é € 😀 \u2028 \r\n"}],
    ["big", {"size": 3_000_000}],
    ["flood", {"count": 300}],
    ["shout", {"size": 200_000}],
    ["fail", {}],
    ["echo", {"text": "the last call"}],
]
TYPESCRIPT = """
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "peer", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
for (const [name, values] of JSON.parse(calls))
  console.log(JSON.stringify(await client.callTool({ name, arguments: values })));
await client.close();
"""
PYTHON = """
import asyncio, json, sys
from mcp import ClientSession, StdioServerParameters, stdio_client

async def main(calls, command, *args):
    async with stdio_client(StdioServerParameters(command=command, args=list(args))) as streams:
        async with ClientSession(*streams) as session:
            await session.initialize()
            for name, values in json.loads(calls):
                print((await session.call_tool(name, values)).model_dump_json())

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture(params=["typescript", "python"])
def client(request, tmp_path):
    if request.param == "python":
        return [sys.executable, "-c", PYTHON]
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    subprocess.run(["npm", "install", "--prefix", tmp_path, "@modelcontextprotocol/sdk"], check=True)
    (tmp_path / "client.mjs").write_text(TYPESCRIPT)
    return ["node", tmp_path / "client.mjs"]


async def test_a_client_gets_identical_bytes_and_its_calls_show(client, tmp_path, home, open_deck):
    deck = await open_deck(plain=plain_server())
    # What the server reads is copied before it, and what the client reads after the tap.
    server = ["sh", "-c", 'tee "$0" | "$@"', str(tmp_path / "in"), sys.executable, str(SERVERS / "plain.py")]

    def seen(command):
        copied = ["sh", "-c", '"$@" | tee "$0"', tmp_path / "out", *command]
        done = subprocess.run([*client, json.dumps(CALLS), *copied], capture_output=True, check=True)
        return done.stdout, done.stderr, (tmp_path / "in").read_bytes(), (tmp_path / "out").read_bytes()

    direct = seen(server)
    key = deck.server("plain").definition.key
    assert seen(tapped(server, "--home", home / "deck", "--key", key)) == direct
    assert direct[0].count(b"\n") == len(CALLS)
    await deck.sees_traffic("the last call")
    records = [each for each in finished_traffic() if each["kind"] != "stderr"]
    for direction, passed in (("to_server", direct[2]), ("from_server", direct[3])):
        assert (
            "".join(f"{each['text']}\n" for each in records if each["direction"] == direction)
            == passed.decode()
        )
