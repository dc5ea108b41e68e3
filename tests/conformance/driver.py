"""The client that the conformance suite tests: the product's workspace, used as a person would use it.

To run one scenario and see its checks:

    MCP_DECK_TEST_DATA=FOLDER python -m tests.conformance.suite 2026-07-28 auth/scope-step-up

After a failure, the output holds the driver's traffic.
"""

import asyncio
import json
import os
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from manager.base.errors import DeckError
from manager.client.questions import ALL_KINDS, Answer, FormQuestion
from manager.client.remote.sign_in.preset import Preset
from manager.schema.validation import find_problems
from manager.workspace.call import Answered
from manager.workspace.context import Context
from manager.workspace.prompts import prompt_call
from manager.workspace.resources import read_call
from manager.workspace.states import NeedsSignIn, Running
from manager.workspace.workspace import Workspace
from tests.support import run_deck, write_config

LOOPBACK = ("localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1", b"::1")
# The suite's authorization server compares this with the client id, and nobody fetches it.
CLIENT_METADATA_URL = "https://conformance-test.local/client-metadata.json"
# What a scenario hands out -> its key in an entry's `oauth` block
CREDENTIALS = {
    "client_id": "clientId",
    "client_secret": "clientSecret",
    "private_key_pem": "privateKey",
    "signing_algorithm": "algorithm",
    "issuer": "issuer",
}
MOST_SIGN_INS = 2  # a person gives up, too
TYPED = {"add_numbers": {"a": 5, "b": 3}, "valid_tool": {"region": "north"}}


def stay_on_loopback(event, args):
    """Some scenarios name other hosts, as bait. Neither the product nor the browser may reach for one."""
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        raise AssertionError(f"{host!r} is not a loopback address")


class Agreeable:
    """Accepts each form as it is shown, and has a browser in which every sign-in is approved."""

    can_answer = ALL_KINDS

    async def responds(self, definition, question):
        if isinstance(question, FormQuestion):
            return Answer("accept", question.defaults)
        return Answer("decline")

    async def opens(self, url):
        await asyncio.to_thread(browse, url)

    async def grants(self, definition, scopes):
        return True


def browse(url):
    with suppress(OSError):  # an error page is the product's to report
        urllib.request.urlopen(url, timeout=60).close()


def entry_for(url, scenario, given):
    oauth = {key: given[name] for name, key in CREDENTIALS.items() if name in given}
    if scenario.startswith("auth/client-credentials"):
        oauth["grantType"] = "client_credentials"
    if scenario == "auth/basic-cimd":
        oauth["clientMetadataUrl"] = CLIENT_METADATA_URL
    return {"type": "http", "url": url} | ({"oauth": oauth} if oauth else {})


def calls_for(tools, given):
    """Every tool that is listed, unless the scenario names the calls."""
    if "toolCalls" in given:
        return [(call["name"], call["arguments"]) for call in given["toolCalls"]]
    if "json_schema_echo" in (tool.name for tool in tools):
        other = next(tool for tool in tools if tool.name != "json_schema_echo")
        return [("json_schema_echo", {"schema": other.input_schema})]
    return [(tool.name, TYPED.get(tool.name, {})) for tool in tools]


async def use(server, scenario, given):
    """Presses Start, then Sign in whenever the server's state asks for it."""
    await server.start()
    for _ in range(MOST_SIGN_INS):
        try:
            return await try_everything(server, scenario, given)
        except DeckError:
            if not isinstance(server.state, NeedsSignIn):
                raise
        await server.sign_in()
    return await try_everything(server, scenario, given)


async def try_everything(server, scenario, given):
    if not isinstance(server.state, Running):
        raise DeckError(f"The server is not running: {server.state}")
    tools = await server.tools.get()
    if scenario == "json-schema-ref-no-deref":  # its mock takes no calls: the form is filled in, not sent
        for tool in tools:
            find_problems(tool.input_schema, {"id": "ada", "profile": {"displayName": "Ada"}})
        return
    outcomes = [await server.call_tool(*call).wait() for call in calls_for(tools, given)]
    if scenario == "http-standard-headers":
        calls = [read_call(resource.key) for resource in await server.offerings.resources.get()]
        calls += [prompt_call(prompt.name, {}) for prompt in await server.offerings.prompts.get()]
        outcomes += [await server.perform(call).wait() for call in calls]
    if unanswered := [outcome for outcome in outcomes if not isinstance(outcome, Answered)]:
        raise DeckError(f"Some calls have no result: {unanswered}")


async def drive(folder, url, scenario, given):
    config = write_config(folder / "mcp.json", mock=entry_for(url, scenario, given))
    workspace = Workspace(Context(folder, Agreeable()), [config])
    try:
        await workspace.load()
        server = workspace.find("mock")
        server.preset = Preset(assertion=given.get("valid_jwt", ""))
        await use(server, scenario, given)
    finally:
        await workspace.close()


def main():
    sys.addaudithook(stay_on_loopback)
    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    given = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with TemporaryDirectory() as home:
        os.environ.update(
            HOME=home, MCP_DECK_HOME=home, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring"
        )
        try:
            asyncio.run(drive(Path(home), sys.argv[-1], scenario, given))
        except DeckError as error:
            print(run_deck("traffic").stdout)
            return str(error)
    return 0


if __name__ == "__main__":
    sys.exit(main())
