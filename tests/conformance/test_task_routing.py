"""The suite has no client scenario for the tasks extension. This is that extension's rule for HTTP."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import until

TASK = {"taskId": "job-7", "status": "working", "pollIntervalMs": 50, "ttlMs": None}
QUESTION = {
    "method": "elicitation/create",
    "params": {"message": "Go?", "requestedSchema": {"type": "object"}},
}
CACHING = {"ttlMs": 0, "cacheScope": "private"}
RESULTS = {
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **CACHING},
    "tools/list": {"tools": [{"name": "build", "inputSchema": {"type": "object"}}], **CACHING},
    "tools/call": TASK | {"resultType": "task"},
    "tasks/get": TASK | {"status": "input_required", "inputRequests": {"go": QUESTION}},
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.names[request["method"]] = self.headers["Mcp-Name"]
        result = {"resultType": "complete"} | RESULTS.get(request["method"], {})
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "result": result}).encode())


@pytest.fixture
def builder():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.names = {}
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        yield listener
        listener.shutdown()


async def test_requests_about_a_task_name_it_in_a_header(builder, open_workspace):
    workspace = await open_workspace(
        ci={"type": "http", "url": f"http://127.0.0.1:{builder.server_port}/mcp"}
    )
    server = workspace.find("ci")
    await server.start()
    call = server.call_tool("build", {})
    await until(lambda: "tasks/update" in builder.names or call.outcome)
    call.cancel()
    await call.wait()
    await until(lambda: "tasks/cancel" in builder.names, seconds=10)
    named = {method: name for method, name in builder.names.items() if method.startswith("tasks/")}
    assert named == {"tasks/get": "job-7", "tasks/update": "job-7", "tasks/cancel": "job-7"}
