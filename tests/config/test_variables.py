import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.errors import ConfigError
from manager.config.clients import CLIENTS
from manager.config.model import InputDefinition
from manager.config.resolve import Unanswered, resolve
from manager.config.variable_syntax import SYNTAX
from manager.config.variables import references, secret_reference, translate
from tests.config.definitions import asked, launch, server


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("SET", "value")
    monkeypatch.setenv("COPILOT_MCP_SET", "value")
    monkeypatch.setenv("EMPTY", "")
    monkeypatch.delenv("UNSET", raising=False)


def test_every_client_has_a_syntax():
    assert set(SYNTAX) == {"", *CLIENTS}


@pytest.mark.parametrize(
    ("client", "text", "expected"),
    [
        *(
            (client, "${env:SET}", "value")
            for client in ("vscode", "cursor", "windsurf", "cline", "codex", "")
        ),
        *((client, "a${SET}b", "avalueb") for client in ("claude-code", "gemini", "copilot-cli", "deck")),
        *((client, "${secrets.SET}", "value") for client in ("deck", "", "copilot-cloud")),
        ("gemini", "$SET/x", "value/x"),
        ("opencode", "{env:SET}", "value"),
        ("copilot-cloud", "${{ secrets.COPILOT_MCP_SET }}", "value"),
        ("copilot-cloud", "${{vars.COPILOT_MCP_SET}}", "value"),
        ("copilot-cloud", "COPILOT_MCP_SET", "value"),
        ("", "x$COPILOT_MCP_SET", "xvalue"),
        ("claude-code", "${UNSET:-fall back}", "fall back"),
        ("claude-code", "${UNSET:-${SET}}", "value"),
        ("claude-code", "${UNSET:-}", ""),
        ("claude-code", "${EMPTY:-d}", "d"),
        ("copilot-cli", "${EMPTY:-d}", ""),
        ("vscode", "${workspaceFolderBasename}${/}", f"open{os.sep}"),
        ("vscode", "${name}.txt", "${name}.txt"),
        ("claude-code", "pa$SET", "pa$SET"),
        ("deck", "$1 costs $5, 100%25ABC%20", "$1 costs $5, 100%25ABC%20"),
    ],
)
def test_a_clients_own_forms(client, text, expected):
    started = launch(server(client, env={"A": text}))
    assert (started.env["A"], started.notes) == (expected, ())


def test_variables_are_filled_in_every_field(home):
    (home / "value.env").write_text("FROM_FILE=${SET}\nA=file\n")
    x = "${env:SET}"
    local = launch(server(command=x, args=[x], env={"A": x, "B": None}, cwd=x, env_file=f"{x}.env"))
    assert (local.command, local.args, local.cwd) == ("value", ("value",), home / "value")
    assert local.env == {"FROM_FILE": "${SET}", "A": "value", "B": None}
    assert local.origins == {"FROM_FILE": "envFile", "A": "environment"}
    remote = launch(server(url=f"http://127.0.0.1/{x}", headers={"X": f"Bearer {x}"}))
    assert (remote.url, remote.headers) == ("http://127.0.0.1/value", {"X": "Bearer value"})


@given(
    st.lists(st.sampled_from(["${env:SET}", "$SET", "~", "/", "{env:SET}", "\\1", "${", "}"])).map("".join)
)
def test_a_value_is_never_expanded_again(value):
    started = launch(server(args=["${input:x}", "$A"], env={"A": "${input:x}"}), x=value)
    assert (started.args, started.env) == ((value, value), {"A": value})


@pytest.mark.parametrize(
    ("client", "text"), [("vscode", "${env:UNSET}"), ("opencode", "{env:UNSET}"), ("gemini", "$UNSET")]
)
def test_an_unset_variable_that_its_client_empties_is_named(client, text):
    started = launch(server(client, env={"A": text}))
    assert (started.env, started.notes) == ({"A": ""}, (f"{text} is not set, so it is empty.",))


@pytest.mark.parametrize("client", SYNTAX)
@pytest.mark.parametrize("text", ["${UNSET}", "$UNSET", "${env:UNSET}", "{env:UNSET}", "${secrets.UNSET}"])
def test_an_unset_variable_in_a_header_is_named_and_never_sent(client, text):
    definition = server(client, url="http://127.0.0.1", headers={"X": f"Bearer {text}"})
    if questions := asked(definition):
        assert [question.id for question in questions] == ["UNSET"]
    else:
        assert launch(definition).headers == {"X": "Bearer"}
        assert "UNSET" in launch(definition).notes[0]


def test_all_that_is_missing_is_named_at_once():
    pick = InputDefinition("zone", "pickString", "Which zone?", "eu", options=(("EU", "eu"), ("US", "us")))
    definition = server(args=["${input:zone}", "${UNSET}", "${input:zone}", "${config:a.b}"], inputs=(pick,))
    with pytest.raises(Unanswered) as raised:
        launch(definition)
    assert str(raised.value).splitlines()[1:] == [
        "  ${input:zone}: pass --input zone=VALUE (one of: eu, us).",
        "  ${UNSET}: set UNSET in the environment, or pass --input UNSET=VALUE.",
        "  ${config:a.b}: pass --input config:a.b=VALUE.",
    ]
    assert (raised.value.questions[0].prompt, raised.value.questions[0].default) == ("Which zone?", "eu")


def test_a_form_that_the_client_lacks_is_filled_in_with_a_note():
    started = launch(server("claude-desktop", env={"A": "${SET}"}))
    assert started.env == {"A": "value"}
    assert started.notes == ("${SET} was filled in here, but Claude Desktop passes it on as text.",)


@pytest.mark.parametrize("client", SYNTAX)
@pytest.mark.parametrize(
    "words",
    [
        ["/bin/bash", "-lc", 'for F in *; do echo $1 "$F" ${F} ${F%.*} $OWN; done'],
        ["docker", "run", "image", "sh", "-c", "echo ${UNSET}"],
        ["node", "-e", "console.log(`${x}`)"],
    ],
)
def test_a_script_keeps_its_own_variables(client, words):
    assert launch(server(client, command=words[0], args=words[1:], env={"OWN": "1"})).args == tuple(words[1:])


def test_a_flag_of_the_server_is_not_a_script():
    assert asked(server("claude-code", command="python", args=["server.py", "-c", "${UNSET}"]))


def test_an_argument_may_name_the_entrys_own_env():
    entry = {"args": ["--dsn=${SET}"], "env": {"SET": "own"}}
    assert launch(server("copilot-cloud", **entry)).args == ("--dsn=own",)
    assert launch(server("claude-desktop", **entry)).args == ("--dsn=${SET}",)  # as mcp-remote expects


def test_folders(home, tmp_path):
    assert launch(server("vscode", args=["${workspaceFolder}"])).args == (str(home / "open"),)
    assert launch(server("vscode")).cwd == home
    args = ["${workspaceFolder}", "${workspaceFolder:api}", "${userHome}", "~/x"]
    started = launch(server("vscode", project=tmp_path, args=args, workspace_folders={"api": home / "api"}))
    assert started.args == (str(tmp_path), str(home / "api"), str(home), f"{home}/x")
    with pytest.raises(ConfigError, match="does not have"):
        launch(server("vscode", args=args))


def test_vs_code_appends_to_the_path():
    assert launch(server("vscode", env={"PATH": "/x"})).env["PATH"] == f"{os.environ['PATH']}{os.pathsep}/x"
    assert launch(server("cursor", env={"PATH": "/x"})).env["PATH"] == "/x"


def test_a_file_is_read_beside_the_config(home):
    definition = server("opencode", env={"A": "{file:key.txt}"})
    with pytest.raises(ConfigError, match=r"cannot read .*key\.txt"):
        launch(definition)
    (home / "key.txt").write_bytes(b"\xef\xbb\xbffrom-a-file\r\n")
    assert launch(definition).env == {"A": "from-a-file"}


def test_references_say_where_they_are():
    found = references(server(args=["x", "${A:-b}"], env={"K": "${secrets.S}"}))
    assert [(r.kind, r.name, r.field, r.text, r.has_default) for r in found] == [
        ("env", "A", "args[1]", "${A:-b}", True),
        ("secret", "S", "env.K", "${secrets.S}", False),
    ]


@pytest.mark.parametrize(
    ("text", "source", "target", "expected", "losses"),
    [
        ("Bearer ${env:T}", "vscode", "opencode", "Bearer {env:T}", 0),
        ("$T/x", "gemini", "cursor", "${env:T}/x", 0),
        ("${T:-d}", "claude-code", "gemini", "${T:-d}", 0),
        ("${T:-d}", "claude-code", "vscode", "${env:T}", 1),
        ("${input:api-key}", "vscode", "claude-code", "${API_KEY}", 1),
        ("${input:api-key}", "vscode", "deck", "${input:api-key}", 0),
        ("${env:T}", "vscode", "copilot-cloud", "${COPILOT_MCP_T}", 1),
        ("${env:T}", "vscode", "zed", "${env:T}", 1),
        ("${workspaceFolder}", "vscode", "gemini", "${workspaceFolder}", 1),
        ("pa$word", "vscode", "gemini", "pa$word", 1),
    ],
)
def test_translation(text, source, target, expected, losses):
    translated, sentences = translate(text, source, target)
    assert (translated, len(sentences)) == (expected, losses)


@pytest.mark.parametrize("client", SYNTAX)
def test_a_secret_reference_is_one_that_the_client_fills_in(client):
    text = secret_reference(client, "X-Api-Key")
    assert (text is None) == (client in ("claude-desktop", "zed"))
    if text:
        assert [(r.text, r.foreign) for r in references(server(client, env={"A": text}))] == [(text, False)]


@pytest.mark.parametrize(
    ("client", "text"), [("cursor", "${env:PATH}"), ("claude-code", "${PATH}"), ("vscode", None)]
)
def test_a_path_builds_on_the_one_that_the_server_would_inherit(tmp_path, client, text):
    definition = server(client, env={"PATH": f"{text}{os.pathsep}/x" if text else "/x"})
    assert resolve(definition, tmp_path, {}, lambda: "/login").env["PATH"] == f"/login{os.pathsep}/x"
