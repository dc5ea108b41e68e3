"""Servers that ask things, and the pieces of their scripts."""

import json
import sys

import pytest

from tests.support import SERVERS, recorded

CURIOUS = {"command": sys.executable, "args": [str(SERVERS / "curious.py")]}
both_eras = pytest.mark.parametrize("era", ["handshake", "stateless"])

DONE = {"content": [{"type": "text", "text": "done"}]}
SCHEMA = {"type": "object", "properties": {"size": {"type": "integer", "default": 3}}}
FORM = {"method": "elicitation/create", "params": {"message": "How big?", "requestedSchema": SCHEMA}}


def visit(url):
    params = {"mode": "url", "message": "Sign in", "url": url, "elicitationId": "e1"}
    return {"method": "elicitation/create", "params": params}


def scripted(folder, script):
    """A config entry for the server that plays this script."""
    (folder / "script.json").write_text(json.dumps(script))
    return {"command": sys.executable, "args": [str(SERVERS / "playbook.py"), str(folder / "script.json")]}


def results(*each):
    return [[{"result": result}] for result in each]


def sent(method=None):
    """The recorded messages to the server of one method, or else the replies."""
    messages = [json.loads(record["text"]) for record in recorded() if record["direction"] == "to_server"]
    return [message for message in messages if message.get("method") == method]
