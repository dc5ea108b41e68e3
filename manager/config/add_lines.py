"""The commands with which other clients add a server: `claude mcp add ...` and its like."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.config.programs import is_url, program_name

_EDITORS = ("code", "code-insiders", "codium", "cursor")
_OPTIONS = {
    **dict.fromkeys(("-e", "--env"), "env"),
    **dict.fromkeys(("-H", "--header"), "headers"),
    **dict.fromkeys(("-t", "--transport", "--type"), "type"),
    "--url": "url",
    "--bearer-token-env-var": "bearer_token_env_var",
    **dict.fromkeys(("-s", "--scope", "--timeout", "--description"), "unused"),
}
_CLAUDES_OPTIONS = frozenset(("-e", "--env", "-H", "--header", "-t", "--transport", "-s", "--scope"))
_SWITCHES = ("--trust",)
# Claude Code's -e and -H take any number of values.
_ANOTHER = {"env": re.compile(r"[A-Za-z_]\w*="), "headers": re.compile(r"[\w-]+:(?!//|\\)")}


def is_add_line(words: list[str]) -> bool:
    if program_name(words[0]) in _EDITORS:
        return any(word.partition("=")[0] == "--add-mcp" for word in words)
    clients = ("claude", "codex", "gemini", "copilot")
    return program_name(words[0]) in clients and words[1:3] in (["mcp", "add"], ["mcp", "add-json"])


def read(words: list[str]) -> tuple[str, dict[str, Any] | str]:
    """The name, and the entry: as fields, or as the JSON text that the line holds."""
    if program_name(words[0]) in _EDITORS:
        payload = next((word for word in words if "{" in word), "")
        return "", payload.removeprefix("--add-mcp=")
    options, rest = _options(words[3:], after_command=_has_late_options(words))
    if len(rest) < (1 if options["url"] else 2):
        raise DeckError("the line needs a name, and then a command or URL")
    name, *target = rest
    if words[2] == "add-json":
        return name, target[0]
    entry: dict[str, Any] = {"env": variables(options["env"]), "headers": headers(options["headers"])}
    entry |= {key: options[key][-1] for key in ("type", "url", "bearer_token_env_var") if options[key]}
    if target:
        entry |= {"url": target[0]} if is_url(target[0]) else {"command": target[0], "args": target[1:]}
    return name, {key: value for key, value in entry.items() if value}


def _has_late_options(words: list[str]) -> bool:
    """Whether the client takes its own options, and `--`, from after the server's command too.

    Claude Code does, but refuses an option that it does not know: such a line means them for the server.
    """
    flags = (word.partition("=")[0] for word in takewhile("--".__ne__, words) if word.startswith("-"))
    if program_name(words[0]) == "claude":
        return _CLAUDES_OPTIONS.issuperset(flags) and "docker" not in words  # which has an --env too
    return program_name(words[0]) == "gemini"


def variables(pairs: Iterable[str]) -> dict[str, str]:
    return dict(_pair(pair, "=", "a variable is written NAME=VALUE") for pair in pairs)


def headers(lines: Iterable[str]) -> dict[str, str]:
    pairs = (_pair(line, ":", 'a header is written "Name: value"') for line in lines)
    return {name: value.strip() for name, value in pairs}


def _pair(text: str, separator: str, rule: str) -> tuple[str, str]:
    name, found, value = text.partition(separator)
    if not found or len(name.split()) != 1:
        raise DeckError(rule)  # the text may be a secret, so it is not quoted
    return name.strip(), value


def _options(words: list[str], after_command: bool) -> tuple[dict[str, list[str]], list[str]]:
    options: dict[str, list[str]] = defaultdict(list)
    rest: list[str] = []
    key = ""
    remaining = iter(words)
    for word in remaining:
        flag, has_value, value = word.partition("=")
        in_command = len(rest) >= 2 and not is_url(rest[1]) and not rest[1].startswith("{")
        if word == "--" and (after_command or not in_command):
            rest += remaining
        elif in_command and not after_command:
            rest.append(word)
        elif flag in _OPTIONS:
            key = _OPTIONS[flag]
            options[key].append(value if has_value else next(remaining, ""))
            continue
        elif key in _ANOTHER and _ANOTHER[key].match(word):
            options[key].append(word)
            continue
        elif word in _SWITCHES:
            pass
        elif word.startswith("-") and not in_command:
            raise DeckError(f"the option {one_line(flag, 40)} is not understood; take it out")
        else:
            rest.append(word)
        key = ""
    return options, rest
