"""A stdio server with one tool that is marked read-only and one that is not."""

import json
import sys

SCHEMA = {"type": "object"}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1"},
    },
    "tools/list": {
        "tools": [
            {"name": "read", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}},
            {"name": "erase", "inputSchema": SCHEMA},
        ]
    },
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}) + "\n")
        sys.stdout.flush()
