import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate

from manager.config.cloud.built_ins import GITHUB
from manager.config.cloud.export import agent_file, repository_json
from manager.config.model import Source
from manager.config.reader import read_text
from tests.config.definitions import server

SECRET = "canary-0123456789"
CLOUD = Source("cloud", "Cloud", client="copilot-cloud")
STRINGS = {"type": "array", "items": {"type": "string"}}
MAP = {"type": "object", "additionalProperties": {"type": "string"}}


def kind(types, optional, **required):
    required |= {"type": {"enum": types}, "tools": STRINGS}
    return {"properties": {**required, optional: MAP}, "required": [*required], "additionalProperties": False}


# The keys that GitHub's documentation gives.
ENTRY = {
    "oneOf": [
        kind(["local", "stdio"], "env", command={"type": "string"}, args=STRINGS),
        kind(["http", "sse"], "headers", url={"type": "string"}),
    ]
}
text = st.text(max_size=8).filter(lambda each: "$" not in each) | st.sampled_from(
    ["true", "nUll", "1.10", "", "a\n---\nb", "\n```\n", "${COPILOT_MCP_A}", "x${COPILOT_MCP_B:-c}", "a: #b"]
)
settings_ = st.dictionaries(st.sampled_from(["A", "on", "X-Y", "null", "1"]), text, max_size=3)
definitions = st.builds(
    lambda args, env: server(args=args, env=env), st.lists(text, max_size=3), settings_
) | (st.builds(lambda headers: server(url="https://example.com/a", command="", headers=headers), settings_))


def launch(each):
    return each.transport, each.command, each.args, dict(each.env), each.url, dict(each.headers)


@settings(max_examples=60)
@given(st.lists(st.tuples(definitions, st.lists(text, min_size=1, max_size=3)), min_size=1, max_size=3), text)
def test_an_export_is_valid_and_reads_back_the_same(choices, description):
    as_json, as_agent = repository_json(choices), agent_file("a", description, choices)
    entries = json.loads(as_json.text)["mcpServers"]
    assert next(yaml.safe_load_all(as_agent.text.partition("\n---\n")[0]))["mcp-servers"] == entries
    for entry in entries.values():
        validate(entry, ENTRY)
    for made in (as_json, as_agent):
        back = read_text(made.text, CLOUD).servers
        assert [*map(launch, back)] == [launch(each) for each, _ in choices]
        again = repository_json([(each, each.entry["tools"]) for each in back])
        assert (again.text, again.secrets) == (as_json.text, made.secrets)


@pytest.mark.parametrize(
    ("client", "written", "exported"),
    [
        ("vscode", "${input:api-key}", "${COPILOT_MCP_API_KEY}"),
        ("vscode", "${env:KEY}", "${COPILOT_MCP_KEY}"),
        ("deck", "Bearer ${secrets.KEY}", "Bearer ${COPILOT_MCP_KEY}"),
        ("deck", "${file:~/keys/db}", "${COPILOT_MCP_DB}"),
        ("claude-desktop", f"Bearer {SECRET}", "Bearer ${COPILOT_MCP_A_TOKEN}"),
        ("claude-desktop", "p@$CANARY1", "${COPILOT_MCP_A_TOKEN}"),
        ("claude-code", f"${{KEY:-{SECRET}}}", "${COPILOT_MCP_KEY}"),
        ("copilot-cloud", f"${{COPILOT_MCP_KEY:-{SECRET}}}", "${COPILOT_MCP_KEY}"),
    ],
)
def test_secrets_become_references(client, written, exported):
    made = repository_json([(server(client, env={"TOKEN": written}), ["*"])])
    assert json.loads(made.text)["mcpServers"]["a"]["env"] == {"TOKEN": exported}
    assert made.secrets == (exported.partition("{")[2][:-1],)
    assert "canary" not in repr(made).lower()


def test_different_values_never_share_a_name(tmp_path):
    projects = [server("vscode", project=tmp_path / name, env={"K": "${input:key}"}) for name in "ab"]
    made = repository_json([(each, ["*"]) for each in (*projects, server(env={"K": "${COPILOT_MCP_KEY}"}))])
    assert list(json.loads(made.text)["mcpServers"]) == ["a", "a-2", "a-3"]
    assert made.secrets == ("COPILOT_MCP_KEY_2", "COPILOT_MCP_KEY_3", "COPILOT_MCP_KEY")


def test_what_cannot_carry_over_is_noted(tmp_path):
    args = ["${workspaceFolder}/a.py", f"{tmp_path}/b", "/Users/me/c"]
    local = server("vscode", project=tmp_path, command="uv", args=args, cwd="sub", env_file=".env")
    made = repository_json([(local, ["*"])])
    assert json.loads(made.text)["mcpServers"]["a"]["args"] == ["./a.py", "./b", "/Users/me/c"]
    for words in ("envFile", "working folder is left out", "/Users/me/c", "does not have uv"):
        assert any(words in note for note in made.notes)


def test_a_built_in_needs_no_secret():
    choices = [(GITHUB.as_definition(CLOUD), ["get_me"])]
    assert repository_json(choices).secrets == ()
    front = yaml.safe_load(agent_file("a", "d", choices).text.split("---")[1])
    assert "github/get_me" in front["tools"]
    assert "mcp-servers" not in front
