"""Sending a recorded request again, or one that the person wrote."""

from typing import Any

from manager.base.errors import DeckError
from manager.base.masking import MASK
from manager.schema.values import decode, encode
from manager.workspace.call import Call
from manager.workspace.history.masks import refill
from manager.workspace.server import Server

BLANK_REQUEST = '{\n  "jsonrpc": "2.0",\n  "id": 1,\n  "method": "tools/list",\n  "params": {}\n}'

_STAMP = "io.modelcontextprotocol/"


def editable(server: Server, line: bytes) -> str:
    """A recorded message, less what belonged to its own connection, with secrets filled in where known."""
    message = _message(line)
    if message is None:
        return line.decode(errors="replace")
    params = message.get("params")
    if isinstance(params, dict):
        if isinstance(meta := params.pop("_meta", None), dict):
            own = {
                key: value
                for key, value in meta.items()
                if key != "progressToken" and not key.startswith(_STAMP)
            }
            params |= {"_meta": own} if own else {}
        if isinstance(params.get("arguments"), dict):
            arguments, missing = refill(server, params["arguments"])
            params["arguments"] = params["arguments"] if missing else arguments
    return encode(message, indent=2).decode()


def tool_call(server: Server, line: bytes) -> tuple[str, dict[str, Any], list[str]]:
    """The tool and arguments of a recorded call, and the pointers of the secrets that were left out."""
    match _message(line):
        case {"params": {"name": str(name), **rest}}:
            arguments = rest.get("arguments")
            return name, *refill(server, arguments if isinstance(arguments, dict) else {})
    raise DeckError("That record names no tool.")


def as_call(server: Server, text: str) -> Call | None:
    """The request in the text, for the connection to number and stamp. None if it is anything else."""
    _refuse_masks(text)
    message = _message(text.encode(errors="replace")) or {}
    method, params = message.get("method"), message.get("params", {})
    if "id" not in message or not isinstance(method, str) or not isinstance(params, dict):
        return None
    name = params.get("name")
    return Call(
        method, params, server.tool(name) if method == "tools/call" and isinstance(name, str) else None
    )


def is_notification(text: str) -> bool:
    message = _message(text.encode(errors="replace")) or {}
    return isinstance(message.get("method"), str) and "id" not in message


def send_as_typed(server: Server, text: str) -> None:
    """As one line, whatever it holds. Any answer is only in the traffic."""
    if call := as_call(server, text):  # it also refuses a mask
        server.learn_marked(call)
    line = "".join(part.strip() for part in text.split("\n"))
    server.connection.link.write(line.encode(errors="replace") + b"\n")


def _refuse_masks(text: str) -> None:
    if MASK in text:
        raise DeckError(f"{MASK} stands for a secret that was not kept. Type the real value in its place.")


def _message(data: bytes) -> dict[str, Any] | None:
    try:
        message = decode(data)
    except DeckError:
        return None
    return message if isinstance(message, dict) else None
