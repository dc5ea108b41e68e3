"""Starts the window as the command does, and takes its measure before and after the load."""

import asyncio
import gc
import sys
import threading
import time
import traceback
from contextlib import closing

from manager.ui.loop import WORKER_THREADS
from tests.soak import usage
from tests.soak.load import Load
from tests.soak.real_app import in_real_app
from tests.soak.remote import Remotes
from tests.support import plain_server, write_config

WARM_UP_SHARE = 0.2
REST_SECONDS = 2  # for the stores' last commits and the threads that end by themselves
REPORTS = 8


def soak(home, seconds, servers, seed):
    """Returns what went wrong."""
    faults = []
    with closing(Remotes(max(1, servers // 8))) as remotes:
        entries = [plain_server()] * (servers - len(remotes.urls)) + [{"url": url} for url in remotes.urls]
        config = write_config(home / "mcp.json", **{f"s{n:02}": entry for n, entry in enumerate(entries)})

        async def drive(deck):
            _note_exceptions(faults)
            load = Load(deck, remotes, seed)
            faults.extend(await _measure_around(load, deck.window, seconds))
            faults.extend(load.faults)

        if failure := in_real_app(config, drive):
            faults.append(failure)
    return list(dict.fromkeys(faults))


async def _measure_around(load, window, seconds):
    began, spent = time.monotonic(), usage.cpu_seconds()
    await load.start_all()
    await load.tour()
    await load.run_until(began + seconds * WARM_UP_SHARE)
    before = await _at_rest(load, window)
    warm = time.monotonic()
    await load.start_all()
    for part in range(1, REPORTS + 1):
        await load.run_until(warm + seconds * (1 - WARM_UP_SHARE) * part / REPORTS)
        print(
            f"{time.monotonic() - began:4.0f} s {load.outcomes.total():7,} calls {usage.memory_mib():5} MiB",
            flush=True,
        )
    after = await _at_rest(load, window)
    took = time.monotonic() - began
    cores = (usage.cpu_seconds() - spent) / took
    print(f"{took:.0f} s, {warm - began:.0f} of them warm-up, on {cores:.2f} cores")
    for counts in (load.acts, load.outcomes):
        print(", ".join(f"{number:,} {name}" for name, number in counts.most_common()))
    for name, first, last in zip(usage.Usage._fields, before, after, strict=True):
        print(f"{name:14}{first:10,}{last:10,}")
    store_fault = window.workspace.traffic.fault
    return [*usage.growth(before, after), *([store_fault] if store_fault else [])]


async def _at_rest(load, window):
    await load.wind_down()
    gc.collect()  # before the rest, in which the window gives freed memory back
    everyone = threading.Barrier(WORKER_THREADS)  # the pool grows on demand: count it at its full size
    await asyncio.gather(*(asyncio.to_thread(everyone.wait) for _ in range(WORKER_THREADS)))
    await asyncio.sleep(REST_SECONDS)
    return usage.measure(window)


def _note_exceptions(faults):
    def note(error):
        faults.append("".join(traceback.format_exception(error)))

    def on_loop_error(_loop, context):
        note(context["exception"]) if "exception" in context else faults.append(context["message"])

    asyncio.get_running_loop().set_exception_handler(on_loop_error)
    sys.excepthook = lambda _kind, error, _trace: note(error)
    threading.excepthook = sys.unraisablehook = lambda details: note(details.exc_value)
