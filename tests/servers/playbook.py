"""A server without the SDK that plays a script: a JSON file of method -> the steps for its requests in turn.

A step is a list of messages to send. One with no "method" answers the latest request; the last step
repeats. The steps under "reply" are played on the client's replies.
"""

import json
import sys
from pathlib import Path

script = json.loads(Path(sys.argv[1]).read_text())
capabilities = {"tools": {}, "logging": {}, "tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}
tools = [
    {"name": name, "inputSchema": {"type": "object"}, "execution": {"taskSupport": name}}
    for name in ("required", "optional", "forbidden")
]
usual = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": capabilities,
        "serverInfo": {"name": "s"},
    },
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": capabilities},
    "tools/list": {"tools": tools},
}

latest = None
for line in sys.stdin:
    message = json.loads(line)
    method = message.get("method", "reply")
    is_request = "method" in message and "id" in message
    if is_request:
        latest = message["id"]
    steps = script.get(method) or [[{"result": usual.get(method, {})}] if is_request else []]
    for each in steps.pop(0) if len(steps) > 1 else steps[0]:
        print(json.dumps({"jsonrpc": "2.0", **({} if "method" in each else {"id": latest}), **each}))
    sys.stdout.flush()
