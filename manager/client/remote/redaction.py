"""Finds the secrets in an HTTP exchange by their place, hides them and teaches them to the masker."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_plus

from manager.base import secret_spans
from manager.base.masking import MASK, Masker, is_secret_name
from manager.base.text import size

SHOWN_BODY_BYTES = 16_000
_READ_BODY_BYTES = 64_000  # far more than is shown, so that no secret is cut before it is masked
_LONG_COOKIE = 16  # a shorter one may be a word, and masking it everywhere would garble other text
_OAUTH_SECRETS = ("code_verifier", "device_code", "assertion", "client_assertion")
_URL_HEADERS = ("location", "content-location", "referer")
_PAIR = re.compile(r"(?<![^?&#])([\w.%-]++)=([^&#\s]++)")
_MEMBER = re.compile(r'"([\w.-]{1,100})"\s*:\s*"((?:[^"\\]|\\.)++)')


def redact_url(url: str, masker: Masker) -> str:
    url = _hide(_PAIR, url, masker, has_code=True)
    for name, start, end in reversed(secret_spans.in_text(url)):
        _teach(masker, name, url[start:end])
        url = url[:start] + MASK + url[end:]
    return masker.mask(url)


def redact_headers(headers: Iterable[tuple[bytes, bytes]], masker: Masker) -> list[tuple[str, str]]:
    pairs = ((name.decode("latin-1"), value.decode(errors="replace")) for name, value in headers)
    return [(name, _header(name, value, masker)) for name, value in pairs]


def redact_body(body: bytes, masker: Masker, *, is_refusal: bool = False) -> str:
    """In a refusal, `code` says what went wrong; elsewhere it is an authorization code."""
    text = body[:_READ_BODY_BYTES].decode(errors="replace")
    pattern = _MEMBER if text.lstrip().startswith(("{", "[")) else _PAIR
    text = masker.mask(_hide(pattern, text, masker, has_code=not is_refusal))
    if len(body) <= SHOWN_BODY_BYTES:
        return text
    return f"{text[:SHOWN_BODY_BYTES]}… (cut from {size(len(body))})"


def _header(name: str, value: str, masker: Masker) -> str:
    lower = name.lower()
    if lower in _URL_HEADERS:
        return redact_url(value, masker)
    if lower in ("cookie", "set-cookie"):
        cookies = value.split(";")
        for at, cookie in enumerate(cookies if lower == "cookie" else cookies[:1]):
            label, equals, secret = cookie.partition("=") if "=" in cookie else ("", "", cookie)
            if len(secret) >= _LONG_COOKIE:
                _teach(masker, label.strip(), secret)
            cookies[at] = f"{label}{equals}{MASK}"
        return ";".join(cookies)
    if value and is_secret_name(name) and not lower.startswith("access-control-"):
        start = secret_spans.whole_value(name, value).start
        _teach(masker, name, value[start:])
        return value[:start] + MASK
    return masker.mask(value)


def _hide(pattern: re.Pattern[str], text: str, masker: Masker, *, has_code: bool) -> str:
    def hidden(match: re.Match[str]) -> str:
        name, value = match.groups()
        if not (is_secret_name(name) or name in _OAUTH_SECRETS or (has_code and name == "code")):
            return match[0]
        _teach(masker, name, unquote_plus(value) if pattern is _PAIR else value.replace("\\/", "/"))
        return match[0].removesuffix(value) + MASK

    return pattern.sub(hidden, text)


def _teach(masker: Masker, name: str, value: str) -> None:
    masker.add(f"HTTP {name}", value)  # under its bare name, a resend would put it in a tool's argument
