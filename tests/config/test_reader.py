import base64
import json
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.limits import MAX_CONFIG_BYTES
from manager.config.model import InputDefinition, Source
from manager.config.reader import read_file, read_text

SOURCE = Source("test", "Test", path=Path("config.json"))
ENTRY = '{"command": "run", "args": ["é>>>", 1.10, true]}'
MAP = f'{{"one": {ENTRY}}}'
NAMED = quote('{"name": "one",' + ENTRY[1:])


def read(text):
    return read_text(text, SOURCE)


def read_one(entry):
    return read(json.dumps({"servers": {"one": entry, "good": {"command": "x"}}}))


def cursor_link(payload):
    config = base64.b64encode(payload.encode()).decode()
    return f"cursor://anysphere.cursor-deeplink/mcp/install?name=one&config={config}"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f'{{"servers":\n{MAP}}}', 2),
        (f'{{"settings": {{"mcp": {{"servers": {MAP}}}}}}}', 1),
        (f'{{"settings": {{"mcp.servers": {MAP}}}}}', 1),
        (f'{{"customizations": {{"vscode": {{"mcp": {{"servers": {MAP}}}}}}}}}', 1),
        (f'{{"mcp": {MAP}}}', 1),
        (MAP, 1),
        (f'// note\n"mcpServers": {MAP},', 2),
        (f'"one": {ENTRY}', 1),
        (f"Use ```this```:\n\n  ~~~json\n  {MAP}\n  ~~~\n```\nnot this\n```", 4),
        ('Add:\n```toml\n# x\n[mcp_servers.one]\ncommand = "run"\nargs = ["é>>>", 1.10, true]\n```', 4),
        ('a = 1\n[mcp_servers]\n"one" = { command = "run", args = ["é>>>", 1.10, true] }', 3),
        ("---\nmcp-servers:\n  one:\n    command: run\n    args: [é>>>, 1.10, true]\n---\n```\n{\n```", 3),
        ("---\nx: &x {command: run}\nmcp-servers:\n  one: {<<: *x, args: [é>>>, 1.10, true]}\n---", 4),
        (f"\nvscode-insiders:mcp/install?{NAMED}\n", 2),
        (f"https://vscode.dev/redirect/mcp/install?name=one&config={quote(ENTRY)}", 1),
        (f"https://vscode.dev/redirect?url={quote(f'vscode:mcp/install?{NAMED}')}", 1),
        (cursor_link(ENTRY), 1),
        (cursor_link(MAP).rstrip("="), 1),
    ],
)
def test_every_form_gives_the_same_server(text, line, newline):
    catalog = read(text.replace("\n", newline))
    assert catalog.faults == catalog.warnings == ()
    [server] = catalog.servers
    assert (server.name, server.command, server.args) == ("one", "run", ("é>>>", "1.10", "true"))
    assert server.line == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "a").write_text(MAP, encoding)
    assert read_file(Source("a", "a", path=tmp_path / "a")).servers[0].args[0] == "é>>>"


def test_other_encodings_and_huge_files_are_refused(tmp_path):
    source = Source("a", "a", path=tmp_path / "a")
    source.path.write_text("\n" + MAP, "cp1252")
    assert str(read_file(source).faults[0]).startswith(f"{source.path}:2: the text is not valid UTF-8")
    with source.path.open("wb") as file:
        file.truncate(MAX_CONFIG_BYTES + 1)
    assert "64 MB" in read_file(source).faults[0].cause


@pytest.mark.parametrize(
    "text", ["", "// x", "# x\n", "{}", "[1, 2]", '{"mcp": {"excluded": []}}', "---\n---"]
)
def test_no_servers_is_no_error(text):
    catalog = read(text)
    assert catalog.servers == catalog.faults == ()


@pytest.mark.parametrize(
    ("entry", "fields"),
    [
        ({"command": "a b"}, {"command": "a b", "args": ()}),
        ({"command": ["a", "b"], "environment": {"A": 1}}, {"args": ("b",), "env": {"A": "1"}}),
        ({"command": {"path": "a", "args": ["b"], "env": None}}, {"command": "a", "args": ("b",)}),
        ({"command": "a", "env": {"A": None}, "enabled": False}, {"env": {"A": None}, "disabled": True}),
        ({"command": "a", "env_vars": ["A", {"name": "B"}]}, {"env": {"A": "${env:A}", "B": "${env:B}"}}),
        ({"command": "a", "url": "u"}, {"transport": "stdio", "url": ""}),
        ({"serverUrl": "u/sse"}, {"transport": "http", "url": "u/sse"}),
        ({"httpUrl": "h", "url": "u", "type": "Streamable_HTTP"}, {"transport": "http", "url": "h"}),
        (
            {"transport": {"type": "sse", "url": "u"}, "disabled": True},
            {"transport": "sse", "disabled": True},
        ),
        ({"url": "u", "bearer_token_env_var": "T"}, {"headers": {"Authorization": "Bearer ${env:T}"}}),
    ],
)
def test_dialects(entry, fields):
    server = read_one(entry).servers[0]
    assert {name: getattr(server, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("npx", "not an object"),
        ({}, "neither"),
        ({"command": []}, "neither"),
        ({"command": 5}, '"command" is not a string'),
        ({"type": "sse", "command": "a"}, 'no "url"'),
        ({"type": "ws", "url": "u"}, '"ws" is unknown'),
        ({"command": "a", "args": "-y b"}, '"args" is not a list'),
        ({"command": "a", "args": [["b"]]}, '"args" holds'),
        ({"command": "a", "env": ["A=1"]}, '"env" is not a map'),
        ({"url": "u", "headers": "A: 1"}, '"headers" is not a map'),
    ],
)
def test_a_bad_entry_is_skipped_by_name(entry, cause):
    catalog = read_one(entry)
    assert [server.name for server in catalog.servers] == ["good"]
    [fault] = catalog.faults
    assert fault.name == "one"
    assert cause in fault.cause


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('Intro\n\n```json\n{"a": 1\n\n```\nmore', 4, "unclosed brace"),
        ("---\na:\n\tb: 1\n---", 3, "tab"),
        ('---\na: "x\nb: 1\n---', 2, "unclosed string"),
        ('---\n\na: "C:\\Users"\n---', 3, "unescaped backslash"),
        ("---\na: &a [*a]\n---", 2, "200 levels"),
        ('[a]\r\nb = "C:\\Users"\r\nc = 1', 2, "unescaped backslash"),
        ('[a]\nb = "x\nc = 1', 2, "unclosed string"),
        ("[a]\nb =\xa01", 2, "no-break space"),
        ("---\na: 1\nb:\xa02\nc: 3\n---", 3, "no-break space"),
        ("[a]\nb = “x”", 2, "curly quotes"),
        ('[a]\nb = ["x"\n"y"]', 3, "missing comma"),
        pytest.param("a = " + "[" * 5000, 1, "200 levels", id="deep TOML"),
        ("vscode:mcp/install?%7B%22name", 1, "link is damaged"),
        (cursor_link(ENTRY)[:-9], 1, "link is damaged"),
    ],
)
def test_a_syntax_error_refuses_the_file(text, line, cause):
    [fault] = read(text).faults
    assert (fault.name, fault.line) == (None, line)
    assert cause in fault.cause


@pytest.mark.parametrize(
    ("text", "servers", "warning"),
    [
        (r'"a": {"command": "x", "args": ["C:\tools\new"]}', 1, "unescaped backslash"),
        ('"a": {"command": "x"}, "a": {"command": "y"}', 1, "twice"),
        (f'"servers": {MAP}, "servers": {MAP}', 1, "twice"),
        (f'"mcpServers": [{ENTRY}]', 0, "not a map"),
    ],
)
def test_what_was_probably_not_meant_loads_with_a_warning(text, servers, warning):
    catalog = read(text)
    assert (len(catalog.servers), catalog.faults) == (servers, ())
    assert warning in catalog.warnings[0].cause


KEYS = "servers mcp projects command args env env_vars url type transport path excluded headers a"
keys = st.sampled_from(KEYS.split())
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | keys,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=4),
)


@given(junk)
def test_any_entry_becomes_a_server_or_a_fault(entry):
    catalog = read_one(entry)
    assert sorted(item.name for item in (*catalog.servers, *catalog.faults)) == ["good", "one"]


@given(st.sampled_from(["", "---\n", "a = ", "```\n", '{"a":']), st.text("{}[]\"'\\:,=#-*&<`\n\t a1"))
def test_any_text_is_read_or_refused_at_one_of_its_lines(opening, rest):
    text = opening + rest
    assert all(1 <= fault.line <= text.count("\n") + 1 for fault in read(text).faults)


INPUTS = [
    {"id": "key", "type": "promptString", "description": "Key", "password": True},
    {"id": "size", "type": "pickString", "default": 1, "options": [1, {"label": "Two", "value": "2"}]},
    {"id": "key"},
    "junk",
]
BLOCK = {"inputs": INPUTS, "servers": {"one": {"command": "x"}}}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(BLOCK),
        json.dumps({"mcp": BLOCK}),
        json.dumps({"settings": {"mcp": BLOCK}}),
        json.dumps({"settings": {f"mcp.{key}": value for key, value in BLOCK.items()}}),
        json.dumps({"customizations": {"vscode": {"mcp": BLOCK}}}),
        "vscode:mcp/install?" + quote(json.dumps({"name": "one", "command": "x", "inputs": INPUTS})),
    ],
)
def test_inputs_come_from_beside_the_servers(text):
    [server] = read(text).servers
    assert server.inputs == (
        InputDefinition("key", "promptString", "Key", password=True),
        InputDefinition("size", "pickString", default="1", options=(("1", "1"), ("Two", "2"))),
    )
    assert server.in_container == ("customizations" in text)


@pytest.mark.parametrize(("watch", "globs"), [("*.py", ("*.py",)), (["a", "b"], ("a", "b")), (None, ())])
def test_watched_files_and_unknown_keys_are_kept(watch, globs):
    entry = {"command": "x", "dev": {"watch": watch}, "other": "hidden"}
    server = read_one(entry).servers[0]
    assert (server.watch, server.entry) == (globs, entry)
    assert "hidden" not in repr(server)
    assert server in {server}


def test_only_what_decides_a_start_makes_another_launch():
    def server(blank_lines=0, used="a", unused="a", **entry):
        inputs = [{"id": "used", "default": used}, {"id": "unused", "default": unused}]
        servers = {"one": {"command": "${input:used}", **entry}}
        return read("\n" * blank_lines + json.dumps({"inputs": inputs, "servers": servers})).servers[0]

    assert server().same_launch(server(3, unused="b", note="x", dev={"watch": "*"}))
    for change in ({"used": "b"}, {"args": ["b"]}, {"env": {"A": None}}, {"cwd": "b"}, {"envFile": "b"}):
        assert not server().same_launch(server(**change))
