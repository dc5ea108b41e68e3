"""An OpenAI-compatible endpoint on 127.0.0.1 that plays a script.

    with ChatModel(calls(("add", {"a": 2, "b": 3})), says("It is 5.")) as model:
        ModelChoice(model.url, "scripted")

Past the end of its script it asks for `add` when a message holds a sum, and then reports the result.
Run as a program, it prints its address and does only that.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = ["scripted", "scripted-large"]


@dataclass
class Turn:
    deltas: list = field(default_factory=list)
    finish: str | None = "stop"  # None breaks the connection off
    status: int = 200
    message: str = ""
    headers: dict = field(default_factory=dict)
    gate: threading.Event | None = None  # the stream waits for it after its first delta


def says(text, **more):
    return Turn([{"content": word} for word in re.findall(r"\s*\S+", text)], **more)


def calls(*wanted, text="", finish="tool_calls", **more):
    """Each is a name and its arguments; a string is sent as it is."""
    deltas = says(text).deltas
    for index, (name, arguments) in enumerate(wanted):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        opening = {"index": index, "id": f"call_{index}", "type": "function", "function": {"name": name}}
        halves = written[: len(written) // 2], written[len(written) // 2 :]
        parts = [opening, *({"index": index, "function": {"arguments": half}} for half in halves)]
        deltas += [{"tool_calls": [part]} for part in parts]
    return Turn(deltas, finish, **more)


def refuses(text="I cannot help with that."):
    return Turn([{"refusal": text}])


def cut_short(text="The answer is"):
    return says(text, finish=None)


def fails(status, message="", **headers):
    usual = {401: "Incorrect API key provided.", 429: "Rate limit reached."}
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Turn(status=status, message=message or usual.get(status, "Failed."), headers=headers)


def improvise(body):
    last = body["messages"][-1]
    if last["role"] == "tool":
        return says(f"The result is {last['content']}.")
    if body.get("tools") and (found := re.search(r"(\d+)\s*\+\s*(\d+)", str(last["content"]))):
        return calls(("add", {"a": int(found[1]), "b": int(found[2])}))
    return says("Hello from the scripted model.")


def fault_in(body):
    """What OpenAI would refuse."""
    names = [tool["function"]["name"] for tool in body.get("tools", [])]
    if len(set(names)) < len(names) or body.get("tools") == []:
        return "tools are empty or repeat a name"
    owed = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in owed:
                return "a tool message answers no call"
            owed.remove(message["tool_call_id"])
        elif owed:
            break
        for call in message.get("tool_calls", []):
            owed.append(call["id"])
            names.append(call["function"]["name"])
            json.loads(call["function"]["arguments"])
    if not all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names):
        return "a tool's name is illegal"
    return "a call has no tool message" if owed else ""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.admitted("/v1/models"):
            self.send_json(200, {"object": "list", "data": [{"id": name} for name in MODELS]})

    def do_POST(self):
        model, body = self.server.model, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.admitted("/v1/chat/completions"):
            return
        model.requests.append(body)
        if fault := fault_in(body):
            turn = fails(400, fault)
        else:
            turn = model.script.pop(0) if model.script else improvise(body)
        if turn.status != 200:
            self.send_json(turn.status, {"error": {"message": turn.message}}, turn.headers)
            return
        try:
            self.stream(turn, body["model"])
        except OSError:  # the client has stopped reading
            self.close_connection = True

    def admitted(self, path):
        model = self.server.model
        model.headers.append({name.lower(): value for name, value in self.headers.items()})
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.path != path:
            self.send_json(404, {"error": {"message": "Not found."}})
        elif model.api_key and given != model.api_key:
            self.send_json(401, {"error": {"message": f"Incorrect API key provided: {given}"}})
        else:
            return True
        return False

    def stream(self, turn, name):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for delta in turn.deltas:
            self.event(json.dumps({"model": name, "choices": [{"index": 0, "delta": delta}]}))
            if turn.gate:
                turn.gate.wait(60)
        if turn.finish is None:
            self.close_connection = True
            return
        self.event(json.dumps({"choices": [{"index": 0, "delta": {}, "finish_reason": turn.finish}]}))
        self.event(json.dumps({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))
        self.event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def event(self, data):
        line = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))

    def send_json(self, status, value, headers=()):
        data = json.dumps(value).encode()
        self.send_response(status)
        for name, text in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **dict(headers),
        }.items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        """Quiet."""


class ChatModel:
    def __init__(self, *script, api_key=""):
        self.script = list(script)
        self.api_key = api_key
        self.requests = []  # the bodies of chat requests
        self.headers = []  # of every request
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


if __name__ == "__main__":
    with ChatModel() as served:
        print(served.url, flush=True)
        threading.Event().wait()
