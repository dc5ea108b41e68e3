"""The "Install in VS Code" and "Add to Cursor" links of a README."""

import base64
from urllib.parse import unquote

from manager.config import jsonc
from manager.config.document import Span, Table, TextError


def parse(link: str, offset: int) -> Table:
    """A document with one server under `servers`, all of it placed at `offset`."""
    try:
        name, entry, inputs = _payload(link)
    except TextError as error:
        raise TextError(offset, f"the install link is damaged: {error.cause}") from None
    except ValueError:
        raise TextError(offset, "the install link is damaged: its config cannot be decoded") from None
    if not isinstance(entry, Table):
        raise TextError(offset, "the install link holds no server")
    if len(entry) == 1:
        [(key, inner)] = entry.items()
        if isinstance(inner, Table) and key != "transport":  # some sites encode {name: entry}
            name, entry = name or key, inner
    own_name, inputs = entry.pop("name", ""), entry.pop("inputs", inputs)
    name = name or str(own_name or "")
    if not name:
        raise TextError(offset, "the install link does not name its server")
    servers, document = Table(), Table()
    servers.put(name, entry, Span.at(offset))
    document.put("servers", servers, Span.at(offset))
    if inputs:
        document.put("inputs", inputs, Span.at(offset))
    return document


def _payload(link: str) -> tuple[str, object, object]:
    """The name, the entry and the inputs."""
    address, _, query = link.partition("?")
    if address.rstrip("/").endswith("/redirect"):
        address, _, query = _parameters(query).get("url", "").partition("?")
    if address.startswith("vscode"):
        return "", jsonc.parse(unquote(query)), None
    parameters = _parameters(query)
    config = parameters.get("config", "")
    if address.startswith("cursor"):
        config = base64.urlsafe_b64decode(config + "==").decode()  # takes both alphabets
    return parameters.get("name", ""), jsonc.parse(config), jsonc.parse(parameters.get("inputs", ""))


def _parameters(query: str) -> dict[str, str]:
    """Not parse_qs, which would turn the + of base64 into a space."""
    pairs = (pair.partition("=") for pair in query.split("&"))
    return {name: unquote(value) for name, _, value in pairs}
