import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from manager.base.folders import config_folder
from manager.base.state_file import StateFile
from manager.traffic.settings import KEEP_TRAFFIC
from manager.traffic.store import TrafficStore
from tests.support import SERVERS, plain_server, run_deck, write_config

posix = pytest.mark.skipif(sys.platform == "win32", reason="execute permissions")
HTTP = (
    "from mcp.server.mcpserver import MCPServer as S; S('x').run('streamable-http', host='127.0.0.1', port=0)"
)
GARBLED = (
    f"import runpy; print('Ready...', end='', flush=True); runpy.run_path({str(SERVERS / 'plain.py')!r})"
)


def python(code, **entry):
    return {"command": sys.executable, "args": ["-c", code], **entry}


@pytest.fixture
def doctor(tmp_path):
    def run(entry, *options):
        return run_deck("doctor", "demo", "--config", write_config(tmp_path / "m.json", demo=entry), *options)

    return run


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ({"command": "no-such-program-anywhere"}, "program-not-found"),
        ({"command": "python -m server"}, "command-with-arguments"),
        ({"command": sys.executable, "args": ["/PATH/TO/server.py"]}, "placeholder"),
        ({"command": sys.executable, "args": ["/no-such-folder/server.py"]}, "script-missing"),
        (plain_server(cwd="/no-such-folder"), "folder-missing"),
        (python("import no_such_module"), "missing-python-module"),
        (python("import os; os.environ['NO_SUCH_KEY']"), "missing-variable"),
        (python(HTTP), "http-as-stdio"),
        (python(GARBLED), "stdout-logging"),
    ],
)
def test_a_failed_start_is_explained_without_waiting_for_the_time_limit(doctor, entry, kind):
    done = doctor(entry, "--json")
    diagnosis = json.loads(done.stdout)["diagnosis"]
    assert (done.returncode, diagnosis["kind"], diagnosis["certain"]) == (3, kind, True)


def test_the_text_has_cause_fix_evidence_and_facts_but_no_secret(doctor):
    code = "import os; print(os.environ['API_TOKEN']); import mcp.server.fastmcp"
    done = doctor(python(code, env={"API_TOKEN": "canary-91x7"}))
    for part in ("written for mcp 1.x", '"mcp<2"', "> ModuleNotFoundError", "API_TOKEN=", "m.json:3"):
        assert part in done.stdout
    assert "canary" not in done.stdout + done.stderr


def test_a_server_that_never_answers_is_reported_at_the_time_limit(doctor):
    done = doctor(python("import sys; sys.stdin.read()"), "--timeout", 1)
    assert done.returncode == 3 and "never answered" in done.stdout


@posix
def test_a_program_off_path_is_found_in_its_newest_version(doctor, home):
    for version in ("v9.0.0", "v22.1.0"):
        program = home / ".nvm/versions/node" / version / "bin/tucked-away"
        program.parent.mkdir(parents=True)
        program.touch(0o755)
    diagnosis = json.loads(doctor({"command": "tucked-away"}, "--json").stdout)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["command"]) == ("program-off-path", f'"command": "{program}"')


@posix
def test_the_offered_chmod_works_whatever_the_name(doctor, tmp_path):
    script = tmp_path / "it's; a server"
    script.touch(0o644)
    diagnosis = json.loads(doctor({"command": str(script)}, "--json").stdout)["diagnosis"]
    subprocess.run(["sh", "-c", diagnosis["command"]], check=True, cwd=tmp_path)
    assert os.access(script, os.X_OK)


def test_a_healthy_server_is_described(doctor):
    done = doctor(plain_server())
    assert done.returncode == 0 and "plain 1.0" in done.stdout and "echo, getenv" in done.stdout


def test_stray_stdout_is_a_fault(doctor):
    done = doctor(plain_server("--banner"))
    assert (
        done.returncode == 1 and 'printed "Listening on stdio"' in done.stdout and "Fix: Log" in done.stdout
    )


@pytest.mark.parametrize("store", ["on disk", "unusable", "in memory"])
def test_bad_tools_are_problems_whatever_the_store(doctor, store):
    if store == "unusable":
        TrafficStore().path.mkdir(parents=True)
    if store == "in memory":
        with StateFile(config_folder() / "settings.json").edit() as settings:
            settings[KEEP_TRAFFIC] = False
    done = doctor(plain_server("--odd-tools", "--page-size", 3), "--json")
    kinds = [problem["kind"] for problem in json.loads(done.stdout)["problems"]]
    assert (done.returncode, kinds) == (1, ["invalid-schema"] * 3 + ["tool-name"] * 2)
    assert TrafficStore().path.is_file() == (store == "on disk")


def test_a_locked_store_does_not_hide_problems(doctor):
    doctor(plain_server())
    with closing(sqlite3.connect(TrafficStore().path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        done = doctor(plain_server("--banner"))
    assert done.returncode == 1 and 'printed "Listening on stdio"' in done.stdout
    assert "locked by another program" in done.stderr


def test_every_list_is_asked_for(doctor, tmp_path):
    opening = {"protocolVersion": "2025-11-25", "capabilities": {"prompts": {}, "resources": {}}}
    answers = tmp_path / "answers.json"
    answers.write_text(json.dumps({"initialize": {**opening, "serverInfo": {}}, "prompts/list": {}}))
    done = doctor({"command": sys.executable, "args": [str(SERVERS / "scripted.py"), str(answers)]})
    assert (
        done.returncode == 1
        and "refused resources/list" in done.stdout
        and 'no "prompts" array' in done.stdout
    )
