"""Answers each method with what a JSON file holds for it now. The tool `notify` sends notifications."""

import json
import sys
from pathlib import Path


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    answers = json.loads(Path(sys.argv[1]).read_text())
    method = request["method"]
    if method == "tools/call":
        for notification in request["params"]["arguments"]["send"]:
            send(**notification)
        send(id=request["id"], result={"content": []})
    elif method not in answers:
        send(id=request["id"], error={"code": -32601, "message": f"Not found: {method}"})
    elif answers[method] is not None:
        send(id=request["id"], result=answers[method])
