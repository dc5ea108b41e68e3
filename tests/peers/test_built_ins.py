"""The cloud agent's built-in servers keep their restrictions when they run here."""

import http.server
import json
import threading
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from manager.config.catalog import targets
from manager.config.cloud.built_ins import GITHUB, PLAYWRIGHT
from manager.config.editing import operations
from tests.support import files_holding, until

TOKEN = "stand-in-token-0123456789"


class Site(http.server.BaseHTTPRequestHandler):
    """A page, and a stand-in for GitHub's server that answers only a read-only request with the token."""

    def do_GET(self):
        self.answer(200 if self.path == "/" else 405, "text/html", "<title>Local page</title>")

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = (self.path, self.headers["X-MCP-Readonly"], self.headers["Authorization"])
        self.server.seen.add(seen)
        if seen != ("/mcp/readonly", "true", f"Bearer {TOKEN}"):
            return self.answer(403)
        if "id" not in message:
            return self.answer(202)
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "stand-in", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "get_me", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "the token's owner"}]},
        }
        result = results.get(message["method"])
        body = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        return self.answer(200, body=json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}))

    def answer(self, status, kind="application/json", body=""):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.seen = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


async def deck_with(open_deck, draft):
    """The draft is saved in the person's own list, as the window does it."""
    deck = await open_deck()
    operations.add(targets(deck.window.workspace.folder)[0], draft).apply()
    await deck.window.workspace.reload()
    return deck


async def test_github_is_asked_read_only_with_the_persons_token(open_deck, site, home, monkeypatch):
    monkeypatch.delenv("COPILOT_MCP_GITHUB_PERSONAL_ACCESS_TOKEN", raising=False)
    url = f"http://127.0.0.1:{site.server_port}{urlsplit(GITHUB.url).path}"
    deck = await deck_with(open_deck, replace(GITHUB, url=url))
    deck.select("servers", GITHUB.name)
    deck.click("startStop")
    question = await deck.dialog("answers")
    assert not site.seen
    question.focusWidget().setText(TOKEN)
    deck.click(question.accept_button)
    await deck.sees_status(GITHUB.name, "Running")
    assert "the token's owner" in await deck.call("get_me")
    assert site.seen == {("/mcp/readonly", "true", f"Bearer {TOKEN}")}
    await deck.sees_traffic("get_me")
    assert not files_holding(home, TOKEN)


@pytest.mark.peers
@pytest.mark.timeout(600)
async def test_playwright_reaches_only_its_allow_list(open_deck, site, tmp_path, chromium_flags):
    deck = await deck_with(
        open_deck, replace(PLAYWRIGHT, args=(*PLAYWRIGHT.args, *chromium_flags), cwd=str(tmp_path))
    )
    await deck.start(PLAYWRIGHT.name, seconds=240)
    server = deck.server(PLAYWRIGHT.name)
    server.confirmed.add("browser_navigate")  # which is marked destructive

    async def navigate(host):
        before = server.last_calls.get("browser_navigate")
        await deck.run("browser_navigate", url=f"http://{host}:{site.server_port}/")
        await until(lambda: server.last_calls.get("browser_navigate") is not before)
        return await deck.result()

    reached = await navigate("127.0.0.1")
    assert reached.startswith("Success")
    assert "Local page" in reached
    refused = await navigate("127.0.0.2")
    assert not refused.startswith("Success")
    assert "ERR_BLOCKED_BY_CLIENT" in refused
