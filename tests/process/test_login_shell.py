import os

import psutil
import pytest

from manager.base.launch import Launch
from manager.process import login_shell
from manager.process.errors import ProgramNotFound
from manager.process.lookup import resolve
from manager.process.warm_up import warm_up
from tests.process.helpers import is_alive, posix_only, script

pytestmark = posix_only


@pytest.fixture(autouse=True)
def profile(home, monkeypatch):
    """A chatty profile that adds ~/my tools to PATH and counts its runs in ~/runs."""
    monkeypatch.setenv("SHELL", "/bin/bash")
    text = 'echo "PATH=/wrong"; printf "\\377"; echo >> ~/runs; export PATH="$HOME/my tools:$PATH"\n'
    return script(home / ".bash_profile", text)


@pytest.fixture
def icon(monkeypatch):
    monkeypatch.delenv("TERM")
    monkeypatch.setattr(os, "isatty", lambda _: False)


async def test_from_an_icon_the_login_path_serves_the_lookup_and_the_child(icon, start, home):
    script(home / "my tools/launcher", "#!/bin/sh\nruntime")
    script(home / "my tools/runtime", "#!/bin/sh\necho found")
    await warm_up()
    assert (home / "runs").read_text() == "\n"
    server = await start("launcher")
    await server.process.stop()
    assert (server.out, server.process.on_login_path) == (b"found\n", True)
    assert not resolve(Launch(command="cat")).on_login_path
    assert (home / "runs").read_text() == "\n"


async def test_from_a_terminal_the_shell_is_asked_only_when_the_lookup_fails(home):
    program = script(home / "my tools/launcher")
    await warm_up()
    resolve(Launch(command="cat"))
    assert not (home / "runs").exists()
    assert resolve(Launch(command="launcher")).program == program


def test_a_program_installed_after_a_failed_start_is_found(icon, home, profile):
    with pytest.raises(ProgramNotFound) as caught:
        resolve(Launch(command="launcher"))
    assert home / "my tools" in caught.value.searched
    assert (home / "runs").read_text() == "\n"
    program = script(home / "new/launcher")
    profile.write_text("PATH=~/new:$PATH")
    assert resolve(Launch(command="launcher")).program == program


def test_a_path_in_the_config_is_used_as_it_is(icon):
    assert resolve(Launch(command="sh", env={"PATH": "/bin"})).env["PATH"] == "/bin"


def test_a_shell_that_hangs_when_interactive_is_ended_and_the_profile_answers(home, profile, monkeypatch):
    monkeypatch.setattr(login_shell, "ATTEMPTS", ((("-i", "-l"), 1.5), (("-l",), 30)))
    profile.write_text(profile.read_text() + "case $- in *i*) yes & echo $! > ~/pid; wait;; esac")
    assert str(home / "my tools") in login_shell.login_path()
    pid = int((home / "pid").read_text())
    assert not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


def test_a_missing_shell_leaves_the_path_alone(icon, monkeypatch):
    monkeypatch.setenv("SHELL", "/no/such/shell")
    assert resolve(Launch(command="cat")).env["PATH"] == os.environ["PATH"]
