"""Each client's files, on each platform."""

import json
import sys
from pathlib import Path

import pytest

from manager.base.folders import config_folder
from manager.config.catalog import all_targets, load_catalog, targets
from manager.config.clients import CLIENTS
from manager.config.discovery import candidates
from manager.config.disk import Disk
from manager.config.locations import user_folders

RUN = {"command": "run"}
ONE = {"a": RUN}
USUAL = {"mcpServers": ONE}
MAC = "~/Library/Application Support"
VARIABLES = (
    "APPDATA", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "VSCODE_PORTABLE",
    "CLINE_MCP_SETTINGS_PATH", "OPENCODE_CONFIG",
)  # fmt: skip


@pytest.fixture(autouse=True)
def no_overrides(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    return path


def listed(folder, *files):
    catalog = load_catalog(folder, files)
    assert catalog.faults == catalog.warnings == ()
    return {server.qualified_name: server for server in catalog.servers if server.source.path}


def off(folder):
    return {name for name, server in listed(folder).items() if server.disabled}


@pytest.mark.parametrize(
    ("platform", "environ", "source_id", "path"),
    [
        ("linux", {}, "vscode-insiders", "~/.config/Code - Insiders/User/mcp.json"),
        ("linux", {"XDG_CONFIG_HOME": "~/x"}, "vscodium", "~/x/VSCodium/User/mcp.json"),
        ("linux", {"VSCODE_PORTABLE": "~/x"}, "vscode-portable", "~/x/user-data/User/mcp.json"),
        ("linux", {}, "vscode-server", "~/.vscode-server/data/User/mcp.json"),
        ("linux", {}, "claude-code-managed", "/etc/claude-code/managed-mcp.json"),
        ("linux", {}, "gemini-system", "/etc/gemini-cli/settings.json"),
        ("linux", {}, "zed", "~/.config/zed/settings.json"),
        ("linux", {}, "windsurf", "~/.codeium/windsurf/mcp_config.json"),
        ("linux", {}, "cline", "~/.cline/data/settings/cline_mcp_settings.json"),
        ("linux", {"CLAUDE_CONFIG_DIR": "~/x"}, "claude-code", "~/x/.claude.json"),
        ("linux", {"CODEX_HOME": "~/x"}, "codex", "~/x/config.toml"),
        ("linux", {"CODEX_HOME": ""}, "codex", "~/.codex/config.toml"),
        ("linux", {"COPILOT_HOME": "~/x"}, "copilot", "~/x/mcp-config.json"),
        ("linux", {"CLINE_MCP_SETTINGS_PATH": "~/x.json"}, "cline", "~/x.json"),
        ("linux", {"OPENCODE_CONFIG": "~/x.json"}, "opencode-custom", "~/x.json"),
        ("darwin", {"XDG_CONFIG_HOME": "~/x"}, "vscode", f"{MAC}/Code/User/mcp.json"),
        ("darwin", {}, "claude-desktop", f"{MAC}/Claude/claude_desktop_config.json"),
        ("darwin", {}, "zed", "~/.config/zed/settings.json"),
        ("darwin", {}, "opencode", "~/.config/opencode/opencode.json"),
        ("darwin", {}, "gemini-system", "/Library/Application Support/GeminiCli/settings.json"),
        ("win32", {}, "vscode", "~/AppData/Roaming/Code/User/mcp.json"),
        ("win32", {"APPDATA": "~/x"}, "zed", "~/x/Zed/settings.json"),
        ("win32", {}, "claude-code-managed", "C:/Program Files/ClaudeCode/managed-mcp.json"),
        (
            "win32",
            {},
            "claude-desktop:x1",
            "~/AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_user_files_by_platform(tmp_path, home, platform, environ, source_id, path):
    for package in ("Claude_x1", "Other_x1"):
        (home / "AppData/Local/Packages" / package).mkdir(parents=True)
    found = candidates(tmp_path, home, platform, environ, Disk())
    assert [each.given for each in found if each.source.id == source_id] == [Path(path).expanduser()]


@pytest.mark.parametrize(
    ("path", "document", "source_id", "client"),
    [
        (".vscode/mcp.json", {"servers": ONE}, "workspace", "vscode"),
        (".vscode/settings.json", {"mcp.servers": ONE}, "workspace-settings", "vscode"),
        ("my app.code-workspace", {"settings": {"mcp": {"servers": ONE}}}, "code-workspace:my-app", "vscode"),
        (
            ".devcontainer/db/devcontainer.json",
            {"customizations": {"vscode": {"mcp": {"servers": ONE}}}},
            "devcontainer:db",
            "vscode",
        ),
        (".mcp.json", USUAL, "project", "claude-code"),
        (".github/mcp.json", ONE, "copilot-project", "copilot-cli"),
        (
            ".github/agents/x.agent.md",
            "---\nmcp-servers: {a: {command: run}}\n---",
            "agent:x",
            "copilot-cloud",
        ),
        (".cursor/mcp.json", USUAL, "cursor-project", "cursor"),
        (".zed/settings.json", {"context_servers": ONE}, "zed-project", "zed"),
        (".gemini/settings.json", USUAL, "gemini-project", "gemini"),
        (
            ".codex/config.toml",
            'x = """\n```\n"""\n[mcp_servers.a]\ncommand = "run"',
            "codex-project",
            "codex",
        ),
        ("opencode.jsonc", {"mcp": ONE}, "opencode-project-jsonc", "opencode"),
    ],
)
def test_a_projects_file_has_its_client_and_folder_found_or_named(
    tmp_path, home, path, document, source_id, client
):
    file = save(tmp_path / path, document)
    [found], [named] = listed(tmp_path).values(), listed(home, file).values()
    assert (found.qualified_name, found.source.trusted) == (f"{source_id}/a", False)
    assert (found.source.client, found.folder) == (named.source.client, named.folder) == (client, tmp_path)


def test_general_settings_give_only_their_clients_block(tmp_path):
    other = {"servers": ONE, "extension": {"url": "u"}}
    for path in (".vscode/settings.json", ".zed/settings.json", ".gemini/settings.json", "opencode.json"):
        save(tmp_path / path, other)
    save(tmp_path / ".claude/settings.json", {"statusLine": RUN})
    save(tmp_path / ".github/agents/README.md", f"How to add mcp servers:\n```json\n{json.dumps(USUAL)}\n```")
    catalog = load_catalog(tmp_path)
    assert [server.name for server in catalog.servers] == ["calculator"]
    assert [fault.cause for fault in catalog.faults] == [
        f'skipped "a": it is under "servers", which is not read; write "{right}"'
        for right in ("mcp.servers", "context_servers", "mcpServers", "mcp")
    ]


def test_profiles_have_their_real_names(tmp_path, home):
    user = user_folders(home, sys.platform, {})["vscode"]
    for name in ("-5f1", "77a"):
        save(user / "profiles" / name / "mcp.json", {"servers": ONE})
    save(
        user / "globalStorage/storage.json", {"userDataProfiles": [{"location": "-5f1", "name": "Data work"}]}
    )
    assert {name: server.source.detail for name, server in listed(tmp_path).items()} == {
        "vscode:Data-work/a": "Data work profile",
        "vscode:77a/a": "77a profile",
    }


def test_the_search_goes_up_to_the_git_root_and_no_further(tmp_path):
    for folder in ("", "repo", "repo/a/b"):
        save(tmp_path / folder / ".mcp.json", USUAL)
    assert list(listed(tmp_path / "repo/a/b")) == ["project/a"]
    (tmp_path / "repo/.git").mkdir()
    assert {name: server.folder for name, server in listed(tmp_path / "repo/a/b").items()} == {
        "project/a": tmp_path / "repo/a/b",
        "project-up2/a": tmp_path / "repo",
    }


def test_named_workspace_folders(tmp_path):
    folders = [{"path": "."}, {"name": "Back end", "path": "../api"}, {"uri": "remote://x"}]
    save(tmp_path / "app/x.code-workspace", {"folders": folders, "settings": {"mcp": {"servers": ONE}}})
    [server] = listed(tmp_path / "app").values()
    assert server.workspace_folders == {"app": tmp_path / "app", "Back end": tmp_path / "api"}


def test_claude_code_gives_the_open_project_and_its_switches(tmp_path, home):
    folder = tmp_path / "app"
    mine = {**USUAL, "disabledMcpServers": ["b"], "disabledMcpjsonServers": ["a"]}
    projects = {str(folder): mine, str(tmp_path / "other"): {**USUAL, "disabledMcpServers": ["a"]}}
    file = save(home / ".claude.json", {"mcpServers": {"a": RUN, "b": RUN}, "projects": projects})
    save(folder / ".mcp.json", {"mcpServers": dict.fromkeys("acd", RUN)})
    save(folder / ".claude/settings.local.json", {"disabledMcpjsonServers": ["c"]})
    save(home / ".cursor/mcp.json", {"mcpServers": {"b": RUN}})
    assert [server.folder for server in listed(folder).values() if server.map_path[0] == "projects"] == [
        folder
    ]
    assert off(folder) == {"project/a", "project/c", "claude-code/b"}
    assert [server.disabled for server in listed(folder, file).values()] == [False, False, False, True]


def test_geminis_switches(tmp_path, home):
    mcp = {"allowed": ["A", "b", "c"], "excluded": ["b"]}
    save(home / ".gemini/settings.json", {"mcp": mcp, "mcpServers": dict.fromkeys("Abcd", RUN)})
    save(home / ".gemini/mcp-server-enablement.json", {"a": {"enabled": False}, "c": {"enabled": True}})
    assert off(tmp_path) == {"gemini/A", "gemini/b", "gemini/d"}


def test_a_url_without_a_type_is_sse_in_clines_own_file_but_not_in_a_copy(tmp_path, home):
    document = {"mcpServers": {"a": {"url": "u"}}}
    own = save(home / ".cline/data/settings/cline_mcp_settings.json", document)
    servers = [
        *listed(tmp_path).values(),
        *listed(tmp_path, own, save(tmp_path / own.name, document)).values(),
    ]
    assert [server.transport for server in servers] == ["sse", "sse", "http"]
    assert {server.source.client for server in servers} == {"cline"}


def test_an_opencode_entry_without_an_address_amends_the_one_below(tmp_path, home):
    remote = {"url": "u", "headers": {"A": "1"}}
    save(home / ".config/opencode/opencode.json", {"mcp": {"a": remote, "b": remote}})
    save(
        tmp_path / "opencode.json",
        {"mcp": {"a": {"enabled": False, "headers": {"B": "2"}}, "b": {"url": "v"}}},
    )
    a, b, *_ = listed(tmp_path).values()
    assert (a.url, a.headers, a.disabled, a.source.trusted) == ("u", {"A": "1", "B": "2"}, True, False)
    assert (b.url, b.headers) == ("v", {})


def test_with_home_open_its_files_are_listed_once_as_the_persons_own(home):
    save(home / ".cursor/mcp.json", USUAL)
    save(config_folder() / "mcp.json", {"servers": ONE})
    assert list(listed(home)) == ["deck/a", "cursor/a"]


def test_targets(tmp_path, home):
    assert [source.id for source in targets(tmp_path)] == ["deck", "workspace", "project"]
    (home / ".cursor").mkdir()
    save(tmp_path / "opencode.jsonc", {})
    assert [source.id for source in targets(tmp_path)][3:] == [
        "cursor-project",
        "opencode-project-jsonc",
        "cursor",
    ]
    assert {source.client for source in all_targets(tmp_path)} == set(CLIENTS) - {"copilot-cloud"}
    save(home / ".cursor/mcp.json", USUAL)
    assert listed(tmp_path)["cursor/a"].source in targets(tmp_path)
