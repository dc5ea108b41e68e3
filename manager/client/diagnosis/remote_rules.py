"""The causes of a failed HTTP exchange. They match the evidence that `remote` writes; the first one wins."""

from manager.client.diagnosis.matching import Fix, Rule

_PROXY_FIX = Fix(
    "Check the address, user and password in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY.",
    alternative="To reach the server directly, add `{host}` to NO_PROXY.",
)
_TRUST_IT = Fix(
    'If you trust its issuer, name the PEM certificate in the entry as `"caFile"`, or with `--ca-file`.',
    alternative="Or add it to the system's certificates, or name the file in NODE_EXTRA_CA_CERTS.",
)


def _failed(kind: str, pattern: str, cause: str, fix: Fix, needs: str = "") -> Rule:
    return Rule(kind, rf"^Failed \((?=.*(?:{pattern}))", cause, fix, needs=needs)


def _status(kind: str, status: str, cause: str, fix: Fix, needs: str = "") -> Rule:
    return Rule(kind, rf"^HTTP (?P<status>{status})\b", cause, fix, needs=needs)


NETWORK = (
    _failed(
        "proxy",
        "Proxy Server could not connect",
        "The proxy cannot reach {address}",
        _PROXY_FIX._replace(advice="Check that the server runs, and at this address as the proxy sees it."),
    ),
    _failed(
        "proxy",
        "ReadTimeout|Malformed reply",
        "The proxy does not answer as a SOCKS5 proxy",
        _PROXY_FIX._replace(advice="Check its port. The address of an HTTP proxy begins with `http://`."),
        needs="^Through the proxy socks",
    ),
    _failed("proxy", "ProxyError", "The proxy did not connect to {address}", _PROXY_FIX),
    _failed(
        "proxy",
        "ConnectionRefusedError|gaierror|ConnectTimeout",
        "The proxy cannot be reached",
        _PROXY_FIX,
        needs="^Through the proxy ",
    ),
    _failed(
        "connection-refused",
        "ConnectionRefusedError",
        "Nothing is listening at {address}",
        Fix(
            "Start the server, and compare the port that it prints with the URL's.",
            alternative="A server in a container must listen on 0.0.0.0 and have its port published.",
        ),
    ),
    _failed(
        "unknown-host",
        "gaierror",
        "The host {host} was not found",
        Fix("Check its spelling in the URL, and your network. A private name may need a VPN."),
    ),
    _failed(
        "https-to-plain-port",
        "WRONG_VERSION_NUMBER|wrong version number|record layer failure|packet length too long",
        "{address} does not speak HTTPS",
        Fix("Check the port. If the server has no TLS, use this URL:", "{with_http}"),
    ),
    _failed(
        "certificate-expired",
        "certificate has expired|certificate is not yet valid",
        "The certificate of {host} is out of date",
        Fix("Renew the server's certificate.", alternative="If it is current, check this computer's clock."),
    ),
    _failed(
        "certificate-wrong-name",
        "(?:Hostname|IP address) mismatch",
        "The server's certificate is not for {host}",
        Fix(
            "Use a name that the certificate lists, or issue one with `{host}` as a subject alternative name."
        ),
    ),
    _failed(
        "certificate-untrusted",
        "self.signed certificate$",
        "The certificate of {host} is self-signed",
        _TRUST_IT,
    ),
    _failed(
        "certificate-untrusted",
        "SSLCertVerificationError",
        "The certificate of {host} is not trusted",
        _TRUST_IT,
    ),
    _failed(
        "unreachable",
        "ConnectTimeout|unreachable|No route to host",
        "{address} cannot be reached",
        Fix("Check the host and port, your network, and any firewall or VPN between you and the server."),
    ),
    _failed(
        "connection-cut",
        "RemoteProtocolError|ReadError|WriteError",
        "The connection to {address} ended without a whole answer",
        Fix(
            "The server may have stopped or crashed: look at its log.",
            alternative="If it never answers, check that the port and `http` or `https` are right.",
        ),
    ),
)

ANSWERS = (
    _status("proxy", "407", "The proxy wants a user and password", _PROXY_FIX),
    Rule(
        "redirect",
        r"^location: (?P<to>.+)",
        "The server redirects to another address",
        Fix("Headers and tokens are never sent on to another origin. If you trust it, use this URL:", "{to}"),
        needs=r"^HTTP 3",
    ),
    _status(
        "unauthorized",
        "401",
        "The server rejected the credentials",
        Fix("Check that the token in the header is complete, is for this server and has not expired."),
        needs="^Sent with ",
    ),
    _status(
        "unauthorized",
        "401",
        "The server wants credentials",
        Fix(
            "Sign in, or give it a token in the entry's headers or with `--header`:",
            "Authorization: Bearer ${{secrets.TOKEN}}",
        ),
    ),
    Rule(
        "forbidden",
        r'^www-authenticate: (?=.*insufficient_scope).*\bscope="(?P<scope>[^"]+)',
        "The token lacks a permission",
        Fix("Sign in again, or use a token, with the scope `{scope}`."),
    ),
    _status(
        "host-refused",
        "40[03]|421",
        "The server does not accept the name {host}",
        Fix("Add `{address}` to its allowed hosts, or use the name that it expects, such as `localhost`."),
        needs=r"(?i)^\| .*invalid host",
    ),
    _status(
        "forbidden",
        "403",
        "The server refuses access",
        Fix("Check what the token or account may do, and whether a firewall or gateway blocks the request."),
    ),
    _status(
        "rate-limited",
        "429",
        "The server is limiting requests",
        Fix("Try again {when}.", alternative="Other clients that use the same token may share the limit."),
    ),
    _status(
        "server-error",
        "50[234]",
        "The server is down, or its gateway cannot reach it (HTTP {status})",
        Fix("Try again {when}. If it is yours, check that it runs and that the gateway points at it."),
    ),
    _status(
        "wrong-transport",
        "40[0456]",
        "This URL does not serve the older SSE transport",
        Fix(
            'If the server speaks Streamable HTTP, set `"type": "http"`, or pass `--transport http`.',
            alternative="Otherwise check the path: that of an SSE server usually ends in `/sse`.",
        ),
        needs=r"^GET .* \(set to SSE\)$",
    ),
    _status(
        "session-lost",
        "404",
        "The server no longer knows this session",
        Fix("Start it again. Behind a load balancer, one session's requests must all reach one instance."),
        needs="^In a session$",
    ),
    _status(
        "not-found",
        "404",
        "There is no MCP server at this path",
        Fix("Check the path against the server's README or log. Most use `/mcp`, older ones `/sse`."),
        needs=r"^\w+ [^?]*/(?:mcp|sse)/?(?:[? ]|$)",
    ),
    _status(
        "not-found",
        "404",
        "There is no MCP server at this path",
        Fix("Most servers answer at `/mcp`. Try this URL:", "{with_mcp}", "Older ones answer at `/sse`."),
    ),
    _status(
        "method-not-allowed",
        "405",
        "This URL does not take MCP requests",
        Fix("Check the path: most servers answer at `/mcp`, and older ones at `/sse`."),
    ),
    _status(
        "server-error",
        r"5\d\d",
        "The server failed (HTTP {status})",
        Fix("The fault is on the server's side: look at its log for this request."),
    ),
    Rule(
        "html-page",
        r"^content-type: text/html",
        "This URL is a web page, not an MCP server",
        Fix(
            "Use the server's MCP endpoint, which usually ends in `/mcp`, not its site or its docs.",
            alternative="If this is the endpoint, a gateway's login page stands in front of it.",
        ),
    ),
    _status(
        "not-mcp",
        r"2\d\d",
        "This URL answers, but not with MCP",
        Fix("Check the path. An MCP server answers with `application/json` or `text/event-stream`."),
    ),
)
