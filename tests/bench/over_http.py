"""Serves the load server's tools over Streamable HTTP, on 127.0.0.1."""

import subprocess
import sys
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.bench.cases import RunError


@contextmanager
def served(load_server):
    """Gives the URL. The server has a process of its own, as on stdio."""
    command = [sys.executable, "-m", __name__, str(load_server)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (port := server.stdout.readline().strip()):
                raise RunError("the HTTP server did not start")
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.terminate()


class EventStream:
    """Stands in for the load server's stdout: each line becomes an event."""

    def __init__(self, handler):
        self._handler = handler
        self.began = False

    def write(self, lines):
        if not self.began:
            self.began = True
            self._handler.begin(
                HTTPStatus.OK, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
            )
        self.send(b"data: %s\n\n" % lines[:-1].replace(b"\n", b"\n\ndata: "))

    def send(self, chunk):
        self._handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def flush(self):
        """The load server flushes once, after its answer."""
        self.send(b"")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        # Each connection has its own copy, because the load server writes to a global.
        self.load = {"__name__": "load_server"}
        exec(self.server.load_server, self.load)

    def do_POST(self):
        self.load["out"] = stream = EventStream(self)
        with suppress(ConnectionError):
            self.load["Server"](0).handle(self.rfile.read(int(self.headers["Content-Length"])))
            if not stream.began:
                self.begin(HTTPStatus.ACCEPTED, {"Content-Length": "0"})

    def do_GET(self):
        self.begin(HTTPStatus.METHOD_NOT_ALLOWED, {"Content-Length": "0"})

    def begin(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.load_server = compile(Path(sys.argv[1]).read_text(), sys.argv[1], "exec")
        print(listener.server_port, flush=True)
        listener.serve_forever()
