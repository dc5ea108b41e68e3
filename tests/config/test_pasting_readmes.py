import pytest

from manager.base.errors import DeckError
from manager.config.pasting import drafts_from

INSTALL = "# Notes\n\n```sh\nnpm install -g notes\n```\n\nThen:\n\n"


@pytest.mark.parametrize(
    ("text", "words", "env", "cwd"),
    [
        ("claude mcp add n npx -- -y notes", "npx -y notes", {}, ""),
        ("claude mcp add n npx notes --scope user -e A=1", "npx notes", {"A": "1"}, ""),
        ("claude mcp add n docker run -i -e A notes", "docker run -i -e A notes", {}, ""),
        ("claude mcp add n -- npm start -- -s 1", "npm start -- -s 1", {}, ""),
        ("cd app && cd server && node s.js", "node s.js", {}, "app/server"),
        ("cd app && cd /srv && node s.js", "node s.js", {}, "/srv"),
        ("cd /d C:\\app && node s.js", "node s.js", {}, "C:\\app"),
        (INSTALL + '```json\n{"mcpServers": {"n": {"command": "notes"}}}\n```\n', "notes", {}, ""),
        (INSTALL + "~~~\nclaude mcp add n notes\n~~~", "notes", {}, ""),
        ('{"command": "notes", "env": {"url": "a"}}', "notes", {"url": "a"}, ""),
    ],
)
def test_the_server_is_the_one_that_the_text_would_start(text, words, env, cwd):
    [draft] = drafts_from(text)
    assert ([draft.command, *draft.args], draft.env, draft.cwd) == (words.split(), env, cwd)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (INSTALL, "no server found"),
        ("localhost:3000/mcp", "whole address"),
        ("url: https://example.com/mcp", "whole address"),
        ("cd /app;node s.js", "cd takes one folder"),
        ("npx notes --name=“a b”", "curly quotes"),
        ("npx notes –port 1", "long dash"),
        (
            INSTALL + '```json\n{"mcpServers": {"n": {"command": "a" "args": []}}}\n```',
            "Line 10: missing comma",
        ),
    ],
)
def test_what_would_make_a_wrong_entry_is_refused(text, cause):
    with pytest.raises(DeckError, match=cause):
        drafts_from(text)
