import json

import pytest

from tests.support import plain_server, run_deck, write_config

SECRET = "canary-0123456789"


@pytest.fixture
def deck(tmp_path):
    return lambda *args, **options: run_deck(*args, cwd=tmp_path, **options)


def listed(deck, *args):
    return {(each["source"], each["name"]): each for each in json.loads(deck("list", "--json", *args).stdout)}


def test_an_added_command_starts_and_is_never_replaced(deck, home):
    server = plain_server()
    done = deck("add", "p", "--env", "A=b=c", "--", server["command"], *server["args"])
    assert done.returncode == 0, done.stderr
    assert deck("tools", "p").returncode == 0
    again = deck("add", "p", "https://x.example")
    assert again.returncode == 2
    assert '"p"' in again.stderr
    assert listed(deck)["deck", "p"]["env"] == {"A": "b=c"}


def test_a_relative_script_is_found_from_where_it_was_added(deck, tmp_path):
    (tmp_path / "server.py").touch()
    assert deck("add", "s", "--", plain_server()["command"], "server.py").returncode == 0
    assert deck("check").returncode == 0


def test_a_url_goes_to_the_named_file(deck, tmp_path):
    done = deck(
        "add", "r", "https://x.example/sse", "--transport", "sse", "-H", "X-A: b", "--config", "new.json"
    )
    assert done.returncode == 0, done.stderr
    entry = listed(deck, "--config", "new.json")["new", "r"]
    assert (entry["transport"], entry["url"], entry["headers"]) == (
        "sse",
        "https://x.example/sse",
        {"X-A": "b"},
    )


def test_several_pasted_servers_are_added_together_or_not_at_all(deck, tmp_path):
    file = write_config(tmp_path / "a.json", b={"command": "old"})
    before = file.read_text()
    text = json.dumps({"mcpServers": {name: {"command": "x"} for name in "abc"}})
    assert deck("add", "--paste", "-", "--config", file, input=text).returncode == 2
    assert file.read_text() == before
    (tmp_path / "readme.md").write_text(text.replace('"b"', '"d"'), encoding="utf-16")
    assert deck("add", "--paste", "@readme.md", "--config", file).returncode == 0
    assert [name for _, name in listed(deck, "--config", file)] == list("badc")


def test_a_copy_speaks_the_other_clients_dialect(deck, tmp_path):
    write_config(tmp_path / ".vscode/mcp.json", s={"command": "x", "env": {"A": "${env:B}"}})
    assert "mcp-deck trust" in deck("add", "--from", "s").stderr
    assert deck("trust", "s", "--yes").returncode == 0
    assert deck("add", "--from", "s", "--to", "project").returncode == 0
    assert json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["s"]["env"] == {"A": "${B}"}


def test_a_dry_run_shows_the_diff_without_the_secret_and_writes_nothing(deck, home):
    done = deck("add", "--paste", f"API_KEY={SECRET} npx tide", "--dry-run")
    assert '"tide"' in done.stdout
    assert SECRET not in done.stdout + done.stderr
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_with_no_keychain_a_secret_still_stays_out_of_the_file_unless_asked_for(home):
    own = home / "deck" / "mcp.json"
    done = run_deck("add", "s", "--env", "API_KEY=sk-test-4f1c9a7e", "--", "server")
    assert "no system keychain" in done.stderr and "sk-test-4f1c9a7e" not in done.stderr
    assert "${secrets.S_API_KEY}" in own.read_text() and "sk-test-4f1c9a7e" not in own.read_text()
    run_deck("add", "t", "--literal-secrets", "--env", "API_KEY=sk-test-4f1c9a7e", "--", "server")
    assert "sk-test-4f1c9a7e" in own.read_text()


@pytest.mark.parametrize(
    "args",
    [
        ["s"],
        ["s", "x", "--paste", "y"],
        ["s", "x", "--env", SECRET],
        ["s", "x", "--header", "A: b"],
        ["s", "https://x.example", "--env", "A=b"],
        ["s", "x", "--transport", "http"],
        ["s", "x", "--to", "nobody"],
        ["--paste", "@gone"],
    ],
)
def test_bad_usage_is_refused(deck, home, args):
    done = deck("add", *args)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr and SECRET not in done.stderr
    assert not list(home.rglob("*.json"))


def test_a_slip_in_what_is_added_is_named(tmp_path):
    file = tmp_path / "new.json"
    done = run_deck("add", "a", "--config", file, "localhost:8000/mcp")
    assert (done.returncode, file.exists()) == (2, False)
    assert "http://" in done.stderr
    assert "in one string" in run_deck("add", "a", "--config", file, "npx -y notes").stderr
