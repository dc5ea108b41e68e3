import asyncio
import json
import os
import subprocess
import sys

import psutil
import pytest

from manager.base.launch import Launch
from manager.process import lookup
from manager.process.errors import FolderNotFound, NotExecutable, ProgramNotFound, SpawnError
from manager.process.exit import Exit
from manager.process.server_process import ServerProcess
from tests.process.helpers import posix_only, script
from tests.support import until

pytestmark = posix_only


async def output_of(server):
    assert await server.process.wait() == Exit(code=0), server.err
    await server.process.stop()
    return server.out.decode()


async def test_env_is_laid_over_the_persons(start, monkeypatch, home):
    monkeypatch.setenv("KEPT", "yes")
    monkeypatch.setenv("DROPPED", "yes")
    code = "import json, os; print(json.dumps(dict(os.environ)))"
    env = json.loads(
        await output_of(await start(sys.executable, "-c", code, env={"A": "1", "DROPPED": None}))
    )
    assert (env["A"], env["KEPT"], env["HOME"], env["PATH"]) == ("1", "yes", str(home), os.environ["PATH"])
    assert "DROPPED" not in env


async def test_a_command_and_its_arguments_stay_whole(start, tmp_path):
    program = script(tmp_path / "my tools/a server", "#!/bin/sh\nprintf '%s\\n' \"$@\"")
    args = ["two words", "", "$HOME", '"; exit 1', "*", "é"]
    assert (await output_of(await start(program, *args))).splitlines() == args


async def test_a_relative_command_runs_in_the_launch_folder(start, tmp_path):
    program = script(tmp_path / "server", "#!/bin/sh\npwd -P")
    server = await start("./server", cwd=tmp_path)
    assert await output_of(server) == f"{tmp_path.resolve()}\n"
    assert (server.process.program, server.process.cwd) == (program, tmp_path)


async def test_lookup_uses_the_childs_path_and_skips_what_cannot_run(start, tmp_path):
    script(tmp_path / "first/tool").chmod(0o644)
    program = script(tmp_path / "second/tool")
    server = await start("tool", env={"PATH": "first:second"}, cwd=tmp_path)
    assert (server.process.program, server.process.on_login_path) == (program, False)
    await server.process.stop()


async def test_a_missing_program_says_where_it_was_sought(start, tmp_path):
    script(tmp_path / "tool")  # an empty PATH entry does not stand for the working folder
    with pytest.raises(ProgramNotFound, match=rf'"tool" was not found. Looked in {tmp_path}/bin\.') as caught:
        await start("tool", env={"PATH": f"{tmp_path}/bin:"}, cwd=tmp_path)
    assert caught.value.searched == (tmp_path / "bin",)


async def test_a_missing_folder_is_named(start, tmp_path):
    with pytest.raises(FolderNotFound) as caught:
        await start("cat", cwd=tmp_path / "gone")
    assert caught.value.path == tmp_path / "gone"


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ("#!/bin/sh\n", 0o644, "no execute permission"),
        ("print(1)\n", 0o755, "nor a script with #!"),
        ("#!/no/such/python\n", 0o755, "interpreter /no/such/python was not found"),
        ("#!/bin/sh\r\n", 0o755, "Windows line ending"),
    ],
)
async def test_a_file_that_cannot_run_says_why(start, tmp_path, text, mode, cause):
    script(tmp_path / "server", text).chmod(mode)
    with pytest.raises(NotExecutable, match=cause) as caught:
        await start(tmp_path / "server")
    assert caught.value.path == tmp_path / "server"


@pytest.mark.parametrize(
    ("launch", "cause"),
    [
        ({"command": ""}, "is empty"),
        ({"command": "/"}, "is a folder"),
        ({"command": "x" * 5000}, "was not found"),
        ({"args": ("hunter2\0",)}, "Argument 1 holds a NUL"),
        ({"args": ("x" * 5_000_000,)}, "too long"),
        ({"env": {"KEY": "hunter2\ud800"}}, "'KEY' holds a character"),
        ({"env": {"KEY=hunter2": ""}}, "name cannot"),
    ],
)
async def test_a_bad_launch_is_refused_without_quoting_values(launch, cause):
    with pytest.raises(SpawnError, match=cause) as caught:
        await ServerProcess.spawn(Launch(**{"command": "cat", **launch}), print, print)
    assert "hunter2" not in str(caught.value)


async def test_a_slow_first_run_shows_its_stderr_and_can_be_stopped(start):
    server = await start("sh", "-c", "echo downloading >&2; exec sleep 45")
    await until(lambda: server.err == b"downloading\n")
    assert str(await server.process.stop()) == "signal SIGTERM"


async def test_a_spawn_cancelled_at_any_step_leaves_nothing(tmp_path):
    launch = Launch(command="sleep", args=("120",), cwd=tmp_path)
    for turns in range(1, 100_000):
        spawning = asyncio.ensure_future(ServerProcess.spawn(launch, print, print))
        for _ in range(turns):
            await asyncio.sleep(0)
        if not spawning.cancel():
            break
        with pytest.raises(asyncio.CancelledError):
            await spawning
        assert not [child for child in psutil.Process().children() if child.name() == "sleep"]
    assert turns > 2
    psutil.Process(spawning.result().pid).kill()
    await spawning.result().stop()


def test_the_lookup_loads_no_asyncio():
    code = "import sys, manager.process.lookup; sys.exit('asyncio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_launch_is_resolved_in_the_current_folder_by_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lookup.resolve(Launch(command="cat")).cwd == tmp_path.resolve()
