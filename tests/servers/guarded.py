"""An MCP server on 127.0.0.1 that wants OAuth, with its own authorization server. Tests bend its rules."""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp"


class Guarded(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        self.resource = {"resource": self.url, "authorization_servers": [self.origin]}
        self.metadata = {
            "issuer": self.origin,
            "authorization_endpoint": f"{self.origin}/authorize",
            "token_endpoint": f"{self.origin}/token",
            "registration_endpoint": f"{self.origin}/register",
            "revocation_endpoint": f"{self.origin}/revoke",
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["client_secret_basic"],
        }
        self.clients = {}  # ID -> secret, public key, or None for a public client
        self.access, self.refresh, self.codes = {}, {}, {}  # each -> what it was granted for
        self.secrets = []  # all that must never be stored
        self.authorizations, self.grants, self.calls = [], [], []
        self.denies = False
        self.withheld = set()  # scopes
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def new_secret(self):
        self.secrets.append(secrets.token_urlsafe(18))
        return self.secrets[-1]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=None, headers=()):
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for header in [("Content-Type", "application/json"), ("Content-Length", len(data)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path == RESOURCE_METADATA:
            return self.reply(200, server.resource)
        if address.path == "/.well-known/oauth-authorization-server":
            return self.reply(200, server.metadata)
        if address.path != "/authorize":
            return self.reply(405 if address.path == "/mcp" else 404)
        asked = dict(parse_qsl(address.query))
        server.authorizations.append(asked)
        server.codes[code := server.new_secret()] = asked
        answer = {"error": "access_denied"} if server.denies else {"code": code}
        back = f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"
        return self.reply(302, headers=[("Location", back)])

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/register":
            client = f"client-{len(server.clients)}"
            server.clients[client] = server.new_secret()
            self.reply(201, json.loads(body) | {"client_id": client, "client_secret": server.clients[client]})
        elif self.path == "/token":
            self.give_token(dict(parse_qsl(body)))
        elif self.path == "/revoke":
            server.refresh.pop(dict(parse_qsl(body))["token"], None)
            self.reply(200)
        else:
            self.serve_mcp(json.loads(body))

    def knows_client(self, form):
        clients = self.server.clients
        if basic := self.headers.get("Authorization", "").removeprefix("Basic "):
            self.server.secrets.append(basic)
            client, _, secret = base64.b64decode(basic).decode().partition(":")
            return clients.get(client) == secret
        if assertion := form.get("client_assertion"):
            self.server.secrets.append(assertion)
            claims = jwt.decode(assertion, clients[form["client_id"]], ["ES256"], audience=self.server.origin)
            return claims["sub"] == form["client_id"]
        return clients.get(form["client_id"], "") is None

    def give_token(self, form):
        server, asked = self.server, form
        server.grants.append(form["grant_type"])
        if not self.knows_client(form):
            return self.reply(401, {"error": "invalid_client", "error_description": "Who are you?"})
        if form["grant_type"] == "refresh_token":
            asked = server.refresh.pop(form["refresh_token"], None)
        elif form["grant_type"] == "authorization_code":
            server.secrets.append(form["code_verifier"])
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            asked = server.codes.pop(form["code"])
            asked = asked if asked["code_challenge"] == proof.decode().rstrip("=") else None
        elif form["grant_type"].endswith(":jwt-bearer") and form["assertion"] not in server.secrets:
            asked = None
        if asked is None or form["resource"] != server.url:
            return self.reply(400, {"error": "invalid_grant"})
        scopes = set(asked.get("scope", "").split()) - server.withheld
        access, refresh = server.new_secret(), server.new_secret()
        server.access[access], server.refresh[refresh] = scopes, asked
        tokens = {"access_token": access, "refresh_token": refresh, "scope": " ".join(scopes)}
        return self.reply(200, tokens | {"token_type": "Bearer", "expires_in": 3600})

    def refuse(self, status, why):
        challenge = f'Bearer {why}, resource_metadata="{self.server.origin}{RESOURCE_METADATA}"'
        self.reply(status, headers=[("WWW-Authenticate", challenge)])

    def serve_mcp(self, message):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.server.access:
            return self.refuse(401, 'scope="read"')
        if "id" not in message:
            return self.reply(202)
        if message["method"] == "tools/call":
            tool = message["params"]["name"]
            if tool == "write" and "write" not in self.server.access[token]:
                return self.refuse(403, 'error="insufficient_scope", scope="write"')
            self.server.calls.append(tool)
        info = {"name": "guarded", "version": "1"}
        result = {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": info,
            },
            "tools/list": {
                "tools": [{"name": n, "inputSchema": {"type": "object"}} for n in ("read", "write")]
            },
            "tools/call": {"content": [{"type": "text", "text": f"done with {token}"}]},
        }.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        return self.reply(200, {"jsonrpc": "2.0", "id": message["id"], **answer})
