"""The Agent tab in the real window, with real servers and a scripted model."""

import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from manager.agent import models
from manager.agent.entries import AssistantText, UserText
from manager.ui.agent.actions import ACTIONS
from manager.ui.agent.transcript import PAGE
from manager.ui.server_page import AGENT
from tests.asking import CURIOUS
from tests.driver import Deck
from tests.servers.chat_model import ChatModel, calls, cut_short, fails, refuses, says
from tests.support import recorded, until

SUM = "Please calculate 2+3."


class Chat(Deck):
    @property
    def tab(self):
        return self.window.page.tab(AGENT)

    def showing(self, name):
        return [each for each in self.window.findChildren(QWidget, name) if each.isVisible()]

    async def sees(self, name):
        return (await until(lambda: self.showing(name)))[0]

    async def press(self, name):
        self.click(await self.sees(name))

    async def sees_reply(self, text):
        await until(lambda: any(text in each.toPlainText() for each in self.showing("agentReply")))
        await until(lambda: self.showing("agentSend"))

    def tick(self, name):
        self.select("agentTools", name)
        QTest.keyClick(self.widget("agentTools"), Qt.Key_Space)

    def say(self, text):
        QTest.keyClicks(self.widget("agentInput"), text)
        QTest.keyClick(self.widget("agentInput"), Qt.Key_Return)

    def choose(self, title):
        next(action for action in ACTIONS if action.title == title).run(self.window)

    async def calls_made(self):
        await self.window.shut_down()
        sent = (row for row in recorded() if row["kind"] == "request" and row["method"] == "tools/call")
        return [json.loads(row["text"])["params"]["arguments"] for row in sent]


@pytest.fixture
def model():
    with ChatModel() as served:
        yield served


@pytest.fixture
async def bare(open_deck):
    chat = Chat((await open_deck()).window)
    chat.window.page.open_tab(AGENT)
    return chat


@pytest.fixture
def chat(bare, model):
    models.choose(bare.window.workspace.settings, models.ModelChoice(model.url, "scripted"))
    return bare


async def offer_add(chat):
    chat.tick("calculator")  # starts it
    await until(lambda: "add" in chat.rows("agentTools"))
    chat.tick("add")


async def test_two_plus_three_from_choosing_a_model_to_the_traffic(bare, model):
    chat, model.api_key = bare, "sk-test-123456"
    await offer_add(chat)
    assert chat.widget("agentToolCount").text().startswith("1 tool")
    await chat.press("agentChoose")
    dialog = await chat.dialog("modelDialog")
    chat.widget("modelAddress").setText(model.url)
    chat.click(dialog.accept_button)
    await until(lambda: "Enter the model's name" in chat.widget("modelNote").text())
    chat.widget("modelKey").setText(model.api_key)
    assert model.headers == []
    chat.click("modelList")
    await until(lambda: chat.widget("modelName").currentText() == "scripted")
    chat.click(dialog.accept_button)
    await chat.sees("agentSend")

    chat.say(SUM)
    await chat.sees("agentContinue")
    assert json.loads(chat.widget("agentCallArguments").text()) == {"a": 2, "b": 3}
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["add"]
    assert not chat.server("calculator").last_calls
    await chat.press("agentContinue")
    await chat.sees_reply("The result is 5")
    assert "200" in chat.widget("agentUsage").text()

    await chat.press("agentFullResult")
    dialog = await chat.dialog("agentResultDialog")
    assert chat.widget("agentResult").accessibleDescription().startswith("Success")
    dialog.reject()
    await chat.press("agentTraffic")
    table = chat.widget("traffic")
    await until(lambda: table.currentIndex().isValid())
    cells = [
        str(table.currentIndex().siblingAtColumn(at).data()) for at in range(table.model().columnCount())
    ]
    assert "tools/call" in " ".join(cells)
    assert await chat.calls_made() == [{"a": 2, "b": 3}]


async def test_skipped_and_unticked_calls_never_reach_the_server(chat, model):
    await offer_add(chat)
    unticked = next(tool.name for tool in chat.server("calculator").tools.items if tool.name != "add")
    model.script = [calls((unticked, {"a": 1, "b": 1}), ("add", {"a": 2, "b": 3}))]
    chat.say(SUM)
    await chat.press("agentSkip")
    await chat.sees_reply("skipped")
    assert await chat.calls_made() == []


async def test_edited_arguments_are_the_ones_sent_and_shown(chat):
    await offer_add(chat)
    chat.say(SUM)
    await chat.press("agentEdit")
    dialog = await chat.dialog("agentArguments")
    Deck(dialog).fill(b=40)
    chat.click(dialog.accept_button)
    await chat.sees_reply("42")
    assert json.loads(chat.widget("agentCallArguments").text()) == {"a": 2, "b": 40}
    assert await chat.calls_made() == [{"a": 2, "b": 40}]


async def test_an_allowed_tool_runs_unasked_until_forgotten(chat):
    await offer_add(chat)
    chat.say(SUM)
    await chat.press("agentAlways")
    await chat.sees_reply("The result is 5")
    chat.say("And 4+4?")
    await chat.sees_reply("The result is 8")
    calculator = chat.server("calculator")
    await calculator.stop()
    chat.choose("Forget allowances")
    await calculator.start()
    await until(lambda: "add" in chat.rows("agentTools"))
    chat.say("And 5+5?")
    await chat.sees("agentContinue")
    assert len(await chat.calls_made()) == 2


async def test_a_call_is_answered_from_the_keyboard(chat):
    await offer_add(chat)
    chat.say(SUM)
    proceed = await chat.sees("agentContinue")
    chat.window.activateWindow()
    await until(lambda: chat.window.isActiveWindow() and not proceed.visibleRegion().isEmpty())
    for name in ("agentAlways", "agentSkip", "agentEdit", "agentContinue"):
        QTest.keyClick(chat.window.focusWidget(), Qt.Key_Backtab)
        assert chat.window.focusWidget().objectName() == name
    chat.widget("agentInput").setFocus()
    QTest.keyClick(chat.widget("agentInput"), Qt.Key_Return, Qt.AltModifier)
    await chat.sees_reply("The result is 5")


async def test_a_refusal_is_shown_as_one(chat, model):
    model.script = [refuses("I will not.")]
    chat.say(SUM)
    await chat.sees_reply("I will not.")
    assert "refused" in (await chat.sees("agentNotice")).text()


@pytest.mark.parametrize(
    ("turn", "said"), [(cut_short(), "cut short"), (fails(401), "key"), (fails(429), "429")]
)
async def test_a_failure_says_why_and_can_be_retried(chat, model, turn, said):
    model.script = [turn, says("Back again.")]
    chat.say("Hello")
    assert said in (await chat.sees("agentError")).text()
    await chat.press("agentRetry")
    await chat.sees_reply("Back again.")
    assert not chat.showing("agentError")
    assert len(chat.showing("agentReply")) == 1


@pytest.mark.parametrize("how", ["stop", "close"])
async def test_a_streaming_reply_ends_with_stop_or_the_window(chat, model, home, how):
    gate = threading.Event()
    model.script = [says("Half of it", gate=gate)]
    chat.say("Hello")
    assert (await chat.sees("agentReply")).toPlainText() == "Half"
    await (chat.press("agentStop") if how == "stop" else chat.window.shut_down())
    assert not chat.tab.busy
    gate.set()
    await until(lambda: any("Stopped." in path.read_text() for path in home.rglob("conversations/*.json")))


async def test_past_chats_are_opened_and_deleted(chat, home):
    chat.say("Hello")
    await chat.sees_reply("scripted model")
    chat.choose("New chat")
    assert not chat.showing("agentReply")
    await chat.press("agentPast")
    chat.click((await chat.dialog("agentPastDialog")).accept_button)
    await chat.sees_reply("scripted model")
    await chat.press("agentPast")
    await chat.press("agentDelete")
    chat.click((await chat.dialog("agentDeleteQuestion")).accept_button)
    await until(lambda: not list(home.rglob("conversations/*.json")))
    (await chat.dialog("agentPastDialog")).reject()
    await until(lambda: not chat.showing("agentReply"))


async def test_a_long_chat_shows_its_end_and_the_rest_on_demand(chat):
    for turn in range(500):
        chat.tab.conversation.entries += [UserText("Next"), AssistantText(f"Turn {turn}", complete=True)]
    chat.tab.transcript.follow()
    await until(lambda: len(chat.showing("agentReply")) == PAGE // 2)
    await chat.sees_reply("Turn 499")
    await chat.press("agentEarlier")
    await until(lambda: len(chat.showing("agentReply")) == PAGE)


async def test_a_rehearsal_offers_exactly_its_tools(chat, model):
    await offer_add(chat)
    calculator = chat.server("calculator")
    other = next(tool.name for tool in calculator.tools.items if tool.name != "add")
    chat.tab.rehearse([(calculator.key, other), ("elsewhere", "gone")], "As the cloud agent")
    assert chat.widget("agentTitle").text() == "As the cloud agent"
    assert "1 ticked tool left out" in chat.widget("agentToolCount").text()
    chat.say("Hello")
    await chat.sees_reply("scripted model")
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == [other]


async def test_the_model_drafts_a_sampling_answer_for_the_person_to_send(open_deck, model):
    deck = await open_deck(asker=CURIOUS)
    models.choose(deck.window.workspace.settings, models.ModelChoice(model.url, "scripted"))
    model.script = [fails(401), says("Leek")]
    await deck.start("asker")
    await deck.run("suggest")
    dialog = await deck.dialog("sampling")
    assert model.headers == []
    deck.click("letModelAnswer")
    await until(lambda: "key" in deck.widget("samplingNote").text())
    deck.click("letModelAnswer")
    await until(lambda: dialog.reply.toPlainText() == "Leek")
    assert deck.widget("result").accessibleDescription().startswith("Running")
    deck.click(dialog.accept_button)
    assert "Today: Leek" in await deck.result()
