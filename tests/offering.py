"""Servers that offer resources and prompts."""

import json
import sys

from tests.support import SERVERS

LIBRARY = {"command": sys.executable, "args": [str(SERVERS / "library.py")]}


class Script:
    """A server whose answers a test writes, and may change while it runs. None is never answered."""

    def __init__(self, folder, capabilities, answers):
        self._path = folder / "answers.json"
        self._answers = {"initialize": {"protocolVersion": "2025-11-25", "capabilities": capabilities}}
        self.entry = {"command": sys.executable, "args": [str(SERVERS / "scripted.py"), str(self._path)]}
        self.answer(answers)

    def answer(self, answers):
        self._answers |= answers
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(self._answers))
        draft.replace(self._path)


async def notify(server, method, times=1, **params):
    notification = {"method": f"notifications/{method}", "params": params}
    await server.call_tool("notify", {"send": [notification] * times}).wait()


def tools(*listed):
    return {"tools/list": {"tools": list(listed)}}
