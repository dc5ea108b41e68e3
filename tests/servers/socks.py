"""A SOCKS5 proxy on 127.0.0.1. Whatever host it is asked for, it connects to that port of 127.0.0.1."""

import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

SUCCEEDED, REFUSED = 0, 5


@contextmanager
def socks_proxy(login=None):
    """`login` is a user and password. The proxy's `asked` holds each host that was named to it."""
    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads, proxy.handle_error = True, lambda *_: None  # a client that hangs up
        proxy.login, proxy.asked, proxy.address = login, [], f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class Handler(BaseRequestHandler):
    def read(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def counted(self):
        return self.read(self.read(1)[0])

    def admits(self):
        self.read(1)
        method = 2 if self.server.login else 0
        is_offered = method in self.counted()
        self.request.sendall(bytes([5, method if is_offered else 0xFF]))
        if not (is_offered and self.server.login):
            return is_offered
        self.read(1)
        is_known = (self.counted().decode(), self.counted().decode()) == self.server.login
        self.request.sendall(bytes([1, not is_known]))
        return is_known

    def handle(self):
        if not self.admits():
            return
        is_name = self.read(4)[3] == 3
        self.server.asked.append(self.counted().decode() if is_name else socket.inet_ntoa(self.read(4)))
        with socket.socket() as onward:
            failed = onward.connect_ex(("127.0.0.1", int.from_bytes(self.read(2))))
            self.request.sendall(bytes([5, REFUSED if failed else SUCCEEDED, 0, 1, 0, 0, 0, 0, 0, 0]))
            if not failed:
                threading.Thread(target=relay, args=(onward, self.request), daemon=True).start()
                relay(self.request, onward)


def relay(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
