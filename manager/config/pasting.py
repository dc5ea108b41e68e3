"""Reads whatever a README offers for adding a server. Nothing is run."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import quote

from manager.base.errors import DeckError
from manager.base.limits import MAX_PASTE_CHARACTERS
from manager.base.text import count
from manager.config import add_lines, formats, jsonc, shell_words
from manager.config.document import Lines, TextError
from manager.config.editing.draft import Draft
from manager.config.entries import ADDRESS_KEYS, looks_like_entry
from manager.config.model import Source
from manager.config.programs import is_url, program_name, suggested_name
from manager.config.reader import read_text

_UNNAMED = "pasted entry"
_JSON = re.compile(r"""[{\[]|/[/*]|["'“][^"'”\n]*+["'”]\s*+:""")
_TOML_OR_YAML = re.compile(
    r"(?:#.*+\s*+)*+(?:\[|---|[\w.-]++[ \t]++=|mcp_servers\.|(?P<yaml>[\w-]++:\s*?\n))"
)
_LINK = re.compile(
    r"(?:vscode(?:-insiders)?:mcp/install|cursor://[\w.-]+/mcp/install|https://(?:insiders\.)?vscode\.dev/redirect"
    r"|https://(?:www\.)?cursor\.com/(?:\w\w/)?install-mcp)[^\s\"<>]*"
)
_SENTENCE = re.compile(r"[A-Z][a-z]*+,?(?: [\w',]++){2}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_GIVES_ENTRY = re.compile(
    r'"(?:mcp|mcpServers|servers|context_servers|command)"\s*+:'
    r"|mcp_servers\.|mcp-servers:|\bmcp add\b|--add-mcp|mcp/install"
)
_MOST_FENCES = 100
_INSTALLS = re.compile(
    r"(?:npm|pnpm|yarn|pip3?|pipx|brew|cargo|go|uv(?: pip| tool)?) (?:install|add|i)(?!\S)|git clone "
)
_NOTHING = "no server found: paste a config, a command line, a URL or an install link"


def drafts_from(text: str) -> list[Draft]:
    """At least one, or a DeckError that names the line and the cause."""
    if len(text) > MAX_PASTE_CHARACTERS:
        raise DeckError(f"The text is longer than the limit of {count(MAX_PASTE_CHARACTERS, 'character')}.")
    text = _unwrapped(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    try:
        return _read(text)
    except TextError as error:
        raise DeckError(f"Line {Lines(text).at(error.offset)}: {error.cause}") from None


def _unwrapped(text: str) -> str:
    """Without its fence or backticks. What is left stays on its line."""
    if not text.lstrip().startswith("---") and (fences := list(islice(_fences(text), _MOST_FENCES))):
        # A README says how to install before it gives the entry.
        start, end = next((each for each in fences if _GIVES_ENTRY.search(text, *each)), fences[0])
        return "\n" * text.count("\n", 0, start) + text[start:end]
    inline = re.fullmatch(r"(\s*+)`++([^`]++)`++\s*+", text)
    return inline[1] + inline[2] if inline else text


def _fences(text: str) -> Iterator[tuple[int, int]]:
    at = 0
    while len(text) > at and (fenced := formats.first_fence(text, at, len(text))):
        yield fenced
        at = text.find("\n", fenced[1]) + 1 or len(text)


def _read(text: str) -> list[Draft]:
    body = text.strip()
    start = len(text) - len(text.lstrip())
    if _LINK.match(body):
        text = re.sub(r"https://[\w./]+/install-mcp", "cursor://anysphere.cursor-deeplink/mcp/install", text)
        return _from_config(text, "cursor" if "cursor" in body.partition("?")[0] else "vscode")
    if body.startswith(("[", "<a ")) and (link := _LINK.search(text)):  # a badge
        address = link[0].removesuffix(")").replace("&amp;", "&")
        return _read("\n" * text.count("\n", 0, link.start()) + address)
    if other := _TOML_OR_YAML.match(body):
        return _from_config(f"---\n{text}", lines_added=1) if other["yaml"] else _from_config(text)
    if _JSON.match(body):
        return _from_json(text)
    if is_url(url := body.strip("<>\"'")) and len(body.split()) == 1:
        return [Draft(suggested_name("", (), url), "http", url=url, client="deck")]
    if not _SENTENCE.match(body) and (drafts := _from_shell(text)):
        return drafts
    raise TextError(start, _NOTHING)


def _from_json(text: str, client: str = "") -> list[Draft]:
    text = re.sub(r"(?<=\}),\s*+\Z", "", text)  # cut from a longer map
    root = jsonc.parse(text)
    if not isinstance(root, dict) or not _is_one_entry(root):
        return _from_config(text, client)
    entry = text if _has_braces(text) else f"{{{text}\n}}"
    [draft] = _from_config(f'{{"servers": {{"{_UNNAMED}": {entry}\n}}}}', client)
    extra = dict(draft.extra)
    name = extra.pop("name", "")
    name = name if isinstance(name, str) else ""
    return [replace(draft, name=name or suggested_name(draft.command, draft.args, draft.url), extra=extra)]


def _is_one_entry(root: dict[str, object]) -> bool:
    """Not a map with a server that happens to be called `command` or `url`."""
    if looks_like_entry(root.get("transport")):
        return True
    return any(key in root and not looks_like_entry(root[key]) for key in ADDRESS_KEYS)


def _has_braces(text: str) -> bool:
    return bool(re.match(r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+\{", text, re.S))


def _from_config(text: str, client: str = "", lines_added: int = 0) -> list[Draft]:
    catalog = read_text(text, Source("pasted", "Pasted text", client=client))
    for fault in catalog.faults:
        starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        first = starts[lines_added]
        raise TextError(
            max(starts[min(fault.line, len(starts)) - 1] - first, 0), fault.cause.removeprefix("skipped ")
        )
    if not catalog.servers:
        raise TextError(len(text) - len(text.lstrip()), _NOTHING)
    return [Draft.of(server) for server in catalog.servers]


def _from_shell(text: str) -> list[Draft]:
    added: list[Draft] = []
    started: list[tuple[int, Draft]] = []
    exported: dict[str, str] = {}
    cwd = ""
    for offset, words in shell_words.split(text):
        words[0] = re.sub(r"^\$\{env:(\w+)\}=", r"\1=", words[0])  # PowerShell's assignment
        if words[0] in ("export", "set", "env"):
            words = words[1:]
        first = next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
        env, words = add_lines.variables(words[:first]), words[first:]
        if not words:
            exported |= env
        elif words[0] == "cd":
            cwd = _after_cd(cwd, words, offset)
        elif add_lines.is_add_line(words):
            added += _from_add_line(words, offset)
        elif not words[0].strip() or words[0].startswith("-"):
            raise TextError(offset, "this does not start with a program; is a \\ missing on the line above?")
        else:
            started.append((offset, from_words("", words, {**exported, **env}, cwd)))
    if not added and len(started) > 1:
        raise TextError(started[1][0], "a second command; paste only the one that starts the server")
    return added or [each for _, each in started if not _INSTALLS.match(" ".join((each.command, *each.args)))]


def _after_cd(cwd: str, words: list[str], offset: int) -> str:
    folders = [word for word in words[1:] if word.lower() != "/d"] or words[1:]  # cmd's switch for the drive
    if len(folders) != 1:
        raise TextError(offset, "cd takes one folder; put && between it and the command")
    is_rooted = re.match(r"[/\\~$]|[A-Za-z]:", folders[0])
    return folders[0] if is_rooted or not cwd else f"{cwd.rstrip('/')}/{folders[0]}"


def from_words(name: str, words: list[str], env: dict[str, str], cwd: str) -> Draft:
    command, *args = words
    if re.fullmatch(r"[\w.-]{2,}:(?:\d+(?:/.*)?)?", command):  # localhost:3000/mcp, or a label before a URL
        raise DeckError("A URL starts with http:// or https://. Give the whole address.")
    name = name or suggested_name(command, args)
    return Draft(name, command=command, args=tuple(args), env=env, cwd=cwd, client="deck")


def _from_add_line(words: list[str], offset: int) -> list[Draft]:
    try:
        name, entry = add_lines.read(words)
        if not name:
            return _from_config(f"vscode:mcp/install?{quote(str(entry), errors='replace')}", "vscode")
        drafts = _from_json(entry if isinstance(entry, str) else json.dumps(entry))
    except TextError as error:
        raise TextError(offset, error.cause) from None
    except DeckError as error:
        raise TextError(offset, f"{program_name(words[0])}: {error}") from None
    return [replace(drafts[0], name=name)] if len(drafts) == 1 else drafts
