"""Where the secrets are inside a setting, a command line or a URL."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manager.base.secret_names import is_secret_name

# Patterns stay text until they are used: every command imports this module.
URL_PASSWORD = (
    r':(?://|\\+/\\+/)[^\s:/"\\\[@]{0,256}+(?P<at>@[^\s:/"\\@]{1,256}+)?:'
    r"(?!\d+[/?#\\,'])"  # a port
    r'(?P<secret>(?:(?(at)[^\s"@:/\\]|[^\s"@:\\])|\\++[^"n\s]|:(?![/\\])){1,4096}+'
    r"""(?:@(?:[^\s"@?,'\\:/]{0,256}+|[^\s"@?,'\\:.]{0,256}+)(?=@)){0,8}+)@"""  # an unescaped @
)
_SCHEME = r"(?i)\s*(?:(?:bearer|basic|token|bot|apikey|api-key)\s+)?"
_BEARER = r"\bBearer +(?P<secret>[\w.~+/=-]{6,})"
_HEADER = r"\s*([\w-]+):(?!//)[ \t]*"
_NAME = (
    r"""(?<![\w.%-])(?:(?P<flag>--[\w-]++) +(?!-)"""
    r"""|(?P<name>[\w.%-]++)(?:=|\\*["']\s*:\s*(?=\\*["'\d])))"""
)
_VALUE = (
    r"""\\+"(.*?)(?:\\+"|$)|"((?:[^"\\]|\\.)*+)|'([^']*)|\{(?!env:|file:)([^}]*)"""
    r"""|((?:\$\{\{[^{}]*\}\}|[^%s])*+)"""
)
# These give themselves away under any name.
_TOKEN = (
    r"(?<![\w-])(?:gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abpr]-[\w-]{10,}"
    r"|sk[-_](?=[\w-]{0,200}\d)[\w-]{20,}|AKIA[A-Z\d]{16})"
)
_QUERY_SECRETS = ("key", "sig", "signature", "x-amz-signature", "x-goog-signature")


class Span(NamedTuple):
    name: str
    start: int
    end: int


def whole_value(name: str, value: str, start: int = 0) -> Span:
    """A value that is all secret but for a scheme such as `Bearer`."""
    scheme = re.compile(_SCHEME).match(value, start)
    return Span(name, scheme.end() if scheme else start, len(value.rstrip()))


def in_setting(name: str, value: str) -> list[Span]:
    return [whole_value(name, value)] if is_secret_name(name) else in_text(value)


def in_args(args: Sequence[str]) -> Iterator[list[Span]]:
    """The spans of each argument in turn."""
    for before, arg in zip(("", *args), args, strict=False):
        name, equals, _ = arg.partition("=")
        if re.fullmatch(r"-[il]*c|/[cC]|-Command", before):  # a shell's script
            yield in_text(arg)
        elif re.fullmatch(r"--?[\w.-]+", before) and is_secret_name(before) and not arg.startswith("--"):
            yield [whole_value(before.lstrip("-"), arg)]
        elif equals and re.fullmatch(r"[\w.-]+", name) and name.lower() != "pwd" and is_secret_name(name):
            yield [whole_value(name.lstrip("-"), arg, len(name) + 1)]
        else:
            yield in_text(arg)


def in_text(text: str) -> list[Span]:
    """In a header line, URL, connection string, shell command or piece of JSON. In order, and apart."""
    if len(text) < 15 and not re.search("[=:]|Bearer|--", text):
        return []  # as for most words of a config
    found = [Span("password", *match.span("secret")) for match in re.finditer(URL_PASSWORD, text)]
    found += [Span("Bearer", *match.span("secret")) for match in re.finditer(_BEARER, text)]
    found += _pairs(text)
    for header in re.finditer(rf"""(?:^|(?<=[="'])){_HEADER}""", text):
        if is_secret_name(header[1]):
            opener = text[header.start() - 1] if header.start() else "="
            end = text.find(opener, header.end()) if opener != "=" else -1
            start = whole_value(header[1], text, header.end()).start
            found.append(Span(header[1], start, end if end >= 0 else len(text)))
            if end < 0:
                break
    # A URL's user name can be a token, as in https://TOKEN@github.com.
    found += [Span("token", *user.span(1)) for user in re.finditer(r"https?://([\w-]{20,}+)@", text)]
    found += [Span("token", *token.span()) for token in re.finditer(_TOKEN, text)]
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: span.start):
        if spans and span.start <= spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        elif span.start < span.end:
            spans.append(span)
    return spans


def _pairs(text: str) -> Iterator[Span]:
    position = 0
    while pair := re.compile(_NAME).search(text, position):
        name, position = pair["flag"] or pair["name"], pair.end()
        before = text[max(pair.start() - 2, 0) : pair.start()]
        in_query = before.endswith(("?", "&"))
        in_connection_string = before.rstrip().endswith(";") or (not before and ";" in text)
        if in_query:
            secret, stops = name.lower() in _QUERY_SECRETS, r"""&#\s"'"""
        elif in_connection_string:
            secret, stops = name == "PWD", ";"
        else:
            secret, stops = False, r"\s" if pair["flag"] or pair[0].endswith("=") else r"\s,}"
        if (secret or is_secret_name(name)) and (value := re.compile(_VALUE % stops).match(text, position)):
            start, end = value.span(value.lastindex or 0)
            yield Span(name.lstrip("-"), start + whole_value(name, text[start:end]).start, end)
            position = value.end()
