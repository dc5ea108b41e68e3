"""Writes a failed HTTP exchange out as evidence, and weighs it."""

import re
from dataclasses import replace
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from manager.base.masking import is_secret_name
from manager.base.text import age, one_line
from manager.client.diagnosis.case import Case
from manager.client.diagnosis.matching import first_match
from manager.client.diagnosis.model import Diagnosis
from manager.client.diagnosis.remote_rules import ANSWERS, NETWORK
from manager.client.remote.failures import Answered, NetworkFailure, authority
from manager.client.remote.redaction import redact_body, redact_headers, redact_url

BODY_LINES = 4
_TELLING_HEADERS = ("content-type", "location", "www-authenticate", "retry-after", "allow")


def explain(plain: Diagnosis, error: Answered | NetworkFailure, case: Case) -> Diagnosis:
    if isinstance(error, Answered):
        url, brief = str(error.request.url), "not MCP" if error.status < 300 else f"HTTP {error.status}"
        lines, wait = _answer(error, case), error.response.headers.get("retry-after", "")
    else:
        url, brief = error.url, "no connection"
        lines, wait = _failure(error, case), ""
    shown = redact_url(url, case.masker)
    base, mark, query = shown.partition("?")
    values = {
        "address": authority(url),
        "host": re.sub(r":\d*$", "", authority(url)),
        "with_http": shown.replace("https:", "http:", 1),
        "with_mcp": f"{base.rstrip('/')}/mcp{mark}{query}",
        "when": _when(wait),
    }
    plain = replace(plain, brief=brief, evidence=lines)
    rules = ANSWERS if isinstance(error, Answered) else NETWORK
    found = first_match(rules, plain, replace(case, stdout=(), stderr=lines), values)
    if not found:
        return plain
    return replace(found, evidence=lines, telling=lines.index(found.evidence[found.telling or 0]))


def _answer(error: Answered, case: Case) -> tuple[str, ...]:
    request, response, masker = error.request, error.response, case.masker
    redact_headers(request.headers.raw, masker)  # teaches it what the body may echo
    setting = " (set to SSE)" if case.launch.transport == "sse" else ""
    lines = [f"{request.method} {redact_url(str(request.url), masker)}{setting}", *_proxy(str(request.url))]
    if credentials := [name for name in request.headers if is_secret_name(name)]:
        lines.append(f"Sent with {', '.join(credentials)}")
    if "mcp-session-id" in request.headers:
        lines.append("In a session")
    lines.append(f"HTTP {error.status} {response.reason_phrase}")
    headers = [(name.lower(), value) for name, value in redact_headers(response.headers.raw, masker)]
    lines += [f"{name}: {value}" for name, value in headers if name in _TELLING_HEADERS]
    body = redact_body(error.body, masker, is_refusal=True)
    lines += [f"| {one_line(line)}" for line in body.splitlines() if line.strip()][:BODY_LINES]
    return tuple(one_line(line, 500) for line in lines)


def _failure(error: NetworkFailure, case: Case) -> tuple[str, ...]:
    kinds = dict.fromkeys(type(each).__name__ for each in (error.chain[0], error.chain[-1]))
    failed = f"Failed ({', '.join(kinds)}): {error.reason}"
    return redact_url(error.url, case.masker), *_proxy(error.url), failed


def _proxy(url: str) -> list[str]:
    proxies = getproxies()
    proxy = proxies.get(urlsplit(url).scheme) or proxies.get("all")
    if not proxy or proxy_bypass(authority(url)):
        return []
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    return [f"Through the proxy {proxy.partition('://')[0].lower()}://{authority(proxy)}"]


def _when(retry_after: str) -> str:
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return f"in {age(int(retry_after))}"
    return f"after {one_line(retry_after, 40)}" if retry_after else "later"
