import json
import sys

import pytest

from manager.base.errors import ConfigError, DeckError
from manager.config.catalog import load_catalog
from manager.config.cloud import agents
from manager.workspace.cloud import survey
from tests.support import SERVERS, run_deck, write_config

SECRET = "canary-0123456789"
LOCAL = {"type": "local", "command": "npx", "args": ["-y", "pkg"], "tools": ["get"]}
REMOTE = {"type": "http", "url": "https://example.com/mcp", "tools": ["*"]}


def repository(**servers):
    return json.dumps({"mcpServers": servers}, indent=1)


def write_agent(folder, front, name="a.agent.md"):
    (folder / ".github/agents").mkdir(parents=True, exist_ok=True)
    (folder / ".github/agents" / name).write_text(f"---\ndescription: d\n{front}\n---\nGo.\n")


def without(entry, key):
    return {name: value for name, value in entry.items() if name != key}


@pytest.mark.parametrize(
    "entry",
    [
        LOCAL,
        REMOTE,
        {**LOCAL, "args": ["--host=$H"], "env": {"H": "https://a.example.com", "KEY": "$COPILOT_MCP_KEY"}},
        {
            **LOCAL,
            "args": ["--header", "Authorization: Basic $API_KEY"],
            "env": {"API_KEY": "${COPILOT_MCP_K}"},
        },
        {**LOCAL, "args": ["--allowed-origins", "http://localhost:3000", "/tmp", "./a.js", "/api/v1"]},
        {**LOCAL, "command": "docker", "args": ["run", "-i", "-e", "API_KEY", "image", "/home/app/a.py"]},
        {**LOCAL, "command": "sh", "args": ["-c", "exec node $PWD/a.js"]},
        {**LOCAL, "env": {"DB": "postgres://u:${COPILOT_MCP_P}@${COPILOT_MCP_H}/a", "F": "sqlite:///a.db"}},
        {**REMOTE, "url": "https://${COPILOT_MCP_HOST:-example.com}/mcp"},
        {**REMOTE, "url": "https://mcp-${COPILOT_MCP_STAGE}.example.com/mcp"},
        {
            **REMOTE,
            "url": "https://mcp.linear.app/mcp",
            "headers": {"Authorization": "Bearer $COPILOT_MCP_T"},
        },
    ],
)
def test_a_clean_entry_has_no_problem(tmp_path, entry):
    found = survey(tmp_path, None, repository(s=entry))
    assert found.problems == []
    assert [each.server for each in found.not_checked] == ["s"]


@pytest.mark.parametrize(
    ("entry", "on_line", "message", "fix"),
    [
        (without(REMOTE, "type"), '"s"', 'no "type"', '"type": "http"'),
        (without(LOCAL, "tools"), '"s"', 'no "tools"', '["*"]'),
        (without(LOCAL, "args"), '"s"', 'no "args"', '"args": []'),
        (without(LOCAL, "command"), '"s"', 'no "command"', '"command"'),
        ("text", '"s"', "not an object", '"command"'),
        ({**REMOTE, "type": "streamable-http"}, "streamable", "is not local", '"http"'),
        ({**LOCAL, "tools": "*"}, "tools", "not a list", '["*"]'),
        ({**LOCAL, "env": {"PORT": 80}}, "env", "not a string", "quotes"),
        ({**LOCAL, "envFile": ".env"}, "envFile", "documents no", '"env"'),
        ({**LOCAL, "env": {"API_KEY": SECRET}}, "API_KEY", "hard-coded", "${COPILOT_MCP_S_API_KEY}"),
        ({**LOCAL, "env": {"PASSWORD": "p@$CANARY1"}}, "PASSWORD", "hard-coded", "COPILOT_MCP_S_PASSWORD"),
        ({**LOCAL, "env": {"API_KEY": f"${{COPILOT_MCP_K:-{SECRET}}}"}}, "API_KEY", "hard-coded", "MCP_K}"),
        ({**LOCAL, "args": ["ghp_canary" + "a1" * 15]}, "ghp_", "hard-coded", "COPILOT_MCP_S_TOKEN"),
        ({**REMOTE, "url": f"https://example.com/?key={SECRET}"}, "url", "hard-coded", "COPILOT_MCP_"),
        ({**REMOTE, "oauth": {"clientId": "a"}}, "url", "OAuth", "Bearer"),
        ({**REMOTE, "url": "https://mcp.notion.com/mcp"}, "url", "OAuth", "Bearer"),
        *(
            ({**REMOTE, "url": f"http://{host}/mcp"}, "url", "private address", "public")
            for host in ("localhost:3000", "127.0.0.1", "[::1]:8", "10.1.2.3", "wiki", "a.corp.example.com")
        ),
        ({**LOCAL, "env": {"DB": "postgres://db.internal/a"}}, "DB", "db.internal", "public"),
        ({**LOCAL, "env": {"PGHOST": "192.168.1.4"}}, "PGHOST", "192.168.1.4", "public"),
        *(
            ({**LOCAL, "args": ["-y", path]}, "data", "only on this machine", "root")
            for path in ("/Users/me/data", "C:\\data", "~/data", "--in=/home/me/data", "../data")
        ),
        ({**LOCAL, "args": ["${workspaceFolder}/a"]}, "workspace", "this machine", "root"),
        ({**LOCAL, "env": {"A": "${input:api-key}"}}, "input", "an input", "${COPILOT_MCP_API_KEY}"),
        ({**LOCAL, "env": {"A": "$TOKEN"}}, "TOKEN", "COPILOT_MCP_", "${COPILOT_MCP_TOKEN}"),
        (
            {**LOCAL, "env": {"A": "${{ secrets.COPILOT_MCP_A }}"}},
            "secrets",
            "not a form",
            "${COPILOT_MCP_A}",
        ),
        ({**LOCAL, "command": "uvx"}, "uvx", "does not have uvx", "copilot-setup-steps.yml"),
    ],
)
def test_a_fault_is_named_with_its_line_and_fix(tmp_path, entry, on_line, message, fix):
    text = repository(s=entry)
    found = survey(tmp_path, None, text)
    [problem] = found.problems
    assert (problem.server, found.servers[-1].name) == ("s", "s")
    assert on_line in text.splitlines()[problem.line - 1]
    assert message in problem.message
    assert fix in problem.fix
    assert "canary" not in repr(found).lower()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// note\n" + repository(s=LOCAL), "comment"),
        (repository(s=LOCAL)[:-1] + ",}", "trailing comma"),
        (json.dumps({"servers": {"s": LOCAL}}), "mcpServers"),
        ("[]", "mcpServers"),
    ],
)
def test_the_text_must_be_strict(tmp_path, text, message):
    [problem] = survey(tmp_path, None, text).problems
    assert message in problem.message


def test_setup_steps_supply_a_program_unless_commented_out(tmp_path):
    steps = tmp_path / ".github/workflows/copilot-setup-steps.yml"
    steps.parent.mkdir(parents=True)
    for line, problems in (("# - uses: astral-sh/setup-uv@v6", 1), ("- uses: astral-sh/setup-uv@v6", 0)):
        steps.write_text(line)
        assert len(survey(tmp_path, None, repository(s={**LOCAL, "command": "uvx"})).problems) == problems


def test_later_levels_replace_earlier_ones_whose_credentials_still_count(tmp_path):
    own = {"s": {**LOCAL, "env": {"TOKEN": SECRET}}, "t": LOCAL}
    write_agent(tmp_path, f"mcp-servers: {json.dumps(own)}")
    found = survey(tmp_path, "a", repository(playwright=LOCAL, s=REMOTE))
    assert [(each.name, each.origin, each.replaces) for each in found.servers] == [
        ("github-mcp-server", "default", None),
        ("t", "agent", None),
        ("playwright", "repository", "default"),
        ("s", "repository", "agent"),
    ]
    assert [(each.path.name, each.line) for each in found.problems] == [("a.agent.md", 3)]


@pytest.mark.parametrize(
    ("tools", "allowed", "fixes"),
    [
        ("", [["*"], ["*"], ["get"], ["*"]], []),
        ("tools: []", [[], [], [], []], []),
        ("tools: Read, github/*, get, r/x, search/codebase", [["*"], [], ["get"], ["x"]], []),
        ("tools: [local/put]", [[], [], [], []], ['Add "put" to the "tools" of local.']),
        ("tools: [locl/get, github]", [[], [], [], []], ['Write "local/get".', 'Write "github/*".']),
    ],
)
def test_a_tool_must_pass_both_lists(tmp_path, tools, allowed, fixes):
    write_agent(tmp_path, tools)
    found = survey(tmp_path, "a", repository(local=LOCAL, r=REMOTE))
    assert [each.tools for each in found.servers] == allowed
    assert [each.fix for each in found.problems] == fixes


def test_a_broken_agent_is_listed_and_refused_by_line(tmp_path):
    write_agent(tmp_path, "name: Good one", "good.md")
    write_agent(tmp_path, "tools: 'open", "bad.agent.md")
    assert [(each.name, bool(each.fault)) for each in agents(tmp_path)] == [("bad", True), ("good", False)]
    assert survey(tmp_path, "Good one", None).problems == []
    with pytest.raises(ConfigError, match=r"bad\.agent\.md:3"):
        survey(tmp_path, "bad", None)
    with pytest.raises(DeckError, match="Did you mean good"):
        survey(tmp_path, "god", None)


def test_the_last_run_of_the_same_launch_checks_the_tools(tmp_path):
    entries = {
        name: {"command": sys.executable, "args": [str(SERVERS / f"{name}.py")]}
        for name in ("tickets", "library")
    }
    config = write_config(tmp_path / "mcp.json", **entries)
    for name in entries:
        assert run_deck("doctor", name, "--config", config).returncode in (0, 1)
    tickets = {
        **entries["tickets"],
        "type": "local",
        "tools": ["get_tiket", "search_tickets", "delete_ticket"],
    }
    text = repository(
        t=tickets, other={**tickets, "env": {"MODE": "b"}}, books={**tickets, **entries["library"]}
    )
    found = survey(tmp_path, None, text, None, load_catalog(tmp_path, [config]).servers)
    said = [f"{each.message} {each.fix}" for each in found.problems if each.server == "t"]
    assert sum('Write "get_ticket"' in each for each in said) == 1
    assert [each.split('"')[1] for each in said if "read-only" in each] == ["delete_ticket"]
    assert [each.server for each in found.problems if "resources and prompts" in each.message] == ["books"]
    assert [each.server for each in found.not_checked if "Tool names" in each.message] == ["other"]
