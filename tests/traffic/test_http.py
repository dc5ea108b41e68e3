import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest

from manager.base.masking import MASK, Masker
from manager.client.remote.recording import describe, record_exchange
from manager.traffic.curl import curl_for
from manager.traffic.exchange import read_exchange
from manager.traffic.records import Query
from manager.traffic.sharing import export, open_export
from manager.workspace.problems import analyse_all
from tests.servers.canned import canned
from tests.traffic.support import call, ids, line, records

URL = "http://127.0.0.1:1/mcp"


def extra(status=None, url=URL, headers=None):
    response = status and httpx2.Response(status)
    return describe(httpx2.Request("POST", url, headers=headers), response, 0.01, Masker())


def test_a_sign_in_step_keeps_its_facts_and_none_of_its_secrets(store):
    masker = Masker()
    recorder = store.recorder("key", "demo", masker)
    form = {name: f"{name}/hidden+1" for name in ("code", "code_verifier", "client_secret", "assertion")}
    headers = {"Authorization": "Basic hidden-basic", "Cookie": "a=hidden; b=hidden"}
    request = httpx2.Request(
        "POST", f"{URL}?sig=hidden-sig&v=2", data={**form, "scope": "read"}, headers=headers
    )
    tokens = {name: f"{name}-hidden" for name in ("access_token", "refresh_token", "id_token")}
    facts = {"token_type": "Bearer", "bearer_methods_supported": ["header"]}
    answer = {"Set-Cookie": "sid=hidden; Path=/", "Location": "/back?code=hidden-code&state=s1"}
    response = httpx2.Response(200, headers=answer)
    record_exchange(recorder, masker, "token", request, response, json.dumps(tokens | facts).encode(), False)
    recorder.stderr(b"got access_token-hidden for code/hidden+1\n")
    step, echo = ids(store)
    reader = store.reader()
    assert b"hidden" not in reader.extra(step) + reader.text(step) + reader.text(echo)
    exchange = read_exchange(reader.extra(step))
    assert json.loads(exchange.response_body) == dict.fromkeys(tokens, MASK) | facts
    assert exchange.request_body.endswith("&scope=read")
    assert exchange.url == f"{URL}?sig={MASK}&v=2"


def test_a_refusal_keeps_its_error_code_and_only_the_start_of_its_body(store, recorder):
    body = b'{"code":"bad_plan","pad":"%s"}' % (b"x" * 1_000_000)
    record_exchange(recorder, Masker(), "http", httpx2.Request("GET", URL), httpx2.Response(402), body, True)
    (record,) = records(store, text="is:error status:402")
    kept = store.reader().extra(record.id)
    assert b"bad_plan" in kept
    assert len(kept) < 20_000


def test_exchanges_survive_an_export_and_are_found_by_status(store, recorder, tmp_path):
    recorder.to_server(call(1, "add"), extra(url=f"{URL}/learned-later"))
    recorder.from_server(line(method="a") + line(id=1, result={}), extra(200))
    recorder.stderr(b"plain\n")
    recorder.event("http", extra=extra(503))
    assert [ids(store, text=f"status:{each}") for each in ("200", "5xx", "404")] == [[2, 3], [5], []]
    assert ids(store, text="-status:200") == [1, 4, 5]
    late = Masker()
    late.add("key", "learned-later")
    export(store, tmp_path / "out.jsonl", Query(), [late])
    rows = [json.loads(row) for row in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert rows[0]["extra"]["url"] == f"{URL}/{MASK}"
    assert ["extra" in row for row in rows] == [True, True, True, False, True]
    with closing(open_export(tmp_path / "out.jsonl")) as opened:
        assert ids(opened, text="status:*") == [2, 3, 5]
        assert opened.reader().extra(5) == store.reader().extra(5)


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("curl"), reason="needs sh and curl")
@pytest.mark.parametrize("padding", [0, 300_000])
def test_a_curl_command_sends_the_same_request(store, recorder, tmp_path, padding):
    odd = 'it\'s "$(touch ran)" `touch ran` \\ é!'
    sent = call(1, "echo", text=odd + "x" * padding, password="pw-123456789")
    secrets = {"MCP_AUTHORIZATION": "t $1'", "MCP_KEY": "k-1234567", "MCP_PASSWORD": "pw-123456789"}
    with canned() as server:
        headers = {"Authorization": "Bearer tok-12345678", "X-Note": odd.encode(), "X-Empty": ""}
        recorder.to_server(sent, extra(url=f"{server.url}/mcp?key=k-1234567&a[]=1", headers=headers))
        recorder.from_server(line(id=1, result={}), extra(200))
        script = tmp_path / "copied.sh"
        script.write_text(curl_for(store.reader(), records(store)[1]), encoding="utf-8")
        for given in ({}, secrets):
            environment = {"PATH": os.environ["PATH"], **given}
            subprocess.run(["sh", script], env=environment, cwd=tmp_path, capture_output=True, check=False)
    ((method, path, got, body),) = [each for each in server.requests if each[3]]
    assert (method, path, body) == ("POST", "/mcp?key=k-1234567&a[]=1", sent.strip())
    assert (got["Authorization"], got["X-Empty"]) == ("Bearer t $1'", "")
    assert got["X-Note"].encode("latin-1").decode() == odd
    assert len(server.requests) == 1
    assert not (tmp_path / "ran").exists()


def test_retries_and_new_sessions_are_no_problem_but_a_second_answer_is(store, recorder):
    hello = line(id=0, method="initialize", params={"capabilities": {}})
    welcome = line(
        id=0,
        result={
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "serverInfo": {"name": "s", "version": "1"},
        },
    )
    for _ in range(2):
        recorder.to_server(hello, extra())
        recorder.from_server(line(id="server-error", error={"code": -32600, "message": "no"}), extra(401))
        recorder.to_server(hello, extra())
        recorder.from_server(b"\n" + welcome + line(id=0, method="ping"), extra(200))
        recorder.to_server(line(id=7, method="ping"), extra())
    recorder.from_server(line(id=7, result={}) * 2, extra(200))
    last = ids(store)[-1]
    analyse_all(store)
    assert ids(store, text="is:problem") == [last]


def test_a_request_whose_stream_was_closed_is_cancelled(store, recorder):
    recorder.to_server(call(4, "slow") + call(5, "slow"), extra())
    recorder.event("cancelled", "request 4: its stream is closed")
    assert [ids(store, text=f"is:{state}") for state in ("cancelled", "pending")] == [[1], [2]]
