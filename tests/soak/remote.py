"""The soak's HTTP servers, in a process of their own so that their threads and sockets are not counted."""

import subprocess
import sys
from itertools import cycle, islice

from tests.servers.faulty_http import KINDS, Faulty


class Remotes:
    def __init__(self, count):
        command = [sys.executable, "-m", __name__, str(count)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.urls = self._process.stdout.readline().split()

    def crash(self, url):
        """It drops its connections, forgets its sessions and comes back."""
        print(url, file=self._process.stdin, flush=True)

    def close(self):
        self._process.communicate()


def tool(name, **properties):
    schema = {"type": "object", "properties": {key: {"type": kind} for key, kind in properties.items()}}
    return {"name": name, "inputSchema": schema}


def serve(count):
    servers = {server.url: server for server in map(Faulty, islice(cycle(KINDS), count))}
    for server in servers.values():
        server.tools = [
            tool("echo", text="string"),
            tool("big", size="integer"),
            tool("flood", count="integer"),
            tool("slow"),
        ]
    print(*servers, flush=True)
    for url in sys.stdin:
        servers[url.strip()].kill()
        servers[url.strip()].start()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
