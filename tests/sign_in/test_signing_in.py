import asyncio
import socket
from urllib.parse import parse_qsl, urlsplit

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from manager.base import keychain
from manager.base.errors import DeckError
from manager.client.remote.sign_in import vault
from manager.client.remote.sign_in.errors import SignInFailed
from manager.client.remote.sign_in.preset import Preset
from manager.config import trust
from manager.workspace import presets
from manager.workspace.call import Answered, Lost
from manager.workspace.states import Failed, NeedsSignIn, Running, SigningIn, Stopped
from tests.conftest import Trusting
from tests.servers.guarded import Guarded
from tests.sign_in.browser import visit
from tests.support import files_holding, recorded, until, write_config


class Browsing(Trusting):
    def __init__(self):
        self.pages, self.asked = [], []
        self.agrees = self.visits = True

    async def opens(self, url):
        self.pages.append(url)
        if self.visits:
            await asyncio.to_thread(visit, url)

    async def grants(self, definition, scopes):
        self.asked.append(scopes)
        return self.agrees


@pytest.fixture
def person():
    return Browsing()


@pytest.fixture
def open_server(open_workspace, guarded, person):
    async def open_with(**entry):
        workspace = await open_workspace(remote={"type": "http", "url": guarded.url, **entry})
        workspace.context.person = person
        return workspace.find("remote")

    return open_with


@pytest.fixture
async def signed_in(open_server):
    server = await open_server()
    await server.sign_in()
    assert isinstance(server.state, Running)
    return server


async def call(server, tool):
    made = server.call_tool(tool, {})
    return await until(lambda: made.outcome)


async def test_a_401_opens_no_browser_until_the_person_signs_in(open_server, guarded, person):
    server = await open_server()
    await server.start()
    assert server.state == NeedsSignIn("The server answered 401 Unauthorized.")
    assert not (server.active or person.pages or guarded.clients)
    await server.sign_in()
    assert isinstance(server.state, Running)
    assert [(asked["scope"], asked["resource"]) for asked in guarded.authorizations] == [
        ("read", guarded.url)
    ]
    await server.restart()
    assert isinstance(await call(server, "read"), Answered)
    assert len(person.pages) == 1


async def test_each_step_is_recorded_and_no_secret_reaches_a_file(signed_in, guarded, home):
    guarded.access.clear()
    await call(signed_in, "read")
    await signed_in.restart()
    await call(signed_in, "read")  # the server echoes a token that this run found in the keychain
    assert await signed_in.sign_out() == "Signed out. The tokens are forgotten, and revoked."
    assert not guarded.refresh
    await asyncio.to_thread(signed_in.context.traffic.close)
    names = [record["method"] or "" for record in await asyncio.to_thread(recorded)]
    assert [name.removeprefix("sign-in: ") for name in names if name.startswith("sign-in")] == [
        *("challenge", "resource metadata", "server metadata", "registration"),
        *("authorization", "redirect", "token", "needed", "refresh", "revocation"),
    ]
    assert files_holding(home, "done with")
    assert [secret for secret in guarded.secrets if files_holding(home, secret)] == []


async def test_a_token_that_expires_between_calls_is_refreshed_and_the_call_runs_once(signed_in, guarded):
    guarded.access.clear()
    assert isinstance(await call(signed_in, "read"), Answered)
    assert (guarded.grants, guarded.calls) == (["authorization_code", "refresh_token"], ["read"])


async def test_a_refused_refresh_asks_for_a_sign_in(signed_in, guarded, person):
    guarded.access.clear()
    guarded.refresh.clear()
    assert isinstance(await call(signed_in, "read"), Lost)
    await until(lambda: isinstance(signed_in.state, NeedsSignIn), 10)
    assert "invalid_grant" in signed_in.state.reason
    assert (len(person.pages), guarded.calls) == (1, [])
    await signed_in.sign_in()
    assert isinstance(await call(signed_in, "read"), Answered)


async def test_after_signing_out_it_needs_a_sign_in(signed_in):
    await signed_in.sign_out()
    assert await signed_in.sign_out() == "There was no sign-in to forget."
    await signed_in.start()
    assert isinstance(signed_in.state, NeedsSignIn)


async def test_more_scopes_are_asked_for_and_a_no_fails_only_that_call(signed_in, guarded, person):
    person.agrees = False
    assert "not granted: write" in (await call(signed_in, "write")).reason
    assert isinstance(await call(signed_in, "read"), Answered)
    signed_in.context.traffic.flush()
    assert recorded("--filter", "method:tools/call is:pending") == []
    person.agrees = True
    assert isinstance(await call(signed_in, "write"), Answered)
    assert [asked["scope"] for asked in guarded.authorizations] == ["read", "read write"]


async def test_a_scope_that_is_never_granted_is_asked_for_once(signed_in, guarded, person):
    guarded.withheld = {"write"}
    for _ in range(3):
        assert "at scopes" in (await call(signed_in, "write")).reason
    assert person.asked == [("write",)]


async def test_cancel_closes_the_redirect_port(open_server, person):
    server, person.visits = await open_server(), False
    signing = asyncio.ensure_future(server.sign_in())
    await until(lambda: person.pages)
    assert isinstance(server.state, SigningIn)
    redirect = urlsplit(dict(parse_qsl(urlsplit(person.pages[0]).query))["redirect_uri"])
    assert redirect.hostname == "127.0.0.1"
    await server.stop()
    await signing
    assert isinstance(server.state, Stopped)
    socket.create_server(("127.0.0.1", redirect.port)).close()


@pytest.mark.parametrize(
    ("part", "change", "told"),
    [
        ("resource", {"resource": "http://127.0.0.1/other"}, "resource metadata: Its `resource`"),
        ("metadata", {"issuer": "http://127.0.0.1/other"}, "server metadata: .*different issuer"),
        ("metadata", {"code_challenge_methods_supported": ["plain"]}, "server metadata: .*S256"),
        ("metadata", {"authorization_endpoint": "file:///nothing"}, "server metadata: Expected an http"),
        ("metadata", {"registration_endpoint": None}, "registration: .*--client-id"),
    ],
)
async def test_a_failure_names_the_step(open_server, guarded, person, part, change, told):
    getattr(guarded, part).update(change)
    server = await open_server()
    with pytest.raises(SignInFailed, match=f"failed at {told}"):
        await server.sign_in()
    assert not (server.active or person.pages)


async def test_a_denial_and_a_wrong_secret_are_told_apart(open_server, guarded):
    server = await open_server(oauth={"clientId": "deck", "clientSecret": "not-the-secret"})
    with pytest.raises(SignInFailed, match=r"at token: .*invalid_client.*Who are you"):
        await server.sign_in()
    guarded.denies = True
    with pytest.raises(SignInFailed, match="at authorization: Access was denied"):
        await server.sign_in()


@pytest.mark.parametrize("entry", [{"headers": {"authorization": "Bearer stale-token"}}, {"oauth": False}])
async def test_an_entry_with_no_use_for_oauth_gets_the_plain_401(open_server, entry):
    server = await open_server(**entry)
    await server.start()
    assert isinstance(server.state, Failed)
    assert "401" in str(server.state.diagnosis)
    with pytest.raises(DeckError, match="has no sign-in"):
        await server.sign_in()


@pytest.mark.parametrize(
    "entry",
    [
        {"oauth": {"clientId": "deck", "clientSecret": "${env:GIVEN}", "scopes": ["read", "write"]}},
        {"auth": {"CLIENT_ID": "deck", "CLIENT_SECRET": "${env:GIVEN}", "scopes": "read write"}},
    ],
)
async def test_an_entry_may_name_its_client(open_server, guarded, monkeypatch, entry):
    monkeypatch.setenv("GIVEN", guarded.clients.setdefault("deck", guarded.new_secret()))
    server = await open_server(**entry)
    await server.sign_in()
    await server.restart()
    guarded.access.clear()
    assert isinstance(await call(server, "write"), Answered)
    assert list(guarded.clients) == ["deck"]


async def test_a_project_shows_the_variables_that_its_sign_in_reads(open_workspace, guarded, tmp_path):
    entry = {"type": "http", "url": guarded.url, "oauth": {"clientId": "a", "clientSecret": "${env:GIVEN}"}}
    write_config(tmp_path / ".vscode" / "mcp.json", theirs=entry)
    workspace, reviews = await open_workspace(), []
    await workspace.open_folder(tmp_path)

    async def refuse(definition):
        reviews.extend(trust.review(definition))

    workspace.context.person.trusts = refuse
    await workspace.find("theirs").sign_in()
    assert ("Variable", "GIVEN, from your environment") in reviews
    assert not guarded.grants


async def test_a_client_secret_does_not_follow_the_server_to_another_issuer(open_server, guarded):
    guarded.clients["deck"] = "the-real-secret"
    server = await open_server(oauth={"clientId": "deck", "clientSecret": "the-real-secret"})
    await server.sign_in()
    other = Guarded()
    guarded.resource["authorization_servers"] = [other.origin]
    try:
        with pytest.raises(SignInFailed, match="no longer lists"):
            await server.sign_in()
    finally:
        other.close()
    assert not (other.authorizations or other.grants)


async def test_a_metadata_document_is_the_client_id(open_server, guarded):
    document = "https://deck.invalid/client.json"  # only named: nothing here fetches it
    guarded.metadata |= {"client_id_metadata_document_supported": True}
    guarded.metadata["token_endpoint_auth_methods_supported"] = ["none"]
    guarded.clients[document] = None
    server = await open_server()
    server.preset = Preset(metadata_url=document)
    await server.sign_in()
    assert isinstance(server.state, Running)
    assert guarded.authorizations[0]["client_id"] == document


@pytest.mark.parametrize("with_key", [False, True])
async def test_client_credentials_need_no_person(open_server, guarded, person, with_key):
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    guarded.clients["robot"] = key.public_key() if with_key else "robot-secret"
    proof = {"privateKey": pem.decode()} if with_key else {"clientSecret": "robot-secret"}
    server = await open_server(oauth={"clientId": "robot", "grantType": "client_credentials", **proof})
    await server.start()
    guarded.access.clear()
    assert isinstance(await call(server, "read"), Answered)
    assert (guarded.grants, person.pages) == (["client_credentials"] * 2, [])


async def test_a_scope_that_client_credentials_lack_is_named(open_server, guarded):
    guarded.clients["robot"] = "robot-secret"
    oauth = {"clientId": "robot", "clientSecret": "robot-secret", "grantType": "client_credentials"}
    server = await open_server(oauth=oauth)
    await server.start()
    reason = (await call(server, "write")).reason
    assert "write" in reason and "--scope" in reason


@pytest.mark.parametrize("is_known", [True, False])
async def test_an_assertion_is_traded_for_a_token_and_kept_off_record(open_server, guarded, person, is_known):
    assertion = guarded.new_secret() if is_known else "an-expired-assertion"
    guarded.clients["robot"] = "robot-secret"
    server = await open_server(
        oauth={"clientId": "robot", "clientSecret": "robot-secret", "assertion": f"{assertion}\n"}
    )
    await server.start()
    assert isinstance(server.state, Running if is_known else Failed)
    assert (guarded.grants, person.pages) == (["urn:ietf:params:oauth:grant-type:jwt-bearer"], [])
    await asyncio.to_thread(server.context.traffic.flush)
    assert assertion not in str(recorded())


async def test_saved_settings_stay_with_their_url(open_server, guarded):
    server, preset = await open_server(), Preset(client_id="deck", client_secret="the-real-secret")
    presets.save(server.definition, server.context.settings, preset)
    assert presets.saved(server.definition, server.context.settings) == preset
    moved = await open_server(url=f"{guarded.url}/moved")
    assert presets.saved(moved.definition, moved.context.settings) == Preset()


def test_the_vault_splits_long_values_and_sees_another_writer(monkeypatch):
    monkeypatch.setattr(vault, "PIECE", 4)
    ours, theirs = vault.Vault(), vault.Vault()
    assert ours.replace("name", None, "a long value")
    assert theirs.get("name") == "a long value"
    assert ours.replace("name", "a long value", "short")
    assert not theirs.replace("name", "a long value", "late")
    assert theirs.get("name") == "short"
    assert keychain.get("sign-in name 2") is None
