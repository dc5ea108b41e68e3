import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.agent import models, sampling
from manager.agent.models import ModelChoice
from manager.agent.reply import Reply
from manager.base.errors import DeckError
from manager.client.questions import read_question
from manager.workspace.settings import Settings
from tests.servers.chat_model import MODELS, ChatModel, refuses, says


async def test_a_key_goes_only_to_its_own_address(home, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "from-the-environment")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: from-the-environment")
    settings = Settings()
    assert models.chosen(settings) is None
    with ChatModel(api_key="the-right-key") as own, ChatModel() as other:
        models.choose(settings, ModelChoice(f" {own.url}/chat/completions/ ", "scripted"), "the-right-key\n")
        assert models.chosen(settings) == ModelChoice(own.url, "scripted")
        assert await models.list_models(own.url) == await models.list_models(other.url) == MODELS
    assert "authorization" not in other.headers[0]
    assert "from-the-environment" not in str(own.headers + other.headers)
    assert "the-right-key" not in (home / "deck" / "settings.json").read_text()
    assert models.key_for(models.OPENAI_URL) == "from-the-environment"


async def test_errors_say_what_to_do_and_hide_the_key():
    with ChatModel(api_key="right") as model:
        with pytest.raises(DeckError, match="valid API key") as refused:
            await models.list_models(model.url, "a-wrong-key-1234")
        with pytest.raises(DeckError, match="end in /v1"):
            await models.list_models(model.url.removesuffix("/v1"))
    assert "a-wrong-key" not in str(refused.value)
    with pytest.raises(DeckError, match="Start the model's server"):
        await models.list_models(model.url)


@pytest.mark.parametrize(
    "url", ["", "host:1/v1", "ftp://x", "http://", "http://x:y", "http://u:p@x", "http://a b"]
)
def test_a_bad_address_is_refused(url):
    with pytest.raises(DeckError, match="address"):
        models.checked_url(url)


async def test_sampling():
    said = [{"role": "user", "content": {"type": "text", "text": "Hi"}}]
    params = json.dumps({"systemPrompt": "Be brief.", "maxTokens": 9, "messages": said}).encode()
    question = read_question("sampling/createMessage", msgspec.Raw(params), retries=False)
    with ChatModel(says("Hello there."), refuses()) as model:
        choice = ModelChoice(model.url, "scripted")
        assert await sampling.answer(choice, question) == ("Hello there.", "scripted")
        with pytest.raises(DeckError, match="refused"):
            await sampling.answer(choice, question)
    assert [each["content"] for each in model.requests[0]["messages"]] == ["Be brief.", "Hi"]
    assert model.requests[0]["max_tokens"] == 9


def test_whole_calls_under_one_index_stay_apart():
    reply = Reply()
    for number in (1, 2):
        call = {"index": 0, "id": f"c{number}", "function": {"name": "add", "arguments": {"a": number}}}
        reply.add({"choices": [{"delta": {"tool_calls": [call]}}]})
    assert [(each.name, each.pieces) for each in reply.calls] == [
        ("add", ['{"a": 1}']),
        ("add", ['{"a": 2}']),
    ]


@given(st.lists(st.text()))
def test_text_survives_any_split_and_odd_chunks(pieces):
    reply = Reply()
    for piece in pieces:
        for chunk in (
            {"choices": [{"delta": {"content": piece, "tool_calls": None}}]},
            piece,
            {"choices": [7]},
        ):
            reply.add(chunk)
    assert reply.text == "".join(pieces)
