import json
import re
import subprocess

from click.testing import CliRunner

from manager.cli.main import main
from manager.config.catalog import load_catalog
from manager.config.trust import is_trusted
from tests.support import run_deck, write_config


def test_with_no_config_the_example_is_listed(tmp_path):
    [server] = json.loads(run_deck("list", "--json", cwd=tmp_path).stdout)
    assert (server["name"], server["source"], server["transport"]) == ("calculator", "examples", "stdio")


def test_secrets_are_masked_variables_kept_and_a_bad_entry_named(tmp_path):
    secret = "canary-0123456789"
    servers = {
        "local\x1b[2J": {"command": "x", "args": ["--token", secret], "env": {"API_KEY": secret}},
        "remote": {"url": f"http://me:{secret}@127.0.0.1/", "headers": {"Authorization": f"Bearer {secret}"}},
        "later": {"command": "x", "env": {"API_KEY": "${input:key}"}},
        "bad": {},
    }
    (tmp_path / "a.json").write_text(json.dumps({"mcpServers": servers}))
    table, data = (run_deck("list", "--config", "a.json", *flag, cwd=tmp_path) for flag in ([], ["--json"]))
    for done in (table, data):
        assert done.returncode == 0
        assert "remote" in done.stdout
        assert secret not in done.stdout
        assert "\x1b" not in done.stdout
        assert 'a.json:1: skipped "bad"' in done.stderr
    assert json.loads(data.stdout)[2]["env"] == {"API_KEY": "${input:key}"}


def test_a_refused_file_is_named_once_with_its_line(tmp_path):
    (tmp_path / "a.json").write_text('{"a": 1\n"b": 2}')
    done = run_deck("list", "--config", tmp_path / "a.json")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"{tmp_path / 'a.json'}:2: missing comma before this item\n"


def test_trust_shows_the_command_and_records_the_grant(tmp_path):
    (tmp_path / ".mcp.json").write_text('{"a": {"command": "./serve", "args": ["two words"]}}')
    done = run_deck("trust", "a", cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert done.returncode == 0
    assert "./serve 'two words'" in done.stdout
    assert is_trusted(load_catalog(tmp_path).find("a"))


def summary(server):
    common = {key: server[key] for key in ("name", "transport", "disabled")}
    if server["transport"] == "stdio":
        return common | {
            "command": server["command"],
            "args": server["args"],
            "env_keys": sorted(server["env"]),
        }
    return common | {"url": server["url"], "header_keys": sorted(server["headers"])}


def test_the_sample_configs(shared):
    samples = json.loads((shared / "configs/expected.json").read_bytes())
    assert samples
    for name, expected in samples.items():
        done = CliRunner().invoke(main, ["list", "--json", "--config", str(shared / "configs" / name)])
        if error := expected.get("error"):
            assert done.exit_code == 2, name
            assert f"{name}:{error['line']}: {error['cause']}" in done.stderr
        else:
            assert [summary(server) for server in json.loads(done.stdout)] == expected["servers"], name
            assert re.findall('skipped "(.*?)"', done.stderr) == expected["skipped"], name


def test_a_well_known_token_is_masked_under_any_name(tmp_path):
    write_config(tmp_path / "c.json", s={"command": "sh", "env": {"GH": "ghp_" + "canary" * 6}})
    assert "canary" not in run_deck("list", "--json", "--config", tmp_path / "c.json").stdout
    assert "credential" in run_deck("check", "--config", tmp_path / "c.json").stdout
