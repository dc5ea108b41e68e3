"""The files in failures/ are what real programs printed, named KIND.VARIANT.txt."""

import errno
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.client.connection import ServerExited
from manager.client.diagnosis import Case, diagnose, waiting
from manager.client.diagnosis.matching import quoted
from manager.client.remote.failures import NetworkFailure
from manager.process.exit import Exit

FAILURES = Path(__file__).parent / "failures"


def case(text, command="server", *args, **more):
    launch = Launch(command=command, args=args, **more)
    return Case(launch, Masker.for_launch(launch), tuple(text.splitlines()), program=Path(command))


def exited(known, code=1, answered=False):
    return diagnose(ServerExited(Exit(code), 0.9, asked=False), known, answered=answered)


def captured(name):
    return (FAILURES / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sorted(path.stem for path in FAILURES.iterdir()))
def test_real_messages_are_recognised(name):
    found = exited(case(captured(name)))
    assert found.kind == name.partition(".")[0]
    assert found.advice and found.evidence[found.telling].strip() in captured(name)


@pytest.mark.parametrize(
    ("launch", "command"),
    [
        (["uv", "run", "server"], 'uv add "mcp<2"'),
        (["uvx", "server"], '"--with", "mcp<2"'),
        (["/my env/bin/python3"], "'/my env/bin/python3' -m pip install \"mcp<2\""),
        (["server"], 'pip install "mcp<2"'),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="POSIX quoting")
def test_the_fix_suits_the_launcher(launch, command):
    assert exited(case(captured("mcp-1-under-2.fastmcp"), *launch)).command == command


def test_a_module_is_installed_by_its_packages_name():
    assert exited(case("ModuleNotFoundError: No module named 'yaml'", "uv")).command == "uv add PyYAML"


@pytest.mark.parametrize("launch", [["uv"], ["uvx"], ["python3"], ["server"]])
@pytest.mark.parametrize("module", ["google", "google.cloud", "utils", "my_tools", "élan", "模块", "हिंदी"])
def test_no_package_is_guessed_from_a_modules_name(launch, module):
    found = exited(case(f"ModuleNotFoundError: No module named '{module}'", *launch))
    assert (found.kind, found.command) == ("missing-python-module", "")
    assert module in found.cause
    assert module.partition(".")[0] not in found.advice + found.alternative


def test_no_npm_package_is_guessed_from_an_import():
    found = exited(case("Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'utils' imported from /a.js"))
    assert found.command == "npm install" and "utils" not in found.advice + found.alternative


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"s.py": "", "pyproject.toml": ""}, "uv add PyYAML"),
        ({"s.py": "# /// script\n# ///", "pyproject.toml": ""}, '"--with", "PyYAML"'),
        ({"s.py": ""}, '"--with", "PyYAML"'),
    ],
)
def test_uv_add_is_offered_only_for_a_script_of_a_project(tmp_path, files, command):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    launch = ("uv", "--directory", str(tmp_path), "run", "s.py")
    assert exited(case("ModuleNotFoundError: No module named 'yaml'", *launch)).command == command


def test_an_exception_is_named_and_its_whole_traceback_is_kept():
    text = "Starting\n" * 20 + captured("exception.python")
    found = exited(case(text))
    assert "NameError" in found.cause and found.evidence[found.telling].startswith("NameError")
    assert found.evidence == tuple(text.splitlines())


def test_a_built_file_that_is_missing_asks_for_the_build():
    found = exited(case(captured("script-missing.unbuilt"), "node", "/srv/app/esm/dist/index.js"))
    assert "npm run build" in found.alternative


def test_a_program_that_ends_well_but_never_serves_is_told_so():
    assert exited(case(""), code=0).kind == "ended-at-once"


def test_an_interpreter_with_no_script_is_told_so():
    assert waiting.suspect(case("", "python3.12"), waited=16, quiet=16).kind == "nothing-to-run"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "KeyError: 'ID'",
        "SyntaxError: invalid syntax",
        "SyntaxError: Unexpected token '.'",
        "Warning: CACHE_DIR environment variable is not set",
        "LOG_LEVEL environment variable is not set\nZeroDivisionError: division by zero",
        "ModuleNotFoundError: No module named 'uvloop'\nValueError: bad port",
        "npm WARN EBADENGINE   required: { node: '>=20' },\nError: no such database",
        "ModuleNotFoundError: No module named 'x; rm -rf y'",
    ],
)
def test_an_unknown_failure_shows_the_evidence_and_guesses_nothing(text):
    found = exited(case(text))
    assert (found.kind, found.command, found.telling) == ("unknown", "", None)
    assert found.evidence == tuple(text.splitlines())


def test_the_log_of_a_server_that_worked_is_not_taken_for_a_failed_start():
    assert exited(case(captured("missing-variable.required")), answered=True).kind == "unknown"


def test_a_fault_in_the_entry_is_blamed_only_if_it_fits():
    docker = ("docker", "run", "--rm", "image")
    assert exited(case("", *docker), code=0).kind == "docker-no-stdin"
    assert exited(case(captured("docker-not-running.linux"), *docker), 125).kind == "docker-not-running"
    assert exited(case("pull access denied", *docker), 125).kind == "unknown"
    assert exited(case("out of memory", env={"ROOT": "/path/to/notes"})).kind == "unknown"
    assert exited(case("cannot read /path/to/notes", env={"ROOT": "/path/to/notes"})).kind == "placeholder"


def test_a_secret_reaches_no_part_of_a_diagnosis():
    found = exited(case("ModuleNotFoundError: No module named 'canary91x'", env={"API_KEY": "canary91x"}))
    assert "canary91x" not in repr(found) and not found.command


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX quoting")
@given(st.text())
def test_a_quoted_word_stays_one_word(word):
    assert shlex.split(quoted(word)) == [word]


def test_silence_is_suspected_late_and_never_during_a_download():
    assert waiting.suspect(case(""), waited=5, quiet=5) is None
    assert waiting.suspect(case("Downloading numpy (16MiB)"), waited=60, quiet=60) is None
    found = waiting.suspect(case(""), waited=16, quiet=16)
    assert (found.kind, found.certain) == ("no-answer", False)
    assert "never answered" in waiting.time_out(case(""), 2).cause


@pytest.mark.parametrize(
    ("text", "kind"),
    [("Dashboard listening on port 3000", "http-as-stdio"), ("Ok to proceed? (y) ", "waits-for-input")],
)
def test_what_a_working_server_may_print_too_is_only_a_hint(text, kind):
    assert waiting.suspect(case(text), waited=5, quiet=5) is None
    found = waiting.suspect(case(text), waited=16, quiet=16)
    assert (found.kind, found.certain) == (kind, False)


@pytest.mark.skipif(sys.platform == "win32", reason="the words of a POSIX system")
@pytest.mark.parametrize("number", [errno.EHOSTUNREACH, errno.ENETUNREACH])
def test_a_host_with_no_route_is_told_by_its_error_number(number):
    failure = NetworkFailure("http://127.0.0.1:1", OSError(number, "Connect call failed ('127.0.0.1', 1)"))
    assert diagnose(failure, case(""), answered=False).kind == "unreachable"


def test_a_standard_module_is_never_offered_as_a_package():
    found = exited(case("ModuleNotFoundError: No module named 'fcntl'", "uv"))
    assert (found.cause, found.command) == ("This Python lacks the standard module fcntl", "")
