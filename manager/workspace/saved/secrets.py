"""Secret arguments as `${secrets.NAME}` references, and back."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from manager.base.errors import DeckError
from manager.base.masking import MASK
from manager.schema.values import encode, is_number, parse_number, walk
from manager.workspace.history.masks import mask_arguments
from manager.workspace.saved.model import SavedCall
from manager.workspace.server import Server

# Each pair of dollars is a literal one; an odd one left over makes it a reference.
_BRACES = r"\{secrets\.(?P<name>\w+)(?P<number>:number)?\}"
_REFERENCE = re.compile(rf"(?<!\$)(?P<dollars>\$++){_BRACES}")
_DOLLARS = re.compile(rf"(?<!\$)\$++(?={_BRACES})")


def with_references(
    server: Server, tool_name: str, arguments: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The arguments as they may be written down, and the values that were taken out, by name."""
    taken: dict[str, str] = {}
    known = {value: name for name, value in server.masker.secrets.items()}

    def name_for(secret: str, key: str) -> str:
        stem = re.sub(r"\W+", "_", known.get(secret, key), flags=re.ASCII).strip("_").upper() or "SECRET"
        name, number = stem, 1
        while name in taken and (taken[name] != secret or MASK in secret):
            name = f"{stem}_{(number := number + 1)}"
        taken[name] = secret
        return name

    def convert(value: Any, masked: Any, key: str) -> Any:
        if isinstance(value, dict):
            if not isinstance(masked, dict) or list(value) != list(masked):
                raise DeckError("A key of the arguments holds a secret, so the call cannot be saved.")
            return {name: convert(member, masked[name], name) for name, member in value.items()}
        if isinstance(value, list):
            return [convert(item, hidden, key) for item, hidden in zip(value, masked, strict=True)]
        if is_number(value) and isinstance(masked, str):
            return f"${{secrets.{name_for(encode(value).decode(), key)}:number}}"
        if not isinstance(value, str):
            return value
        *parts, last = _split(value, masked)
        pieces = [
            f"{_escaped(text, before_reference=True)}${{secrets.{name_for(secret, key)}}}"
            for text, secret in zip(parts[::2], parts[1::2], strict=True)
        ]
        return "".join([*pieces, _escaped(last)])

    written = convert(arguments, mask_arguments(server, tool_name, arguments), "")
    return written, {name: secret for name, secret in taken.items() if MASK not in secret}


def needed(call: SavedCall) -> list[str]:
    texts = (part for _, part in walk(call.arguments) if isinstance(part, str))
    matches = (match for text in texts for match in _REFERENCE.finditer(text))
    return list(dict.fromkeys(match["name"] for match in matches if len(match["dollars"]) % 2))


def from_environment(names: Iterable[str]) -> dict[str, str]:
    """Only for the person's own calls, or with their leave: a file may name any variable."""
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def filled(call: SavedCall, values: Mapping[str, str]) -> dict[str, Any]:
    """`values` has all that is `needed`."""

    def substitute(match: re.Match[str]) -> str:
        literal, refers = divmod(len(match["dollars"]), 2)
        return "$" * literal + (values[match["name"]] if refers else match[0].lstrip("$"))

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(member) for key, member in value.items()}
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, str):
            return value
        text = _REFERENCE.sub(substitute, value)
        if MASK in text:
            raise call.fault(f"an argument holds the mask {MASK}: write ${{secrets.NAME}} in its place")
        whole = _REFERENCE.fullmatch(value)
        if not (whole and whole["number"] and whole["dollars"] == "$"):
            return text
        try:
            return parse_number(text)
        except DeckError:
            raise call.fault(f"the secret {whole['name']} must be a number") from None

    return dict(fill(call.arguments))


def hide(server: Server, values: Mapping[str, str]) -> None:
    """Before they are sent, since a reference may stand under a name that does not look secret."""
    for name, value in values.items():
        server.masker.add(name, value)


def _split(value: str, masked: str) -> list[str]:
    """Plain text and secrets by turns, beginning and ending with plain text."""
    first, *rest = masked.split(MASK)
    parts, at = [first], len(first)
    for number, text in enumerate(rest, 1):
        end = len(value) - len(text) if number == len(rest) else value.find(text, at + 1)
        parts += [value[at:end], text]
        at = end + len(text)
    return parts if "".join(parts) == value else ["", value, ""]


def _escaped(text: str, *, before_reference: bool = False) -> str:
    text = _DOLLARS.sub(lambda match: match[0] * 2, text)
    return text + text[len(text.rstrip("$")) :] if before_reference else text
