import json

import pytest

from manager.config.addresses import name_of
from tests.servers.canned import canned, certificate
from tests.support import recorded, run_deck


def test_a_url_stands_for_a_name_and_its_secrets_stay_out_of_the_record(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "tok-1234567890")
    (tmp_path / ".mcp.json").write_text("{ broken")
    pem = certificate(tmp_path / "ca.pem")
    with canned(pem=pem) as server:
        url = f"{server.url}/mcp?api_key=key-0987654321"
        options = (
            "--header",
            "Authorization: Bearer ${env:TOKEN}",
            "-H",
            "X-Team: a: b",
            "--ca-file",
            "ca.pem",
        )
        done = run_deck("doctor", url, *options, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert (report["name"], report["tools"]) == (f"127.0.0.1:{server.server_port}/mcp", ["echo"])
    assert report["facts"]["transport"] == "Streamable HTTP"
    assert "X-Team: a: b" in report["facts"]["headers"]
    assert server.requests[0][2]["Authorization"] == "Bearer tok-1234567890"
    rows = recorded(url)
    assert any(row.get("extra", {}).get("status") == 200 for row in rows)
    assert not any(secret in f"{rows}{report}" for secret in ("1234567890", "0987654321"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("http://127.0.0.1:1", "-H", "Bearer hush-hush"), "Header 1 is not"),
        (("http://127.0.0.1:1", "-H", "A: 1", "-H", "a: 2"), "given twice"),
        (("http://127.0.0.1:1", "-H", "A: ${env:NOT_SET_ANYWHERE}"), "NOT_SET_ANYWHERE"),
        (("http:///mcp",), "no host"),
        (("calculator", "--transport", "sse"), "go with a URL"),
    ],
)
def test_bad_usage_is_named(words, cause):
    done = run_deck("tools", *words)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "hush" not in done.stderr


def test_a_name_holds_no_secret():
    assert name_of("https://me:pw@example.com/s/a1b2c3d4e5f6g7h8i9j0k1/mcp/?k=1") == "example.com/s/…/mcp"
