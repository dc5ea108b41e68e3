"""Finding configs, naming their servers, and what a start of one would be."""

import json
import os
import sys
from pathlib import Path

import pytest

from manager.base.errors import ConfigError, DeckError
from manager.config.catalog import load_catalog
from manager.config.locations import user_folders
from manager.config.resolve import Unanswered, resolve
from manager.config.trust import grant, is_trusted, review

RUN = {"command": "run"}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def launch_of(server):
    return resolve(server, Path("/opened/elsewhere"))


def project_server(folder, **entry):
    save(folder / ".vscode/mcp.json", {"servers": {"a": entry}})
    return load_catalog(folder).find("a")


@pytest.fixture
def user_file(home, monkeypatch):
    monkeypatch.delenv("APPDATA", raising=False)
    return user_folders(home, sys.platform, {})["vscode"] / "mcp.json"


def test_the_project_comes_first_and_the_example_last(tmp_path, user_file):
    save(user_file, {"servers": {"a": RUN}})
    save(user_file.with_name("settings.json"), {"mcp": {"servers": {"b": RUN}}})
    save(tmp_path / ".vscode/settings.json", {"some.extension": {"url": "not a server"}})
    save(tmp_path / ".mcp.json", {"mcpServers": {"a": RUN}})
    catalog = load_catalog(tmp_path)
    assert [(server.qualified_name, is_trusted(server)) for server in catalog.servers] == [
        ("project/a", False),
        ("vscode/a", True),
        ("vscode-settings/b", True),
        ("examples/calculator", True),
    ]
    assert catalog.find("vscode/a").key == load_catalog(tmp_path / "elsewhere").find("a").key
    with pytest.raises(DeckError, match=r"ambiguous.*project/a, vscode/a"):
        catalog.find("a")


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_a_file_reached_twice_is_the_persons_own_and_a_pipe_is_not_read(tmp_path, user_file):
    (tmp_path / ".mcp.json").symlink_to(save(user_file, {"servers": {"a": RUN}}))
    (tmp_path / ".vscode").mkdir()
    os.mkfifo(tmp_path / ".vscode/mcp.json")
    assert load_catalog(tmp_path).find("a").source.id == "vscode"
    assert len(load_catalog(tmp_path, [user_file, tmp_path / ".mcp.json"]).servers) == 1


def test_names_and_keys_stay_apart(tmp_path):
    projects = {path: {"mcpServers": {"a": RUN}} for path in ("/x/app", "/y/app")}
    document = {"servers": {"a": RUN}, "mcpServers": {"a": RUN}, "projects": projects}
    catalog = load_catalog(tmp_path, [save(tmp_path / name / "mcp.json", document) for name in "12"])
    assert len({server.key for server in catalog.servers}) == 8
    assert all(catalog.find(server.qualified_name) is server for server in catalog.servers)


def test_find_explains_a_miss_and_prefers_an_entry_to_the_example(tmp_path):
    save(tmp_path / ".mcp.json", {"mcpServers": {"calculator": RUN, "Weather": RUN, "bad": {}}})
    catalog = load_catalog(tmp_path)
    assert catalog.find("calculator").command == "run"
    with pytest.raises(DeckError, match=r"Did you mean Weather\?"):
        catalog.find("wether")
    with pytest.raises(DeckError, match=r'\.mcp\.json:1: skipped "bad"'):
        catalog.find("bad")


def test_only_a_named_file_must_be_readable(tmp_path):
    (tmp_path / ".mcp.json").write_text("{")
    found = load_catalog(tmp_path)
    found.require_readable()
    with pytest.raises(DeckError, match="unclosed brace"):
        found.find("a")
    for name in (".mcp.json", "missing.json", "."):
        with pytest.raises(ConfigError):
            load_catalog(tmp_path, [tmp_path / name]).require_readable()


def test_a_server_runs_in_its_project_wherever_the_app_was_opened(tmp_path, home, user_file):
    assert launch_of(project_server(tmp_path, command="./server")).cwd == tmp_path
    assert launch_of(load_catalog(home, [tmp_path / ".vscode/mcp.json"]).find("a")).cwd == tmp_path
    assert launch_of(project_server(tmp_path, command="x", cwd="sub")).cwd == tmp_path / "sub"
    save(user_file, {"servers": {"own": RUN}})
    assert launch_of(load_catalog(tmp_path).find("own")).cwd == home
    assert launch_of(load_catalog(tmp_path, [user_file]).find("own")).cwd == home


def test_a_leading_tilde_is_home(tmp_path, home):
    launch = launch_of(project_server(tmp_path, command="~/x", args=["~", "~1.2", "a~/b"], cwd="~/w"))
    assert (launch.command, launch.args, launch.cwd) == (f"{home}/x", (str(home), "~1.2", "a~/b"), home / "w")


def test_env_is_laid_over_the_env_file(tmp_path):
    server = project_server(tmp_path, command="x", envFile=".env", env={"B": "entry"})
    with pytest.raises(ConfigError, match="cannot read the envFile"):
        launch_of(server)
    (tmp_path / ".env").write_text("A=file\nB=file\n")
    assert launch_of(server).env == {"A": "file", "B": "entry"}


def test_a_clients_variable_is_never_passed_on_as_text(tmp_path):
    with pytest.raises(Unanswered, match="--input key="):
        launch_of(project_server(tmp_path, url="u", headers={"A": "Bearer ${input:key}"}))
    with pytest.raises(Unanswered, match="set DECK_UNSET in the environment"):
        launch_of(project_server(tmp_path, command="sh", args=["echo ${DECK_UNSET}"]))


@pytest.mark.parametrize(
    "edit", [{"command": "y"}, {"args": ["y"]}, {"env": {"A": "1"}}, {"cwd": "y"}, {"envFile": "y"}]
)
def test_trust_ends_when_the_entry_changes(tmp_path, edit):
    grant(project_server(tmp_path, **RUN))
    (tmp_path / ".vscode/mcp.json").write_text('// moved\n{"servers": {"b": {}, "a": {"command": "run",}}}')
    assert is_trusted(load_catalog(tmp_path).find("a"))
    assert not is_trusted(project_server(tmp_path / "other", **RUN))
    assert not is_trusted(project_server(tmp_path, **RUN | edit))


def test_a_review_hides_nothing_that_would_run(tmp_path):
    env = {"API_KEY": "abcdef123456", "TOKEN": "program", "SECRET": "echo hi"}
    args = ["-c", "$TOKEN\r\x1b[8m\u202e", "--password", "$(echo hi)"]
    rows = review(project_server(tmp_path, command="sh", args=args, env=env, envFile=".env"))
    assert ("Command", r"sh -c '$TOKEN\r\x1b[8m\u202e' --password '$(echo hi)'") in rows
    assert {("Environment", "TOKEN=program"), ("Environment", "SECRET=echo hi")} < set(rows)
    assert {("Folder", str(tmp_path)), ("Reads", str(tmp_path / ".env"))} < set(rows)
    assert "abcdef123456" not in str(rows)
