"""A stdio server written without an SDK, so that it can break the rules on demand."""

import argparse
import json
import os
import signal
import sys
import time

parser = argparse.ArgumentParser()
parser.add_argument("--revision", default="2025-11-25")
parser.add_argument("--stateless-only", action="store_true")
parser.add_argument("--page-size", type=int, default=1000)
parser.add_argument("--endless-pages", action="store_true")
parser.add_argument("--odd-tools", action="store_true")
parser.add_argument("--banner", action="store_true")
parser.add_argument("--wait-for", help="answer nothing until this file exists")
options = parser.parse_args()

out = sys.stdout.buffer
TOOLS = {}
listed = []
waiting = {}


def send(**message):
    write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def write(data):
    out.write(data)
    out.flush()


def text(value, **more):
    return {"content": [{"type": "text", "text": value}], **more}


def tool(**properties):
    def register(function):
        TOOLS[function.__name__] = function
        schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in properties.items()}}
        listed.append({"name": function.__name__, "description": function.__doc__, "inputSchema": schema})
        return function

    return register


@tool(text="string", number="number", count="integer", flag="boolean")
def echo(request, **_):
    """Answers with the <b>line</b> & nothing else."""
    return text(request["line"])


@tool(name="string")
def getenv(request, name):
    print(f"{name} is {os.environ.get(name)}", file=sys.stderr, flush=True)
    return text(os.environ.get(name, ""))


@tool()
def fail(request):
    return text("no such ticket", isError=True)


@tool()
def refuse(request):
    send(id=request["id"], error={"code": -32602, "message": "not today", "data": {"why": "closed"}})


@tool(message="string", code="integer")
def crash(request, message="", code=7):
    print(message, file=sys.stderr, flush=True)
    if code < 0:
        os.kill(os.getpid(), signal.Signals(-code))
    os._exit(code)


@tool()
def hang(request):
    """Reports progress, and answers only once it is cancelled."""
    token = request["params"]["_meta"]["progressToken"]
    send(method="notifications/progress", params={"progressToken": token, "progress": 3, "total": 10})


@tool(size="integer")
def big(request, size):
    return text("x" * size)


@tool(size="integer")
def shout(request, size):
    sys.stderr.write(("e" * 99 + "\n") * (size // 100))
    sys.stderr.flush()
    return text("done")


@tool(count="integer")
def flood(request, count):
    line = b'{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"n%d"}}\n'
    write(b"".join(line % number for number in range(count)))
    return text("done")


@tool()
def garble(request):
    write(b"\xff\xfe stray\n\n")
    write(
        b'{"jsonrpc":"2.0","id":%d,"result":{"content":[{"type":"text","text":"caf\xe9"}]}}\n' % request["id"]
    )


@tool(result="string")
def verbatim(request, result):
    write(b'{"jsonrpc":"2.0","id":%d,"result":%s}\n' % (request["id"], result.encode()))


@tool(method="string")
def ask(request, method):
    """Sends a request of its own, and answers with the reply to it."""
    waiting["question"] = request["id"]
    send(id="question", method=method)


@tool()
def grow(request):
    listed.append({"name": "sprout", "inputSchema": {"type": "object"}})
    send(method="notifications/tools/list_changed")
    return text("grown")


def list_tools(params):
    if options.endless_pages:
        return {"tools": listed[:1], "nextCursor": "again"}
    start = int(params.get("cursor", 0))
    end = start + options.page_size
    return {"tools": listed[start:end], **({"nextCursor": str(end)} if end < len(listed) else {})}


def answer(request):
    method, params = request["method"], request.get("params", {})
    capabilities = {"tools": {"listChanged": True}, "logging": {}}
    if method == "initialize" and not options.stateless_only:
        info = {"name": "plain", "version": "1.0"}
        return {"protocolVersion": options.revision, "capabilities": capabilities, "serverInfo": info}
    if method == "server/discover" and options.stateless_only:
        return {"supportedVersions": ["2026-07-28"], "capabilities": capabilities}
    if method == "tools/list":
        return list_tools(params)
    if method == "tools/call" and params["name"] in TOOLS:
        return TOOLS[params["name"]](request, **params.get("arguments", {}))
    if method != "subscriptions/listen":
        send(id=request["id"], error={"code": -32601, "message": f"Not found: {method}"})
    return None


def main():
    if options.odd_tools:
        circular = {"type": "object", "properties": {"a": {"$ref": "#/properties/a"}}}
        listed[1:1] = [
            {"name": "no_schema"},
            {"name": "list_schema", "inputSchema": [], "description": 5, "annotations": "x"},
            {"name": "circular", "inputSchema": circular},
            {"name": "cut", "description": "half \ud83d", "inputSchema": {"description": "\ud83d"}},
            {"description": "no name"},
            None,
        ]
    if options.banner:
        write(b"Listening on stdio\n\n")
    if options.wait_for:
        print("Downloading packages", file=sys.stderr, flush=True)
        while not os.access(options.wait_for, os.F_OK):
            time.sleep(0.01)
    for line in sys.stdin.buffer:
        message = {**json.loads(line), "line": line.decode().strip()}
        if "method" not in message:
            send(id=waiting.pop(message["id"]), result=text(message["line"]))
        elif message["method"] == "notifications/cancelled":
            send(id=message["params"]["requestId"], result=text("too late"))
        elif "id" in message and (result := answer(message)) is not None:
            send(id=message["id"], result=result)


main()
