"""A server's questions, through the real window."""

import psutil
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QLabel

from manager.base.tasks import spawn
from manager.client.answering import MAX_OPEN_QUESTIONS
from manager.ui.asking.actions import ACTIONS
from manager.ui.viewers.text_view import TextView
from tests.asking import CURIOUS, DONE, FORM, both_eras, results, scripted, sent, visit
from tests.support import plain_server, recorded, until

URL = "http://127.0.0.1:9/sign-in?state=1"


@pytest.fixture
def start(open_deck):
    async def started(era, entry, **others):
        deck = await open_deck(asker=entry, **others)
        deck.server("asker").choose_era(era)
        await deck.start("asker")
        return deck

    return started


@pytest.fixture
def opened(monkeypatch):
    """The addresses handed to the browser."""
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url.toString()) or True)
    return urls


def choose(deck, title):
    spawn(next(action for action in ACTIONS if action.title == title).run(deck.window))


def showing(deck):
    return [dialog for dialog in deck.window.findChildren(QDialog) if dialog.isVisible()]


async def question(deck, tool, name):
    await until(lambda: not deck.window.findChildren(QDialog))
    await deck.run(tool)
    return await deck.dialog(name)


@both_eras
async def test_a_form_has_its_defaults_and_blocks_no_other_server(start, era):
    deck = await start(era, CURIOUS, other=plain_server())
    dialog = await question(deck, "book", "elicitation")
    assert not dialog.isModal()
    texts = [label.text() for label in dialog.findChildren(QLabel)]
    assert {"asker asks for information", "Who is the <b>table</b> for?"} <= set(texts)
    call = deck.server("asker").last_calls["book"]
    assert call.status == "Waiting for your answer"
    await deck.start("other")
    deck.fill(guest="Ada")
    deck.click(dialog.accept_button)
    assert b"2 seats for Ada" in bytes((await call.wait()).result)


@both_eras
async def test_a_form_is_checked_and_can_be_declined_cancelled_or_sent_anyway(start, era):
    deck = await start(era, CURIOUS)
    for button in ("decline", "cancel", "sendAnyway"):
        dialog = await question(deck, "book", "elicitation")
        deck.fill(guest="Ada", seats=0)
        deck.click(dialog.accept_button)
        assert dialog.isVisible()
        deck.click(dialog.findChild(type(dialog.accept_button), button))
        await deck.result()
    await deck.window.shut_down()
    rounds = [call["params"].get("inputResponses", {}) for call in sent("tools/call")]
    answers = [reply["result"] for reply in sent()] + [each for given in rounds for each in given.values()]
    accepted = {"action": "accept", "content": {"guest": "Ada", "seats": 0}}
    assert answers == [{"action": "decline"}, {"action": "cancel"}, accepted]


@both_eras
async def test_secrets_in_an_answer_reach_the_server_but_not_the_traffic(start, era):
    deck = await start(era, CURIOUS)
    dialog = await question(deck, "sign_in", "elicitation")
    deck.fill(api_key="k-51f0c2aa", word="w-77be90d1")
    deck.click(dialog.accept_button)
    assert "got k-51f0c2aa and w-77be90d1" in await deck.result()
    await deck.window.shut_down()
    traffic = str(recorded())
    assert '"action":"accept"' in traffic
    assert "51f0c2aa" not in traffic
    assert "77be90d1" not in traffic


@both_eras
async def test_sampling_is_answered_by_hand_or_refused(start, era):
    deck = await start(era, CURIOUS)
    dialog = await question(deck, "suggest", "sampling")
    shown = dialog.findChild(TextView).text()
    assert shown == "[system]\nYou are a cook\n\n[user]\nName a soup\n\n[preferences]\nmaxTokens: 20"
    dialog.reply.setPlainText("Leek")
    deck.click(dialog.accept_button)
    assert "Today: Leek" in await deck.result()
    await question(deck, "suggest", "sampling")
    deck.click("decline")
    assert "sampling request was refused" in await deck.result()


@both_eras
async def test_roots_are_empty_until_the_person_adds_one(start, era, tmp_path):
    deck = await start(era, CURIOUS)
    assert "roots: []" in await deck.call("where")
    choose(deck, "Roots…")
    dialog = await deck.dialog("roots")
    deck.click("addOpenFolder")
    deck.click(dialog.accept_button)
    await until(lambda: deck.server("asker").setting("roots"))
    assert tmp_path.as_uri() in await deck.call("where")
    choose(deck, "Ping")
    await until(lambda: any("asker answered" in label.text() for label in deck.window.findChildren(QLabel)))
    await deck.window.shut_down()
    assert len(sent("notifications/roots/list_changed")) == (era == "handshake")


@both_eras
@pytest.mark.parametrize("ending", ["cancel", "stop", "kill"])
async def test_a_question_closes_with_its_call_or_its_server(start, tmp_path, era, ending):
    asks = {"result": {"resultType": "input_required", "inputRequests": {"q": FORM}}}
    deck = await start(
        era, scripted(tmp_path, {"tools/call": [[asks if era == "stateless" else FORM | {"id": 1}]]})
    )
    server = deck.server("asker")
    await question(deck, "forbidden", "elicitation")
    call = server.last_calls["forbidden"]
    if ending == "cancel":
        call.cancel()
    elif ending == "stop":
        await server.stop()
    else:
        psutil.Process(server.process.pid).kill()
    await until(lambda: not showing(deck) and call.task.done())


async def test_a_withdrawn_question_closes_and_gets_no_reply(start, tmp_path):
    withdrawal = {"method": "notifications/cancelled", "params": {"requestId": "q"}}
    script = {"tools/call": [[FORM | {"id": "q"}]], "ping": [[withdrawal, {"result": {}}]]}
    deck = await start("handshake", scripted(tmp_path, script))
    await question(deck, "forbidden", "elicitation")
    await deck.server("asker").connection.ping()
    await until(lambda: not showing(deck))
    await deck.window.shut_down()
    assert not sent()


async def test_a_flood_of_questions_shows_one_and_refuses_the_excess(start, tmp_path):
    flood = [FORM | {"id": number} for number in range(200)]
    deck = await start("handshake", scripted(tmp_path, {"tools/call": [flood]}))
    await question(deck, "forbidden", "elicitation")
    await until(lambda: len(sent()) == 200 - MAX_OPEN_QUESTIONS)
    assert len(showing(deck)) == 1
    assert all("already wait" in reply["error"]["message"] for reply in sent())


async def test_a_url_opens_only_on_a_click_and_only_if_it_is_http(start, tmp_path, opened):
    asks = [[visit(url) | {"id": url}] for url in (URL, "file:///notes.txt")]
    deck = await start("handshake", scripted(tmp_path, {"tools/call": asks, "reply": results(DONE)}))
    dialog = await question(deck, "forbidden", "urlElicitation")
    assert (deck.widget("host").text(), dialog.findChild(TextView).text(), opened) == ("127.0.0.1", URL, [])
    deck.click(dialog.accept_button)
    await deck.result()
    dialog = await question(deck, "forbidden", "urlElicitation")
    deck.click(dialog.accept_button)
    deck.click("decline")
    await deck.result()
    await deck.window.shut_down()
    assert opened == [URL]
    assert [reply["result"] for reply in sent()] == [{"action": "accept"}, {"action": "decline"}]


@pytest.mark.parametrize("ending", ["notification", "continue", "decline"])
async def test_a_call_that_needs_a_visit_is_sent_again_after_it(start, tmp_path, opened, ending):
    error = {"code": -32042, "message": "Sign in first", "data": {"elicitations": [visit(URL)["params"]]}}
    complete = {"method": "notifications/elicitation/complete", "params": {"elicitationId": "e1"}}
    script = {"tools/call": [[{"error": error}], *results(DONE)], "ping": [[complete, {"result": {}}]]}
    deck = await start("handshake", scripted(tmp_path, script))
    dialog = await question(deck, "forbidden", "urlElicitation")
    deck.click(dialog.accept_button)
    assert (opened, dialog.isVisible()) == ([URL], True)
    if ending == "notification":
        await deck.server("asker").connection.ping()
    else:
        deck.click(dialog.accept_button if ending == "continue" else "decline")
    assert ("Sign in first" if ending == "decline" else "done") in await deck.result()
    await until(lambda: not showing(deck))
