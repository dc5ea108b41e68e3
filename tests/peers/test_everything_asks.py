"""The reference server's questions and tasks, through the real window."""

import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog

from manager.workspace import controls
from tests.support import until

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]


async def test_server_everything(open_deck, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()) or True)
    deck = await open_deck(all={"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything"]})
    await deck.start("all", seconds=240)
    server = deck.server("all")

    async def asks(tool, name, **fields):
        await until(lambda: not deck.window.findChildren(QDialog))
        await deck.run(tool, **fields)
        return await deck.dialog(name)

    async def answer_of(call):
        outcome = await call.wait()
        assert not outcome.is_error, bytes(outcome.result)
        return bytes(outcome.result).decode()

    for suffix in ("", "-async"):
        tool = f"trigger-elicitation-request{suffix}"
        dialog = await asks(tool, "elicitation")
        deck.fill(name="Ada")
        deck.click(dialog.accept_button)
        assert "Name: Ada" in await answer_of(server.last_calls[tool])

        tool = f"trigger-sampling-request{suffix}"
        dialog = await asks(tool, "sampling", prompt="Name a soup")
        dialog.reply.setPlainText("Leek")
        deck.click(dialog.accept_button)
        assert "Leek" in await answer_of(server.last_calls[tool])

    dialog = await asks("trigger-url-elicitation", "urlElicitation", url="http://127.0.0.1:9/go")
    deck.click(dialog.accept_button)
    assert "User completed" in await answer_of(server.last_calls["trigger-url-elicitation"])
    assert opened == ["http://127.0.0.1:9/go"]

    assert "no roots are currently configured" in await deck.call("get-roots-list")
    controls.choose_roots(server, [tmp_path])
    await deck.sees_traffic("Roots updated: 1")
    assert tmp_path.as_uri() in await deck.call("get-roots-list")

    call = server.call_tool("simulate-research-query", {"topic": "python", "ambiguous": True})
    await until(lambda: call.status.startswith("Task working: "))
    await deck.dialog("elicitation")
    deck.click("decline")
    assert "User declined" in await answer_of(call)

    await deck.run("simulate-research-query", topic="soup")
    call = server.last_calls["simulate-research-query"]
    await until(lambda: call.status.startswith("Task working"))
    call.cancel()
    await deck.sees_traffic("tasks/cancel")
