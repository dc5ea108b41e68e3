import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.process.helpers import FAMILY, RELATIVES, is_alive, posix_only
from tests.support import until

pytestmark = posix_only


@pytest.fixture
def run_app(family):
    apps = []

    def run_app(*relatives):
        command = [sys.executable, Path(__file__).with_name("app.py"), *FAMILY, *relatives]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        apps.append(app := subprocess.Popen(command, start_new_session=True, **pipes))
        return app, family(b"".join(app.stdout.readline() for _ in range(len(relatives) + 1)))

    yield run_app
    for app in apps:
        with app:
            app.kill()


def watchdog_of(app):
    children = filter(is_alive, psutil.Process(app.pid).children())
    return next((child for child in children if "watchdog_main" in " ".join(child.cmdline())), None)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
async def test_only_the_browser_survives_a_signal_to_the_apps_group(run_app, name):
    app, processes = run_app(*RELATIVES, "browser")
    watchdog = watchdog_of(app)
    os.killpg(app.pid, signal.Signals[name])
    app.communicate()
    assert is_alive(watchdog)  # so it does not hold the app's output open
    await until(lambda: not is_alive(watchdog), seconds=30)
    assert [name for name, process in processes.items() if is_alive(process)] == ["browser"]


async def test_a_server_sees_no_end_of_input_until_the_watchdog_has_looked(run_app):
    app, processes = run_app("quiet")
    watchdog = watchdog_of(app)
    watchdog.suspend()
    try:
        app.kill()
        app.wait()
        with pytest.raises(psutil.TimeoutExpired):
            processes["server"].wait(0.3)
        assert is_alive(processes["server"])
    finally:
        watchdog.resume()
    await until(lambda: not any(map(is_alive, processes.values())), seconds=30)


async def test_a_kill_in_the_middle_of_a_stop_leaves_nothing(run_app):
    app, processes = run_app("quiet")
    app.stdin.close()
    await until(lambda: not is_alive(processes["server"]))
    app.kill()
    await until(lambda: not is_alive(processes["quiet"]), seconds=30)


async def test_a_killed_watchdog_is_replaced(run_app):
    app, processes = run_app("plain")
    first = watchdog_of(app)
    first.kill()
    await until(lambda: not is_alive(first))
    second = await until(lambda: watchdog_of(app))
    await until(lambda: second.status() == psutil.STATUS_SLEEPING)
    app.kill()
    await until(lambda: not any(map(is_alive, processes.values())), seconds=30)
