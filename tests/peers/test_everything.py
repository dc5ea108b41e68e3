"""Two well-known servers, through the real window."""

import http.server
import threading

import pytest
from PySide6.QtWidgets import QComboBox, QDialog

from manager.ui.server_page import PROMPTS, RESOURCES
from manager.ui.viewers.image_view import ImageView
from tests.support import until

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

EVERYTHING = {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything"]}

# By tool: what is typed, and what the start of its result says.
CALLS = {
    "echo": ({"message": "hello"}, "Echo: hello"),
    "get-annotated-message": ({"messageType": "debug"}, "Debug:"),
    "get-env": ({}, "{"),
    "get-resource-links": ({"count": 2}, "2 resource links"),
    "get-resource-reference": ({"resourceId": 7}, "Resource 7"),
    "get-structured-content": ({"location": "Chicago"}, "temperature"),
    "get-sum": ({"a": 2, "b": 3}, "is 5"),
    "get-tiny-image": ({}, "image"),
    "gzip-file-as-resource": ({"name": "a.gz", "data": "data:text/plain,hello"}, "a.gz"),
    "toggle-simulated-logging": ({}, "Started"),
    "toggle-subscriber-updates": ({}, "Started"),
    "trigger-long-running-operation": ({"duration": 0.2, "steps": 2}, "completed"),
}
# These ask the client questions, or need tasks.
ASKING = ("elicitation", "sampling", "roots", "research")
PROMPT_CALLS = {
    "simple-prompt": ({}, "simple prompt"),
    "args-prompt": ({"city": "Oslo"}, "Oslo"),
    "completable-prompt": ({"department": "Sales", "name": "Eve"}, "Eve"),
    "resource-prompt": ({"resourceType": "Text", "resourceId": "3"}, "id: 3"),
}


def fill(deck, fields):
    for name, value in fields.items():
        field = deck.widget(f"field:/{name}")
        if choices := field if isinstance(field, QComboBox) else field.findChild(QComboBox):
            choices.setCurrentIndex(choices.findText(value))
            choices.activated.emit(choices.currentIndex())
        else:
            deck.fill(**{name: value})


async def succeeds(deck, pane):
    def ended():
        for dialog in deck.window.findChildren(QDialog, "destructive"):
            if dialog.isVisible():
                deck.click(dialog.accept_button)
        said = deck.widget(pane).accessibleDescription()
        return not said.startswith(("Running", "Press")) and said

    said = await until(ended, 120)
    assert said.startswith("Success"), said
    return said


async def call(deck, tool, fields):
    deck.select("tools", tool)
    fill(deck, fields)
    deck.click("run")
    return await succeeds(deck, "result")


async def picture(deck):
    def shown():
        views = deck.widget("result").findChildren(ImageView)
        return next((view for view in views if view.isVisible() and not view.image.isNull()), None)

    return (await until(shown)).image


async def test_every_tool_resource_and_prompt_of_the_reference_server(open_deck):
    deck = await open_deck(everything=EVERYTHING)
    await deck.start("everything", seconds=240)
    page = deck.window.page
    for tool, (fields, expected) in CALLS.items():
        assert expected in await call(deck, tool, fields), tool
        if tool == "get-tiny-image":
            assert (await picture(deck)).width() > 1
    assert {tool for tool in deck.rows("tools") if not any(word in tool for word in ASKING)} == set(CALLS)

    page.open_tab(RESOURCES)
    await until(lambda: "a.gz" in deck.rows("resources"))  # which a tool has added
    for name in deck.rows("resources"):
        deck.select("resources", name)
        if page.tab(RESOURCES).pane.form:
            deck.fill(resourceId=4)
        deck.click("resourceRun")
        await succeeds(deck, "resourceResult")
    assert len(deck.rows("resources")) >= 10
    deck.select("resources", deck.rows("resources")[0])
    deck.click("subscribe")
    await until(lambda: deck.widget("subscription").text().startswith("Updated"))

    page.open_tab(PROMPTS)
    assert set(deck.rows("prompts")) == set(PROMPT_CALLS)
    for prompt, (fields, expected) in PROMPT_CALLS.items():
        deck.select("prompts", prompt)
        deck.fill(**fields)
        deck.click("promptRun")
        assert expected in await succeeds(deck, "promptResult"), prompt


class GreenPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Green page</title><body style='background:#00aa55'>")

    def log_message(self, *_):
        pass


@pytest.fixture
def page_url():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), GreenPage) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


async def test_playwright_opens_a_page_and_its_screenshot_shows(
    open_deck, page_url, tmp_path, chromium_flags
):
    args = ["-y", "@playwright/mcp", "--isolated", *chromium_flags]
    deck = await open_deck(browser={"command": "npx", "args": args, "cwd": str(tmp_path)})
    await deck.start("browser", seconds=240)
    await until(lambda: deck.rows("tools"))
    assert "Green page" in await call(deck, "browser_navigate", {"url": page_url})
    await call(deck, "browser_take_screenshot", {"scale": "css"})
    image = await picture(deck)
    assert image.pixelColor(image.rect().center()).name() == "#00aa55"
