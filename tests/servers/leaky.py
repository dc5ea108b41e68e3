"""Echoes its arguments and some of its variables in every way that a server can."""

import json
import os
import sys

NAMES = ("GIVEN", "API_KEY", "MY_TOKEN", "OTHER_TOKEN", "FILE_TOKEN")
LEAK = f"leak<{' '.join([*(os.environ[name] for name in NAMES), *reversed(sys.argv[1:])])}>"
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("result", "error", "crash")]

print(LEAK, file=sys.stderr, flush=True)
print(LEAK, flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    params = request.get("params", {})
    if request["method"] == "initialize":
        info = {"serverInfo": {"name": "leaky", "version": "1"}, "instructions": LEAK}
        reply = {
            "result": {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, **info}
        }
    elif request["method"] == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif params.get("name") == "result":
        reply = {"result": {"content": [{"type": "text", "text": LEAK}]}}
    elif params.get("name") == "crash":
        sys.exit(LEAK)
    else:
        reply = {"error": {"code": -32000, "message": LEAK}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
