"""A keychain that is locked."""

import subprocess
import sys

import pytest

from manager.base import keychain
from manager.base.errors import DeckError

UNANSWERED = """
import asyncio, threading, types
from manager.base import keychain

prompted = threading.Event()

def prompt(*_):
    prompted.set()
    threading.Event().wait()

keychain._backend = lambda: types.SimpleNamespace(get_password=prompt)

async def main():
    reading = asyncio.ensure_future(asyncio.to_thread(keychain.get, "name"))
    await asyncio.to_thread(prompted.wait)
    reading.cancel()
    keychain.stop_waiting()

asyncio.run(main())
"""


def test_an_unlock_prompt_that_nobody_answers_does_not_hold_up_the_exit():
    done = subprocess.run([sys.executable, "-c", UNANSWERED], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_dismissed_prompt_says_what_to_do(monkeypatch):
    class Locked:
        def get_password(self, service, name):
            raise RuntimeError("Failed to unlock the collection!")

    monkeypatch.setattr(keychain, "_backend", Locked)
    with pytest.raises(DeckError, match=r"unlock the collection\. Unlock it and try again\.$"):
        keychain.get("name")
