import sys
import threading

import pytest

from manager.agent.conversation import AssistantText, Conversation, Error, Notice, Usage
from manager.base.errors import DeckError
from manager.base.folders import RESOURCES
from manager.base.masking import MASK
from tests.servers.chat_model import calls, cut_short, fails, refuses, says
from tests.support import plain_server, until

CALCULATOR = {"command": sys.executable, "args": [str(RESOURCES / "examples" / "calculator.py")]}
SECRET = "sk-live-9f8e7d6c5b4a"


async def test_two_plus_three(open_chat):
    chat = await open_chat(calculator=CALCULATOR)
    entry = await chat.asked("Please calculate 2+3.")
    assert (entry.name, entry.arguments, chat.reached()) == ("add", {"a": 2, "b": 3}, [])
    chat.talk.approve(entry)
    assert (await chat.ends()).text == "The result is 5."
    assert (entry.state, chat.talk.usage, chat.talk.can_retry) == ("done", Usage(200, 20), False)
    assert str(chat.talk.usage) == "200 tokens in, 20 out"


async def test_nothing_is_sent_until_a_model_is_chosen(open_chat):
    talk = Conversation((await open_chat()).toolbox)
    with pytest.raises(DeckError, match="No model is chosen"):
        talk.send("Hello")
    assert not talk.entries


async def test_text_streams_and_stop_keeps_what_came(open_chat):
    gate = threading.Event()
    chat = await open_chat(says("One two three", gate=gate))
    chat.talk.send("Count.")
    await until(lambda: chat.talk.entries[-1].text == "One")
    chat.talk.stop()
    gate.set()
    assert (await chat.ends("Again.")).complete
    assert [each.text for each in chat.talk.entries[:4]] == ["Count.", "One", "Stopped.", "Again."]


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        (fails(401), "401: Incorrect API key provided. Enter a valid API key"),
        (fails(429, retry_after=7), "Wait 7 s"),
        (fails(307, location="/elsewhere"), "Redirects are not followed"),
        (cut_short(), "cut short"),
        (calls(("echo", {}), finish=None), "cut short"),
        (calls(("echo", {}), finish="length"), "token limit"),
    ],
)
async def test_a_failure_says_what_to_do_and_waits_for_retry(open_chat, turn, words):
    chat = await open_chat(turn, says("Fine."))
    chat.allow("echo")
    last = await chat.ends("Go.")
    assert isinstance(last, Error)
    assert words in last.text
    assert len(chat.model.headers) == 1
    chat.talk.retry()
    await chat.ends()
    assert [each.text for each in chat.talk.entries] == ["Go.", "Fine."]
    assert not chat.server.last_calls


async def test_a_refusal_is_shown(open_chat):
    chat = await open_chat(refuses("No."))
    assert isinstance(await chat.ends("Go."), Notice)
    assert (chat.talk.entries[1].text, chat.talk.entries[1].refused) == ("No.", True)


async def test_faults_go_back_to_the_model(open_chat):
    wanted = [("fail", ""), ("refuse", {}), ("echo", '{"text": '), ("echo", "[1]"), ("no such.tool", {})]
    chat = await open_chat(calls(*wanted, text="Let me see."), says("Oh."))
    for name in ("fail", "refuse", "echo"):
        chat.allow(name)
    assert (await chat.ends("Go.")).text == "Oh."
    expected = ["no such ticket", "not today", "cannot be read", "JSON object", "No tool named"]
    assert all(words in told for words, told in zip(expected, chat.told(), strict=True))
    assert chat.reached() == [("plain", "fail"), ("plain", "refuse")]


async def test_numbers_reach_the_server_exactly(open_chat):
    written = '{"count":9007199254740993,"number":0.10000000000000000001}'
    chat = await open_chat(calls(("echo", written)))
    chat.talk.approve(await chat.asked())
    await chat.ends()
    assert written in chat.told()[0]


async def test_steps_are_capped(open_chat):
    chat = await open_chat(*[calls(("echo", {}))] * 5)
    chat.allow("echo")
    chat.talk.max_steps = 3
    assert "after 3 steps" in (await chat.ends("Go.")).text
    assert len(chat.model.requests) == 3


async def test_a_big_result_is_cut(open_chat):
    chat = await open_chat(calls(("big", {"size": 5_000_000})))
    chat.talk.approve(await chat.asked())
    await chat.ends()
    assert chat.told() == ["x" * 40_000 + "\n[Cut: only the first 40,000 characters are shown.]"]


async def test_the_history_is_valid_after_a_stop_among_calls(open_chat):
    chat = await open_chat(calls(("hang", {}), ("echo", {})), says("Fine."))
    first = await chat.asked()
    chat.talk.approve(first)
    await until(lambda: first.call and first.call.progress)
    chat.talk.stop()
    second = chat.talk.entries[2]
    chat.talk.approve(second)
    last = await chat.ends("Never mind.")
    assert isinstance(last, AssistantText)
    assert (first.state, second.state, chat.reached()) == ("failed", "skipped", [("plain", "hang")])


async def test_secrets_do_not_reach_the_model_and_masks_do_not_reach_the_server(open_chat):
    script = calls(("getenv", {"name": "API_KEY"}), ("echo", {})), calls(("echo", {"text": MASK}))
    chat = await open_chat(*script, plain=plain_server(env={"API_KEY": SECRET}))
    chat.talk.approve(await chat.asked())
    entry = await until(lambda: chat.talk.asking)
    with pytest.raises(DeckError, match="real value"):
        chat.talk.approve(entry, {"text": MASK})
    chat.talk.approve(entry, {"password": "typed-in-by-me"})
    chat.talk.approve(await until(lambda: chat.talk.asking))
    await chat.ends()
    assert b"typed-in-by-me" in bytes(entry.call.outcome.result)
    assert SECRET not in str(chat.model.requests)
    assert "typed-in-by-me" not in str(chat.model.requests)
    assert chat.told()[0] == MASK
    assert chat.reached() == [("plain", "getenv"), ("plain", "echo")]


async def test_each_call_finds_its_own_request(open_chat):
    chat = await open_chat(calls(("echo", {"count": 1}), ("echo", {"count": 2}), ("echo", {})))
    await chat.asked()
    first, second, third = chat.talk.entries[1:]
    chat.talk.approve(second)
    chat.talk.approve(first)
    chat.talk.skip(third)
    await chat.ends()
    assert await chat.talk.record_of(second) < await chat.talk.record_of(first)
    assert await chat.talk.record_of(third) is None
