import base64
import json
import shlex
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.config.pasting import drafts_from

ENTRY = {"command": "npx", "args": ["-y", "@acme/tide-mcp"], "env": {"A": "1"}}
JSON = json.dumps(ENTRY)
NAMED = json.dumps({"name": "tide", **ENTRY})
BASE64 = base64.b64encode(JSON.encode()).decode()


@pytest.mark.parametrize(
    "text",
    [
        f'{{"mcpServers": {{"tide": {JSON}}}}}',
        f'"mcp": {{"servers": {{"tide": {JSON}}}}},',
        f'"tide": {JSON},',
        f"{JSON},",
        f"// the entry\n{JSON} // ends here",
        JSON[1:-1],
        NAMED,
        f"Add this:\r\n\r\n```json\r\n{JSON}\r\n```\r\nThen restart.",
        '[mcp_servers.tide]\ncommand = "npx"\nargs = ["-y", "@acme/tide-mcp"]\nenv = {A = "1"}',
        "mcp-servers:\n  tide:\n    command: npx\n    args: [-y, '@acme/tide-mcp']\n    env: {A: 1}",
        "$ A=1 npx -y @acme/tide-mcp",
        "`env A=1 npx -y @acme/tide-mcp`",
        "```sh\n# start it\nexport A=1\nnpx -y \\\n  @acme/tide-mcp  # that is all\n```",
        'PS C:\\> $env:A="1"; npx -y `\n @acme/tide-mcp',
        "claude mcp add tide -s user -e A=1 -- npx -y @acme/tide-mcp",
        "claude mcp add --transport stdio --env A=1 tide npx -y @acme/tide-mcp",
        f"npm i -g @acme/tide-mcp\nclaude mcp add-json tide '{JSON}' --scope user",
        "codex mcp add tide --env A=1 -- npx -y @acme/tide-mcp",
        "gemini mcp add tide npx -e A=1 -- -y @acme/tide-mcp",
        f"code --add-mcp '{NAMED}'",
        f"code --add-mcp {json.dumps(NAMED)}",
        f"vscode:mcp/install?{quote(NAMED)}",
        f"[![Install](https://example.com/b.svg)](https://vscode.dev/redirect/mcp/install?name=tide&config={quote(JSON)})",
        f"cursor://anysphere.cursor-deeplink/mcp/install?name=tide&config={BASE64}",
        f"https://cursor.com/en/install-mcp?name=tide&config={quote(BASE64)}",
    ],
)
def test_every_shape_gives_the_same_server(text):
    [draft] = drafts_from(text)
    assert (draft.name, draft.command, draft.args) == ("tide", "npx", ("-y", "@acme/tide-mcp"))
    assert (draft.env, draft.extra) == ({"A": "1"}, {})


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        (
            r'"C:\Program Files\tide.exe" "D:\my data\" \\nas\x',
            "tide",
            [r"C:\Program Files\tide.exe", "D:\\my data\\", r"\\nas\x"],
        ),
        (r"python C:\tide\server.py .\new", "tide", ["python", r"C:\tide\server.py", r".\new"]),
        (r"node /my\ tide/dist/index.js", "my-tide", ["node", "/my tide/dist/index.js"]),
        (
            "docker run -i -e K=$K ghcr.io/a/tide:1",
            "tide",
            ["docker", "run", "-i", "-e", "K=${env:K}", "ghcr.io/a/tide:1"],
        ),
        (
            "uvx mcp-server-tide --key <your key> '$1'",
            "tide",
            ["uvx", "mcp-server-tide", "--key", "<your key>", "$1"],
        ),
        (
            "uv --directory /x/tide run server.py",
            "tide",
            ["uv", "--directory", "/x/tide", "run", "server.py"],
        ),
        ("claude mcp add t -- run -e X=1 -- y", "t", ["run", "-e", "X=1", "--", "y"]),
        ("claude mcp add t docker run --env X=1 y", "t", ["docker", "run", "--env", "X=1", "y"]),
    ],
)
def test_words_and_names(text, name, words):
    [draft] = drafts_from(text)
    assert (draft.name, [draft.command, *draft.args]) == (name, words)


def test_remote_servers():
    [plain] = drafts_from(" https://mcp.tide.example/mcp?a=1&b=2\n")
    assert (plain.name, plain.transport, plain.url) == (
        "tide",
        "http",
        "https://mcp.tide.example/mcp?a=1&b=2",
    )
    [sse] = drafts_from(
        'claude mcp add -t sse t https://x.example/sse -H "Authorization: Bearer $T" "X-A: b"'
    )
    assert (sse.transport, sse.headers) == ("sse", {"Authorization": "Bearer ${env:T}", "X-A": "b"})
    [codex] = drafts_from("codex mcp add t --url https://x.example --bearer-token-env-var T")
    assert (codex.url, codex.headers) == ("https://x.example", {"Authorization": "Bearer ${env:T}"})


def test_a_link_brings_its_inputs():
    entry = quote(json.dumps({"command": "x", "env": {"K": "${input:k}"}}))
    inputs = quote(json.dumps([{"id": "k", "type": "promptString", "password": True}]))
    [draft] = drafts_from(f"https://vscode.dev/redirect/mcp/install?name=t&inputs={inputs}&config={entry}")
    assert [(each.id, each.password) for each in draft.inputs] == [("k", True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Line 1: no server found"),
        ('{"theme": "dark"}', "Line 1: no server found"),
        ('Use:\n```json\n{"command": "x"\n "args": []}\n```', "Line 4: missing comma"),
        ('{"mcpServers": {\n"a": {"command": "x"},\n"b": {}}}', 'Line 3: "b": it has neither'),
        ("\nnpx 'a", "Line 2: unclosed quote"),
        ("npm install\nnode x.js", "Line 2: a second command"),
        ("npx x\n  --port 1", "Line 2: this does not start with a program"),
        ("node x.js | tee log", "needs a shell"),
        ('docker run -v "$(pwd)":/x y', "only a shell"),
        ("claude mcp add only-a-name", "needs a name"),
        ("claude mcp add --frob x y", "--frob is not understood"),
        ("To install the server, run the following command.", "no server found"),
        ("vscode:mcp/install?%7B", "damaged"),
        pytest.param("x" * 1_000_001, "limit", id="long"),
    ],
)
def test_what_cannot_be_read_says_where_and_why(text, message):
    with pytest.raises(DeckError, match=message):
        drafts_from(text)


WORDS = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n")), max_size=5)


@given(WORDS)
def test_quoted_arguments_come_back_unchanged(args):
    entry = json.dumps({"command": "node", "args": args})
    line = shlex.join(["node", *args])
    for text in (line, f"claude mcp add a -- {line}", entry, f"claude mcp add-json a {shlex.quote(entry)}"):
        assert drafts_from(text)[0].args == tuple(args)


PIECES = [
    "claude mcp add ",
    "code --add-mcp ",
    "-e ",
    "-- ",
    "A=",
    "env ",
    "cd ",
    '"command"',
    '"url"',
    "```\n",
]


@given(st.lists(st.sampled_from([*PIECES, *"{}[]:,'\"\\\n $#;&<>`x", "http://", "vscode:mcp/install?"])))
def test_any_text_gives_named_drafts_or_a_clear_error(pieces):
    with suppress(DeckError):
        drafts = drafts_from("".join(pieces))
        assert drafts
        assert all(draft.command or draft.url for draft in drafts)
