import json

from manager.base.masking import Masker
from manager.traffic.records import Query
from manager.workspace.problems import analyse_all

OBJECT = {"type": "object"}
META = "io.modelcontextprotocol/"


def found(store):
    """The stored problems, in the order of their records."""
    reader = store.reader()
    try:
        return [each for ids in reader.matches(Query()) for record in ids for each in reader.problems(record)]
    finally:
        reader.close()


def analysed(store):
    analyse_all(store)
    return found(store)


class Talk:
    """Records a run from both sides."""

    def __init__(self, store, secret=None, tap=False):
        masker = Masker()
        if secret:
            masker.add("API_KEY", secret)
        self.recorder = store.recorder("key", "demo", masker, tap=tap)
        self.recorder.event("started", "pid 1")
        self.last_id = 100
        self.stamp = {}

    def client(self, line=None, **message):
        self.recorder.to_server(_line(line, message))

    def server(self, line=None, **message):
        self.recorder.from_server(_line(line, message))

    def ask(self, method, **params):
        self.last_id += 1
        self.client(id=self.last_id, method=method, params={**params, **self.stamp})
        return self.last_id

    def exchange(self, method, result, **params):
        self.server(id=self.ask(method, **params), result=result)
        return self

    def open(self, server=None, client=None, revision="2025-11-25"):
        server = {"tools": {}} if server is None else server
        result = {"protocolVersion": revision, "capabilities": server, "serverInfo": {"name": "demo"}}
        return self.exchange("initialize", result, capabilities=client or {})

    def discover(self, client=None):
        meta = {f"{META}protocolVersion": "2026-07-28", f"{META}clientCapabilities": client or {}}
        self.stamp = {"_meta": meta}
        result = {
            "supportedVersions": ["2026-07-28"],
            "capabilities": {"tools": {}},
            "resultType": "complete",
        }
        return self.exchange("server/discover", result)

    def lists(self, *tools):
        return self.exchange(
            "tools/list", {"tools": [{"name": "t", "inputSchema": OBJECT, **t} for t in tools]}
        )

    def call(self, **result):
        return self.exchange("tools/call", {"content": [], **result}, name="t")


def _line(line, message):
    return (json.dumps({"jsonrpc": "2.0", **message}) if line is None else line).encode() + b"\n"
