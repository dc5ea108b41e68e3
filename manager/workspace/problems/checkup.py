"""All that is wrong with a running server, short of calling its tools."""

import asyncio
import time
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass

from manager.base.errors import DeckError, ServerError
from manager.traffic.records import Problem
from manager.traffic.store import TrafficStore
from manager.workspace.problems.follower import Follower
from manager.workspace.run import Run
from manager.workspace.server import Server


@dataclass(frozen=True)
class Checkup:
    refusals: list[str]  # why a list could not be had
    problems: list[Problem]


async def check_up(server: Server, run: Run) -> Checkup:
    refusals = []
    for listing in server.offerings.listings:
        try:
            await listing.get()
        except ServerError:
            raise
        except DeckError as error:
            refusals.append(run.masker.mask(str(error)))
    started = time.time() - (time.monotonic() - run.began)
    return Checkup(refusals, await asyncio.to_thread(_problems, server.context.traffic, server.key, started))


def _problems(store: TrafficStore, server_key: str, started: float) -> list[Problem]:
    store.flush(or_to_memory=True)
    with closing(store.reader()) as reader:
        runs = [run for run in reader.runs(server_key) if not run.tap and abs(run.started - started) < 1]
        if not runs or store.is_locked_out:  # a part of the run would pass for a clean one
            raise DeckError(
                f"The server runs, but its traffic cannot be checked. {store.fault or ''}".strip()
            )
        run = min(runs, key=lambda run: abs(run.started - started))  # the window may have one too
        follower = Follower(reader, bool)
        deque(follower.follow(run), maxlen=0)
    with suppress(DeckError):  # they are printed all the same
        store.add_problems(follower.found)
    return sorted(dict.fromkeys(follower.found), key=lambda problem: problem.record_id)
