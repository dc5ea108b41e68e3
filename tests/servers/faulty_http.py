"""An HTTP server on 127.0.0.1 that fails on demand. It runs on threads, and keeps what it was sent."""

import json
import queue
import socket
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KINDS = ("handshake", "stateless", "sse")
EVENTS = "text/event-stream"


@dataclass
class Seen:
    verb: str
    path: str
    headers: object
    body: bytes
    message: dict


class Faulty:
    """`kind` is one of KINDS. `intercept(handler, seen)` may answer a request, and then returns True."""

    def __init__(self, kind, *, as_json=False, unasked=True, tls=None):
        self.kind, self.as_json, self.unasked, self.tls = kind, as_json, unasked, tls
        self.intercept = lambda handler, seen: False
        self.tools = [{"name": "echo", "inputSchema": {"type": "object"}}]
        self.seen, self.ran = [], []  # all requests; the names of the tools that were reached
        self.sessions, self.streams, self.sockets = {}, [], set()
        self.connections = 0  # ever accepted
        self.resumable = None
        self.release, self.hung_up = threading.Event(), threading.Event()
        self.port, self._listener = 0, None
        self.start()

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}/mcp"

    def start(self):
        self._listener = listener = ThreadingHTTPServer(("127.0.0.1", self.port), Handler, False)
        listener.request_queue_size, listener.faulty = 64, self
        listener.handle_error = lambda *_: None  # a client that hangs up
        listener.server_bind()
        listener.server_activate()
        if self.tls:
            listener.socket = self.tls.wrap_socket(listener.socket, server_side=True)
        self.port = listener.server_address[1]
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()

    def kill(self):
        if self._listener:
            self._listener.shutdown()
            self._listener.server_close()
        self._listener = None
        self.sessions.clear()
        self.cut()

    def cut(self):
        for connection in list(self.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        while self.streams:
            self.streams.pop().put(None)

    def tell(self, method):
        for stream in self.streams:
            stream.put(event({"jsonrpc": "2.0", "method": method}))

    def sent(self, method):
        return [seen for seen in self.seen if seen.message.get("method") == method]

    def verbs(self, verb):
        return [seen for seen in self.seen if seen.verb == verb]


def event(message, event_id=None):
    head = f"id: {event_id}\r\n" if event_id else ""
    return f"{head}event: message\r\ndata: {json.dumps(message)}\r\n\r\n".encode()


def text_result(text):
    return {"content": [{"type": "text", "text": text}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.faulty = self.server.faulty
        self.faulty.connections += 1
        self.faulty.sockets.add(self.connection)
        try:
            super().handle()
        finally:
            self.faulty.sockets.discard(self.connection)

    def answer(self, status, body=b"", kind="application/json", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, kind, **headers, Content_Length=len(body))
        self.wfile.write(body)
        return True

    def begin(self, status, kind, **headers):
        self.send_response(status)
        for name, value in {"Content_Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def open_stream(self, **headers):
        self.begin(200, EVENTS, Transfer_Encoding="chunked", **headers)

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def relay(self, stream):
        self.faulty.streams.append(stream)
        while data := stream.get():
            self.chunk(data)
        self.close_connection = True

    def serve(self):
        faulty, message = self.faulty, {}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ValueError):
            message = json.loads(body)
        seen = Seen(self.command, self.path, self.headers, body, message)
        faulty.seen.append(seen)
        if not faulty.intercept(self, seen):
            (self.serve_sse if faulty.kind == "sse" else self.serve_streamable)(message)

    do_GET = do_POST = do_DELETE = serve

    def serve_sse(self, message):
        sessions = self.faulty.sessions
        if self.command == "GET":
            session = uuid.uuid4().hex
            sessions[session] = stream = queue.SimpleQueue()
            self.open_stream()
            self.chunk(f"event: endpoint\ndata: /messages?s={session}\n\n".encode())
            self.relay(stream)
        elif not self.path.startswith("/messages"):
            self.answer(405)
        elif stream := sessions.get(self.path.partition("=")[2]):
            self.answer(202)
            if "id" in message and "method" in message:
                threading.Thread(target=self.respond, args=(message, stream.put), daemon=True).start()
        else:
            self.answer(404)

    def serve_streamable(self, message):
        faulty, method, headers = self.faulty, message.get("method"), {}
        if faulty.kind == "handshake":
            session = self.headers.get("Mcp-Session-Id")
            if method == "initialize" and not session:
                headers["Mcp_Session_Id"] = session = uuid.uuid4().hex
                faulty.sessions[session] = None
            if session not in faulty.sessions:
                error = {"code": -32600, "message": "Session not found" if session else "Missing session ID"}
                return self.answer(404 if session else 400, {"jsonrpc": "2.0", "id": None, "error": error})
        if self.command == "DELETE":
            return self.answer(200)
        if self.command == "GET":
            return self.serve_get()
        if "id" not in message or not method:
            return self.answer(202)
        if method == "subscriptions/listen":
            self.open_stream()
            agreed = {"jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged"}
            self.chunk(event(agreed | {"params": message["params"]}))
            return self.relay(queue.SimpleQueue())
        if faulty.as_json:
            reply = {"jsonrpc": "2.0", "id": message["id"], **self.outcome(message, lambda _: None)}
            return self.answer(200, json.dumps(reply, indent=2).encode() + b"\n", **headers)
        self.open_stream(**headers)
        self.respond(message, self.chunk)
        return self.chunk(b"")

    def serve_get(self):
        if self.headers.get("Last-Event-ID") == "primed":
            self.open_stream()
            self.chunk(self.faulty.resumable())
            self.chunk(b"")
        elif self.faulty.unasked:
            self.open_stream()
            self.relay(queue.SimpleQueue())
        else:
            self.answer(405)

    def respond(self, message, write):
        if outcome := self.outcome(message, write):
            write(event({"jsonrpc": "2.0", "id": message["id"], **outcome}))

    def outcome(self, message, write):
        faulty, method, params = self.faulty, message["method"], message.get("params", {})
        about = {"capabilities": {"tools": {"listChanged": faulty.unasked}}}
        if method == "initialize" and faulty.kind != "stateless":
            return {"result": about | {"protocolVersion": "2025-11-25", "serverInfo": {"name": "faulty"}}}
        if method == "server/discover" and faulty.kind == "stateless":
            return {"result": about | {"supportedVersions": ["2026-07-28"]}}
        if method == "tools/list":
            return {"result": {"tools": faulty.tools}}
        if method == "ping":
            return {"result": {}}
        if method != "tools/call":
            return {"error": {"code": -32601, "message": "Method not found"}}
        faulty.ran.append(params["name"])
        result = getattr(self, f"tool_{params['name']}")(message, write, **params["arguments"])
        return result and {"result": result}

    def tool_echo(self, message, write, **arguments):
        return text_result(json.dumps(arguments))

    def tool_big(self, message, write, size):
        return text_result("x" * size)

    def tool_flood(self, message, write, count):
        for first in range(0, count, 1000):
            logs = ({"level": "info", "data": f"line {n}"} for n in range(first, min(first + 1000, count)))
            write(
                b"".join(
                    event({"jsonrpc": "2.0", "method": "notifications/message", "params": log})
                    for log in logs
                )
            )
        return text_result("done")

    def tool_slow(self, message, write, primed=False):
        if primed:
            write(b"id: primed\nretry: 10\ndata:\n\n")
        progress = {"progressToken": message["params"]["_meta"]["progressToken"], "progress": 1}
        try:
            while not self.faulty.release.wait(0.02):
                write(event({"jsonrpc": "2.0", "method": "notifications/progress", "params": progress}))
        except OSError:
            self.faulty.hung_up.set()
            raise
        return text_result("late")

    def tool_polled(self, message, write, polls):
        """Ends each stream at once, and gives the result on a later one."""
        primer = b"id: primed\nretry: 1\ndata:\n\n"
        last = event({"jsonrpc": "2.0", "id": message["id"], "result": text_result("resumed")}, "last")
        self.faulty.resumable = iter([primer] * polls + [last]).__next__
        write(primer)

    def tool_silent(self, message, write):
        """Ends its stream with no answer."""
