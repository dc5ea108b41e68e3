"""Entries where no server is read are named; ordinary settings are not."""

import json
from pathlib import Path

import pytest

from manager.base.errors import DeckError
from manager.config.catalog import load_catalog
from manager.config.model import Source
from manager.config.pasting import drafts_from
from manager.config.reader import read_text

GOOD = {"good": {"command": "x"}}
ENTRIES = [
    {"command": "node"},
    {"command": "npx", "args": ["-y", "notes"]},
    {"type": "local", "command": ["uvx", "notes"]},
    {"url": "https://notes.example/mcp"},
    {"type": "sse", "url": "https://notes.example/events"},
]


def read(document):
    text = document if isinstance(document, str) else json.dumps(document, indent=1)
    return text, read_text(text, Source("test", "Test", path=Path("config.json")))


def found_in(folder, path, document):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(document if isinstance(document, str) else json.dumps(document))
    return load_catalog(folder)


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize(
    ("place", "why"),
    [
        (lambda lost: {"mcpServers": GOOD, **lost}, 'outside "mcpServers"'),
        (lambda lost: {**lost, "globalShortcut": "", "servers": GOOD}, 'outside "servers"'),
        (lambda lost: {"mcp": {"servers": GOOD, **lost}}, 'outside "servers"'),
        (lambda lost: {"settings": {"mcp": {"servers": GOOD}, **lost}}, 'outside "servers"'),
        (lambda lost: {"projects": {"/p": {"mcpServers": GOOD, **lost}}}, 'outside "mcpServers"'),
        (lambda lost: {"mcpServers": {"good": {"command": "x", **lost}}}, 'inside "good"'),
        (lambda lost: {"good": {"command": "x", **lost}}, 'inside "good"'),
        (lambda lost: {"mcpServers": {**GOOD, "mcpServers": lost}}, 'inside "mcpServers"'),
        (lambda lost: {"mcpServers": {**GOOD, "b": {"command": "x", "env": lost}}}, 'inside "b"'),
    ],
)
def test_a_misplaced_entry_is_named_with_its_line(place, why, entry):
    text, catalog = read(place({"lost": entry}))
    assert [server.name for server in catalog.servers] == ["good"]
    [fault] = [fault for fault in catalog.faults if fault.name == "lost"]
    assert why in fault.cause and "misplaced brace" in fault.cause
    assert fault.line == text[: text.index('"lost"')].count("\n") + 1
    with pytest.raises(DeckError, match=f"config.json:{fault.line}: "):
        catalog.find("lost")


@pytest.mark.parametrize(
    ("key", "right"),
    [
        *(
            (key, "mcpServers")
            for key in ("mcpservers", "MCPServers", "mcpServer", "mcpSevers", "mcpServers ")
        ),
        *((key, "servers") for key in ("Servers", "server")),
        ("context_server", "context_servers"),
        ("mcp.server", "mcp.servers"),
    ],
)
def test_entries_under_a_misspelt_key_are_named(key, right):
    _, catalog = read({"a": 1, key: GOOD})
    [fault] = catalog.faults
    assert (catalog.servers, fault.name, fault.line) == ((), "good", 3)
    assert fault.cause.endswith(f'under "{key}", which is not read; write "{right}"')


@pytest.mark.parametrize(
    ("path", "document", "why"),
    [
        (".codex/config.toml", '[mcpServers.good]\ncommand = "x"', 'write "mcp_servers"'),
        (".codex/config.toml", '[good]\ncommand = "x"', 'outside "mcp_servers"'),
        (".vscode/settings.json", {"mcp": {"mcpServers": GOOD}}, 'write "mcp.servers"'),
        (".zed/settings.json", {"theme": "One", **GOOD}, 'outside "context_servers"'),
        (".claude/settings.json", {"mcpServers": GOOD}, "reads no servers from this file"),
        (".github/agents/a.md", "---\nmcp-servers:\ngood:\n  command: x\n---", 'outside "mcp-servers"'),
    ],
)
def test_entries_where_their_client_does_not_look_are_named(tmp_path, path, document, why):
    [fault] = found_in(tmp_path, path, document).faults
    assert fault.name == "good" and why in fault.cause


SETTINGS = {
    "statusLine": {"type": "command", "command": "line.sh"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]},
    "agent_servers": {"mine": {"command": "agent", "args": ["--acp"]}},
    "lsp": {"go": {"command": ["gopls"]}},
    "lspServers": {"go": {"command": "gopls"}},
    "formatter": {"command": "prettier", "args": ["--write"]},
    "command": {"test": {"template": "Run the tests"}},
    "server": {"port": 4096},
    "enterprise": {"url": "https://code.example"},
    "repository": {"url": "https://git.example/me/mcp"},
    "tasks": {"version": "2.0.0", "command": "make"},
    "postCreateCommand": {"command": "npm install"},
    "env": {"A": "1"},
    "ollama": {"url": "http://localhost:11434"},
    "lint.runner": {"command": "ruff", "args": ["check"]},
    "amp.mcpServers": GOOD,
    "_mcpServers": GOOD,
    "mcpServers_disabled": GOOD,
}


@pytest.mark.parametrize("path", [".mcp.json", ".gemini/settings.json"])
def test_ordinary_settings_raise_no_alarm(tmp_path, path):
    entry = {
        "transport": {"type": "stdio", "command": "x", "env": {"url": "u"}},
        "oauth": {"url": "https://sign-in.example"},
        "_meta": {"registry": {"url": "https://list.example/mcp"}},
        "proxy": {"url": "http://proxy.example"},
    }
    catalog = found_in(tmp_path, path, {"mcpServers": {"good": entry}, **SETTINGS})
    assert catalog.faults == catalog.warnings == ()
    assert catalog.find("good").command == "x"


def test_a_paste_does_not_drop_a_misplaced_entry():
    with pytest.raises(DeckError, match='Line 2: "lost": it stands outside'):
        drafts_from(f'{{"mcpServers": {json.dumps(GOOD)},\n"lost": {{"command": "y"}}}}')


@pytest.mark.parametrize(("key", "right"), [("Command", "command"), ("comand", "command"), ("uri", "url")])
def test_a_misspelt_address_is_pointed_out(key, right):
    [fault] = read({"servers": {"a": {key: "x"}}})[1].faults
    assert fault.cause.endswith(f'rename "{key}" to "{right}"')


@pytest.mark.parametrize(
    ("document", "key"), [({"command": "x", "args": []}, "command"), ({"servers": GOOD, "env": {}}, "env")]
)
def test_a_setting_outside_every_entry_is_named(document, key):
    [fault] = read(document)[1].faults
    assert fault.name == key and "no named entry" in fault.cause


def test_aliases_do_not_multiply_the_search():
    levels = [f"k{n}: &k{n} {{mcp: *k{n - 1}, vscode: *k{n - 1}}}" for n in range(1, 60)]
    lines = [
        "---",
        "k0: &k0 {}",
        *levels,
        "settings: *k59",
        "mcp-servers: {good: {command: x, more: *k59}}",
        "---",
    ]
    _, catalog = read("\n".join(lines))
    assert ([server.name for server in catalog.servers], catalog.faults) == (["good"], ())
