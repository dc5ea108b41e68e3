"""An HTTP server on 127.0.0.1 that gives every request the same answer, and certificates for it."""

import datetime
import ipaddress
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "canned", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "echo", "description": "Echoes.", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, self.headers, body))
        status, headers, reply = self.server.answer or _as_mcp(self.command, body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_DELETE = do_CONNECT = answer

    def log_message(self, *_):
        pass


def _as_mcp(method, body):
    if method != "POST":
        return 405, {}, b""
    message = json.loads(body)
    if "id" not in message:
        return 202, {}, b""
    result = RESULTS.get(message["method"])
    outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    reply = json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome})
    return 200, {"Content-Type": "application/json"}, reply.encode()


@contextmanager
def canned(status=None, headers=None, body=b"", pem=None):
    """With no status, it is a small MCP server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests = status and (status, headers or {}, body), []
        server.url = f"http{'s' if pem else ''}://127.0.0.1:{server.server_port}"
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def certificate(path, address="127.0.0.1", days=1):
    """Self-signed, with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    span = (now - datetime.timedelta(days=9), now + datetime.timedelta(days=days))
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *span)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    signed = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return path
