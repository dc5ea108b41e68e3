"""Where headers go, and whom a connection trusts."""

import json
import shutil
import ssl
import subprocess

import pytest

from manager.workspace.states import Failed, Running
from tests.client.remote.calls import every_kind, outcome, refusing
from tests.support import recorded

SECRET = "s3cret-0123456789"


@every_kind
async def test_headers_are_filled_in_sent_and_kept_out_of_the_traffic(faulty, connect, monkeypatch, kind):
    monkeypatch.setenv("TOKEN", f"{SECRET}\n")
    remote = faulty(kind)
    server = await connect(remote, headers={"X-Api-Key": "${env:TOKEN}"})
    await outcome(server.call_tool("echo", {"said": SECRET}))
    await server.close()
    assert {seen.headers["X-Api-Key"] for seen in remote.seen} == {SECRET}
    assert SECRET not in json.dumps(recorded())


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("X-Key", f"{SECRET}\r\nX-Other: 1", "line break"),
        ("X-Key", f"“{SECRET}”", "outside ASCII"),
        (f"X-Key: {SECRET}", "1", "name of header 1"),
        ("Content-Length", "1", "cannot be set"),
    ],
)
async def test_bad_header_text_is_named_and_nothing_is_sent(faulty, connect, name, value, cause):
    remote = faulty()
    said = repr((await connect(remote, headers={name: value})).state.diagnosis)
    assert cause in said
    assert SECRET not in said
    assert not remote.seen


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/mcp", "http://", "http://127.0.0.1:99999/", "http://[::1"])
async def test_a_bad_url_is_named(faulty, connect, url):
    assert "URL is not valid" in repr((await connect(faulty(), url=url)).state.diagnosis)


@pytest.mark.parametrize("transport", ["http", "sse"])
@pytest.mark.parametrize("status", [302, 307])
async def test_a_redirect_to_another_origin_is_not_followed(faulty, connect, transport, status):
    remote, other = faulty(), faulty()
    remote.intercept = refusing(status, None, Location=other.url)
    server = await connect(remote, type=transport, headers={"X-Api-Key": SECRET})
    assert isinstance(server.state, Failed)
    assert not other.seen


@every_kind
async def test_a_redirect_within_the_origin_is_followed(faulty, connect, kind):
    remote = faulty(kind)
    remote.intercept = lambda handler, seen: seen.path == "/mcp" and handler.answer(307, Location="/mcp/")
    assert isinstance((await connect(remote, headers={"X-Api-Key": SECRET})).state, Running)
    assert {seen.headers["X-Api-Key"] for seen in remote.seen} == {SECRET}


@pytest.mark.parametrize("is_named", [True, False])
async def test_an_sse_endpoint_must_be_named_and_on_the_same_origin(faulty, connect, is_named):
    remote, other = faulty("sse"), faulty("sse")
    body = f"event: endpoint\ndata: {other.url}\n\n" if is_named else ": hello\n\n"
    remote.intercept = refusing(200, None, body.encode(), kind="text/event-stream")
    said = repr((await connect(remote, type="sse")).state.diagnosis)
    assert ("another origin" if is_named else "no endpoint") in said
    assert not other.seen


async def test_the_proxy_variables_are_obeyed(faulty, connect, monkeypatch):
    remote, proxy = faulty(), faulty()
    monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/mcp"))
    await (await connect(remote)).stop()
    assert {seen.path for seen in proxy.seen} == {remote.url}
    assert not remote.seen
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    await connect(remote)
    assert remote.sent("initialize")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
async def test_a_certificate_is_trusted_only_by_its_ca_file(faulty, connect, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    remote = faulty(tls=tls)
    assert "certificate" in repr((await connect(remote)).state.diagnosis)
    assert "no PEM certificate" in repr((await connect(remote, caFile=str(key))).state.diagnosis)
    assert not remote.seen
    assert isinstance((await connect(remote, caFile=str(certificate))).state, Running)
