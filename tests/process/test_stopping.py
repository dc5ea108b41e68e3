import asyncio
import signal
import subprocess
import sys

import pytest

from manager.process.exit import Exit
from manager.process.tree import Tree, end_trees
from tests.process.helpers import FAMILY, RELATIVES, is_alive, posix_only
from tests.support import until

pytestmark = posix_only

WRAPPER = ("sh", "-c", '"$@"; exit $?', "sh")


def survivors(processes):
    return [name for name, process in processes.items() if is_alive(process)]


async def test_stop_ends_the_whole_tree_but_not_the_browser(start, family):
    server = await start(*WRAPPER, *FAMILY, *RELATIVES, "browser")
    await until(lambda: b"server" in server.out)
    processes = family(server.out)
    assert len(survivors(processes)) == len(RELATIVES) + 2
    assert await server.process.stop() == Exit(code=0)
    assert survivors(processes) == ["browser"]


async def test_a_crash_leaves_only_the_browser(start, family):
    server = await start(*WRAPPER, *FAMILY, *RELATIVES, "browser")
    await until(lambda: b"server" in server.out)
    processes = family(server.out)
    server.process.memory()  # a look at the tree, which otherwise follows output by some milliseconds
    server.process.write(b"crash\n")
    assert await server.process.wait() == Exit(code=7)
    await until(lambda: survivors(processes) == ["browser"], seconds=20)
    assert await server.process.stop() == Exit(code=7)
    assert survivors(processes) == ["browser"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
async def test_children_made_just_before_a_crash_are_ended(start, family):
    server = await start(*FAMILY)
    await until(lambda: server.out)
    server.out.clear()
    server.process.write(b"group session crash\n")
    await server.process.wait()
    processes = family(server.out)
    assert len(processes) == 2
    await server.process.stop()
    assert not survivors(processes)


async def test_stdin_closes_first_then_sigterm_then_sigkill(start):
    server = await start(
        "sh", "-c", "trap 'echo term' TERM; echo up; cat; echo eof; while :; do sleep 1; done"
    )
    await until(lambda: server.out)
    assert await server.process.stop() == Exit(signal="SIGKILL")
    assert server.out == b"up\neof\nterm\n"


async def test_a_server_that_cleans_up_after_its_input_ends_gets_no_signal(start):
    server = await start("sh", "-c", "cat; sleep 0.3; echo removed")
    assert (await server.process.stop(), server.out) == (Exit(code=0), b"removed\n")


async def test_a_server_that_never_reads_is_stopped_with_input_pending(start):
    server = await start("sleep", "120")
    server.process.write(bytes(5_000_000))
    impatient = asyncio.ensure_future(server.process.stop())
    await asyncio.sleep(0)
    impatient.cancel()
    assert await server.process.wait() == Exit(signal="SIGTERM")
    assert await asyncio.gather(server.process.stop(), server.process.stop()) == [Exit(signal="SIGTERM")] * 2


async def test_stopping_one_server_leaves_another_working(start):
    first, second = await start("cat"), await start("cat")
    assert await first.process.stop() == Exit(code=0)
    second.process.write(b"still here")
    await until(lambda: second.out == b"still here")


def test_a_recycled_pid_is_never_signalled():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        earlier = Tree(stranger.pid, Tree.of(stranger.pid).born - 1)
        earlier.send(signal.SIGKILL)
        end_trees([earlier], grace=0)
    assert stranger.returncode == 0
