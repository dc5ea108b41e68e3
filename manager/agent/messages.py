"""What a model is sent. It is made from the entries each time, so it is valid wherever they end."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from manager.agent.entries import AssistantText, Entry, ToolCall, UserText
from manager.agent.toolbox import MAX_NAME, legal_name
from manager.base import rawjson
from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.client.replies import members
from manager.schema.values import decode
from manager.workspace import results
from manager.workspace.call import Answered, Lost, Outcome, Refused
from manager.workspace.tools import Tool

MAX_RESULT_CHARACTERS = 40_000
MAX_INSTRUCTION_CHARACTERS = 8_000
NO_RESULT = "The call was stopped before it had a result."

_SECRET_ROOM = 16_000  # read past the cut, so that a secret across it is still recognised
_NO_ARGUMENTS = msgspec.Raw(b'{"type":"object","properties":{}}')
_EDITED = "The user changed the arguments before the call ran.\n"

Message = dict[str, Any]


def masked(maskers: Iterable[Masker], text: str) -> str:
    for masker in maskers:
        text = masker.mask(text)
    return text


def request(model: str, messages: list[Message], tools: Sequence[str] = (), **options: object) -> bytes:
    """`tools` are JSON texts, so that the numbers in their schemas stay as the server wrote them."""
    body = {"model": model, "messages": messages, "stream": True, "stream_options": {"include_usage": True}}
    text = json.dumps(body | options, ensure_ascii=False)
    if tools:
        text = f'{text[:-1]}, "tools": [{",".join(tools)}]}}'
    return text.encode(errors="replace")


def declaration(name: str, tool: Tool) -> str:
    schema = members(tool.raw).get("inputSchema", _NO_ARGUMENTS)
    parameters = schema if rawjson.kind(schema) == "object" else _NO_ARGUMENTS
    function = {"name": name, "description": tool.description, "parameters": parameters}
    return msgspec.json.encode({"type": "function", "function": function}).decode(errors="replace")


def system(instructions: Mapping[str, str], maskers: Sequence[Masker]) -> list[Message]:
    """What the servers say about using their tools."""
    sections = [
        f"The MCP server {name} says:\n{_cut(text, MAX_INSTRUCTION_CHARACTERS, maskers)}"
        for name, text in instructions.items()
        if text
    ]
    return [{"role": "system", "content": "\n\n".join(sections)}] if sections else []


def history(entries: Iterable[Entry]) -> list[Message]:
    messages: list[Message] = []
    asking: Message = {}
    for entry in entries:
        last_role = messages[-1]["role"] if messages else ""
        if isinstance(entry, UserText | AssistantText) and entry.text:
            role = "user" if isinstance(entry, UserText) else "assistant"
            if role == last_role:  # some models' templates insist that the two take turns
                messages[-1]["content"] += f"\n\n{entry.text}"
            else:
                messages.append({"role": role, "content": entry.text})
        elif isinstance(entry, ToolCall):
            if entry.opens_turn or last_role != "tool":
                if last_role != "assistant":
                    messages.append({"role": "assistant", "content": ""})
                asking = messages[-1]
            function = {"name": legal_name(entry.model_name)[:MAX_NAME], "arguments": _replayed(entry)}
            asking.setdefault("tool_calls", []).append(
                {"id": entry.id, "type": "function", "function": function}
            )
            told = (_EDITED if entry.edited else "") + (entry.result or NO_RESULT)
            messages.append({"role": "tool", "tool_call_id": entry.id, "content": told})
    return messages


def read_arguments(text: str) -> dict[str, Any]:
    arguments = decode(text) if text.strip() else {}
    if not isinstance(arguments, dict):
        raise DeckError("They must be a JSON object.")
    return arguments


def _replayed(entry: ToolCall) -> str:
    """Some endpoints refuse a history that holds malformed arguments."""
    try:
        return entry.arguments_text if read_arguments(entry.arguments_text) else "{}"
    except DeckError:
        return "{}"


def outcome_text(outcome: Outcome, maskers: Sequence[Masker]) -> str:
    match outcome:
        case Answered(result, is_error):
            text = ("The tool reported an error:\n" if is_error else "") + _result_text(result)
        case Refused(code, message):
            text = f"The server refused the call: {message} (code {code})"
        case Lost(reason, stderr):
            text = f"{reason}\n{stderr}".strip()
        case _:
            text = NO_RESULT
    return _cut(text, MAX_RESULT_CHARACTERS, maskers)


def _result_text(result: msgspec.Raw) -> str:
    """Of a large result, only somewhat more than will be kept."""
    room, parts = MAX_RESULT_CHARACTERS + _SECRET_ROOM, []
    try:
        folded = results.without_repeats(result) if len(result) <= results.SMALL_BYTES else None
        for block in folded or results.blocks(result, "tools/call"):
            if not (block.repeat or isinstance(block, results.Metadata)):
                parts.append(results.opening(block, 13 * max(room, 16)))  # an escaped pair has 12 bytes
                if (room := room - len(parts[-1]) - 1) < -1:
                    break
    except rawjson.NotJsonError as error:
        parts.append(f"The rest of the result cannot be read: {error}")
    return "\n".join(parts) or "The result is empty."


def _cut(text: str, limit: int, maskers: Sequence[Masker]) -> str:
    hidden = masked(maskers, text[: limit + _SECRET_ROOM])
    keep = min(limit, max(len(hidden) - _SECRET_ROOM, 0)) if len(text) > limit + _SECRET_ROOM else limit
    if len(hidden) <= keep:
        return hidden
    return f"{hidden[:keep]}\n[Cut: only the first {keep:,} characters are shown.]"
