"""Wherever a client puts a secret, it is masked there and in the server's echo."""

import pytest

from manager.base.masking import MASK
from tests.traffic.support import call, line, texts

KEY = "zq7canary4f9a"
ANSWER = {"action": "accept", "content": {"password": KEY}}


def request(**params):
    return line(id=1, method="any", params=params)


@pytest.mark.parametrize(
    "sent",
    [
        call(1, "connect", dsn=f"postgres://ann:{KEY}@db/app"),
        call(1, "connect", dsn=f"Server=db;Password={KEY};User Id=sa"),
        call(1, "run", command=f"curl -H 'Authorization: Bearer {KEY}' localhost"),
        call(1, "fetch", url=f"https://example.com/?page=2&api_key={KEY}"),
        request(uri=f"db://tables/users?token={KEY}"),
        request(argument={"name": "api_key", "value": KEY}),
        request(context={"arguments": {"api_key": KEY}}),
        request(_meta={"api_key": KEY}),
        request(inputResponses={"credentials": ANSWER}),
        line(id=1, result=ANSWER),
        call(1, "log_in", password=KEY)[:-3] + b"\n",
    ],
)
def test_a_secret(store, recorder, sent):
    recorder.to_server(sent)
    recorder.stderr(f"cannot accept {KEY}\n".encode())
    assert texts(store) == [
        sent.strip().replace(KEY.encode(), MASK.encode()),
        f"cannot accept {MASK}".encode(),
    ]


@pytest.mark.parametrize(
    "sent",
    [
        call(1, "list", max_tokens=4096, key="user:1001", nextCursor="abc123456", tokens=["hello", "world"]),
        call(1, "fetch", url="https://example.com/?page_token=abcd12345678&key=PROJ-1234"),
        call(1, "write", text="token = next(tokens)\nconnect(user=user, password=self.password)"),
        call(1, "write", text="def log_in(password=None): pass on the bearer certificate."),
        request(_meta={"progressToken": "tok12345", "io.modelcontextprotocol/x": {"auth": "optional1"}}),
    ],
)
def test_what_only_looks_like_one(store, recorder, sent):
    recorder.to_server(sent)
    assert texts(store) == [sent.strip()]
