"""After any edit the file reads as intended, and all that is not the entry keeps its bytes."""

import json
import re
import tomllib
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.model import Source
from manager.config.reader import read_file
from manager.config.rules import Rules

# What precedes the entry `target`, the entry, and what follows it.
LAYOUTS = {
    "commented.json": (
        '// c1\n{\n\t"x": 1.10, /* c2 */\n\t"mcpServers": {\n\t\t"first": {"command": "a"}, // c3\n\t\t// c4',
        '\n\t\t"target": {\n\t\t\t"command": "b", // i1'
        '\n\t\t\t"args": [\n\t\t\t\t"-y", // i2'
        "\n"
        '\t\t\t\t8080,\n\t\t\t],\n\t\t\t"env": { "A" /* i3 */ : "1" , "B": true },'
        '\n\t\t\t"own": [1, {}]\n\t\t},',
        '\n\t\t// c5\n\t\t"last": {"url": "http://h"},\n\t},\n}',
    ),
    "minified.json": ('{"servers":{', '"target":{"command":"b","args":["-y"],"own":1}', '},"z":[]}'),
    "tables.toml": (
        '# c1\nnotes = """\n```\n[mcp_servers.target]\n"""\n\n'
        '[mcp_servers.first]\ncommand = "a" # c2\n# c3\n',
        "[mcp_servers.target]\ncommand = 'b' # i1\nargs = [\n  '-y', # i2\n  8080,\n]\nown = 1\n\n"
        '[mcp_servers.target.env]\nA = "1"\nB = "2"\n',
        "\n# c4\n[other]\nx = 1.10\n",
    ),
    "inline.toml": (
        '[mcp_servers]\nfirst = { command = "a" } # c1\n',
        'target = { command = "b", args = ["-y"], env = { A = "1", B = "2" }, own = 1 }\n',
        "# c2\n[other]\n",
    ),
    "dotted.toml": ("# c1\n", 'mcp_servers.target.command = "b"\nmcp_servers.target.own = 1\n', "x = 1"),
    "block.agent.md": (
        "---\ndescription: d # c1\nmcp-servers:\n  first: {command: a}\n  # c2\n",
        "  target:\n    command: b # i1\n    args:\n    - -y # i2\n    - 8080\n"
        "    env:\n      A: '1'\n      B: |\n        two\n    own: [1]\n",
        "# c3\ntools: ['*']\n---\nBody\n",
    ),
    "flow.agent.md": (
        "---\nmcp-servers:\n  # c0\n",
        "  target: {command: b, args: [-y, z], env: {A: '1', B: x}, own: 1}\n",
        "name: n # c1\n---\n",
    ),
}
ENCODINGS = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
awkward = st.sampled_from(
    ["-y", "8080", "A", "B", "on", "null", "1.10", "a.b", "x y", "#", "//", "'\"\\", "é😀"]
)
words = awkward | st.text(st.characters(codec="utf-8", exclude_characters="${%"), max_size=6)
names = words.filter(str.strip)
maps = st.dictionaries(names, words, max_size=3)
drafts = st.builds(Draft, names, command=names, args=st.lists(words, max_size=4).map(tuple), env=maps)
drafts |= st.builds(Draft, names, st.just("http"), url=names, headers=maps)


def read(path):
    source = Source("s", "s", path=path)
    reading = read_file(source, Rules(syntax="toml" if path.suffix == ".toml" else "any"))
    assert not reading.faults
    return {server.name: server for server in reading.servers}


def launch(server):
    return server.transport, server.command, server.args, dict(server.env), server.url, dict(server.headers)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=60)
@given(
    draft=drafts,
    action=st.sampled_from(["update", "update", "add", "remove", "duplicate"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(ENCODINGS),
)
def test_any_edit(tmp_path, layout, draft, action, newline, encoding):
    mark, codec = encoding
    head, entry, tail = (part.replace("\n", newline) for part in LAYOUTS[layout])
    path = tmp_path / layout
    path.write_bytes((mark + head + entry + tail).encode(codec))
    servers = read(path)
    target = servers["target"]
    expected = {name: launch(server) for name, server in servers.items()}
    if action == "update":
        change = operations.update(target, replace(draft, extra=Draft.of(target).extra))
        del expected["target"]
        expected[draft.name] = launch(draft)
    elif action == "add":
        change = operations.add(target.source, draft)
        expected[draft.name] = launch(draft)
    elif action == "duplicate":
        change = operations.duplicate(target)
        expected["target-copy"] = launch(target)
    else:
        change = operations.remove(target)
        del expected["target"]
    path.write_bytes(change.after)

    assert {name: launch(server) for name, server in read(path).items()} == expected
    text = change.after.decode(codec)
    if action == "remove":
        assert text.replace("mcp-servers: {}", "mcp-servers:") == mark + head + tail
    elif action == "update":
        assert text.startswith(mark + head) and text.endswith(tail)
        assert read(path)[draft.name].entry["own"] == target.entry["own"]
    else:
        rest = iter(text)
        assert all(char in rest for char in mark + head + entry + tail), "only insertions"
    assert newline == "\n" or not re.search("(?<!\r)\n", text) or "\n" not in head
    # Readers that are not ours agree that it is valid.
    if layout.endswith(".toml"):
        tomllib.loads(text.removeprefix(mark))
    elif layout.endswith(".md"):
        yaml.safe_load(re.split(r"(?m)^---\r?$", text.removeprefix(mark))[1])
    elif layout == "minified.json":
        json.loads(change.after)


@pytest.mark.parametrize("layout", ["commented.json", "tables.toml", "block.agent.md"])
def test_only_the_members_that_differ_are_touched(tmp_path, layout):
    path, text = tmp_path / layout, "".join(LAYOUTS[layout])
    path.write_text(text)
    target = read(path)["target"]
    assert operations.update(target, Draft.of(target)).after.decode() == text
    after = operations.set_command(target, "b", ("-y", "new", "8080")).after.decode()
    assert [line.strip(' \t",-') for line in after.splitlines() if line not in text.splitlines()] == ["new"]
    assert all(line in after.splitlines() for line in text.splitlines())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rewritten_command_is_restored_byte_for_byte_after_other_edits(tmp_path, layout):
    path, text = tmp_path / layout, "".join(LAYOUTS[layout])
    path.write_text(text)
    target = read(path)["target"]
    change = operations.set_command(target, "wrapper", ("--", target.command, *target.args))
    change.apply()
    path.write_text(path.read_text() + "\n\n")
    change.reversal().plan().apply()
    assert path.read_text() == text + "\n\n"


@pytest.mark.parametrize(
    "text",
    ["", "\n", "{}", "// c1", "{ // c1\n}", '{"servers": null}', '{"servers": {/* c1 */}}', '"a": 1 // c1',
     '{\r"a": 1 // c1\r}', '{"bare": {"command": "c1"}}', '```json\n{"a": "c1"}\n```\n'],
)  # fmt: skip
def test_a_missing_map_is_made(tmp_path, text):
    path = tmp_path / "mcp.json"
    path.write_bytes(text.encode())
    before = read(path)
    operations.add(Source("s", "s", path=path), Draft("new", command="x")).apply()
    assert list(read(path)) == [*before, "new"]
    assert path.read_text().count("c1") == text.count("c1")


def test_a_yaml_anchor_that_others_share_is_not_edited(tmp_path):
    path = tmp_path / "a.agent.md"
    path.write_text("---\nmcp-servers:\n  a: &base\n    command: x\n  b: *base\n---\n")
    for server in read(path).values():
        with pytest.raises(DeckError, match="Edit it by hand"):
            operations.set_command(server, "y", ())
