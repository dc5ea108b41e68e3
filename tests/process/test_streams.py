import asyncio
import os
import sys

import psutil
from PySide6.QtCore import QTimer

from manager.base.launch import Launch
from manager.process.exit import Exit
from manager.process.server_process import ServerProcess
from tests.process.helpers import FAMILY, is_alive, posix_only
from tests.support import until

pytestmark = posix_only


async def echo(data):
    chunks = []
    server = await ServerProcess.spawn(Launch(command="cat"), chunks.append, print)
    server.write(data)
    assert await server.stop() == Exit(code=0)
    assert b"".join(chunks) == data
    assert max(map(len, chunks)) <= 256 * 1024


async def test_large_input_comes_back_whole_on_the_windows_loop():
    await echo(os.urandom(10_000_000))


def test_large_input_comes_back_whole_on_plain_asyncio():
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(echo(os.urandom(10_000_000)))


async def test_qt_timers_get_turns_between_the_chunks_of_a_flood():
    events = []
    timer = QTimer(interval=0)
    timer.timeout.connect(lambda: events.append("t"))
    timer.start()
    launch = Launch(command="head", args=("-c", "20000000", "/dev/zero"))
    server = await ServerProcess.spawn(launch, lambda _: events.append("c"), print)
    await server.wait()
    timer.stop()
    await server.stop()
    assert events.count("c") > 70
    assert "ccc" not in "".join(events)


async def test_all_output_arrives_before_the_exit(start):
    code = "import os; os.write(2, b'e' * 1_000_000); os.write(1, b'o' * 200_000); os._exit(3)"
    server = await start(sys.executable, "-c", code)
    assert str(await server.process.wait()) == "code 3"
    assert (len(server.out), len(server.err)) == (200_000, 1_000_000)
    await server.process.stop()


async def test_the_exit_is_told_while_a_grandchild_still_holds_the_pipes(start, family):
    server = await start(*FAMILY, "stubborn")
    await until(lambda: b"server" in server.out)
    grandchild = family(server.out)["stubborn"]
    impatient, patient = (asyncio.ensure_future(server.process.wait()) for _ in range(2))
    await asyncio.sleep(0)
    impatient.cancel()
    server.process.write(b"crash\n")
    assert await patient == Exit(code=7)
    assert is_alive(grandchild)
    grandchild.kill()
    await server.process.stop()


async def test_writing_to_a_dead_server_is_harmless(start, caplog):
    server = await start("true")
    for _ in range(2):
        for _ in range(20):
            server.process.write(b"x" * 100_000)
        assert await server.process.stop() == Exit(code=0)
    assert not caplog.records


async def test_memory_counts_the_whole_tree(start):
    code = "kept = b'x' * 80_000_000; print(flush=True); import sys; sys.stdin.read()"
    server = await start("sh", "-c", '"$@"; true', "sh", sys.executable, "-c", code)
    await until(lambda: server.out)
    assert 80e6 < await asyncio.to_thread(server.process.memory) < 160e6
    await server.process.stop()
    assert server.process.memory() == 0


async def test_starts_and_stops_leak_no_descriptors(start):
    await (await start("cat")).process.stop()
    before = psutil.Process().num_fds()
    for _ in range(10):
        await (await start("cat")).process.stop()
    await until(lambda: psutil.Process().num_fds() <= before, seconds=5)
