"""One entry of a server map, in any client's dialect."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from manager.base.launch import Transport
from manager.config.document import Number
from manager.config.model import InputDefinition, ServerDefinition
from manager.config.tap_line import tap_in

_URL_KEYS = ("httpUrl", "url", "serverUrl")
ADDRESS_KEYS = ("command", *_URL_KEYS)
_TRANSPORTS: dict[str, Transport] = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "remote": "http",
    "sse": "sse",
}
# What is left of "C:\tools" or ".\new" once JSON has taken \t or \n for an escape.
_MANGLED_PATH = re.compile(r"(?:^|=)(?:[A-Za-z]:|\.\.?)(?:\\[^\t\n\r\b\f]{0,260})?[\t\n\r\b\f]")

_Fields = Mapping[str, Any]


class UnusableEntryError(Exception):
    """Says why, as the end of a sentence about the entry. Never quotes a value that could be a secret."""


def looks_like_entry(value: object) -> bool:
    return isinstance(value, dict) and any(key in value for key in ADDRESS_KEYS)


def transport_named(kind: str) -> Transport | None:
    return _TRANSPORTS.get(kind.lower().replace("-", "").replace("_", ""))


def read_entry(entry: object, blank: ServerDefinition, untyped_url: Transport = "http") -> ServerDefinition:
    """Fills in a definition that so far holds only its name and place."""
    if not isinstance(entry, dict):
        raise UnusableEntryError("it is not an object")
    fields = _flattened(entry)
    command = _string(fields, "command")
    url = _string(fields, *_URL_KEYS)
    args = tuple(_text(item, "args") for item in _list(fields, "args"))
    env, headers = _env(fields), _headers(fields)
    transport = _transport(fields, command, url, untyped_url)
    disabled = blank.disabled or fields.get("disabled") is True or fields.get("enabled") is False
    # An install link carries its inputs inside the entry.
    inputs = (*read_inputs(entry["inputs"]), *blank.inputs) if "inputs" in entry else blank.inputs
    known = partial(replace, blank, entry=entry, disabled=disabled, inputs=inputs, watch=_watched(fields))
    if transport != "stdio":
        return known(transport=transport, url=url, headers=headers, ca_file=_string(fields, "caFile"))
    cwd, env_file = _string(fields, "cwd"), _string(fields, "envFile")
    if tap := tap_in((command, *args)):
        command, args = args[len(tap.words) - 1], args[len(tap.words) :]
    return known(command=command, args=args, env=env, cwd=cwd, env_file=env_file, tap=tap)


def amended(below: _Fields | None, entry: object) -> object:
    """An entry with no command or URL, laid key by key over the one of its name in a lower file.

    One with an address of its own stands alone: it must not be handed the other's credentials.
    """
    if below is None or not isinstance(entry, dict) or looks_like_entry(entry):
        return entry
    merged = {**below, **entry}
    for key, value in entry.items():
        if isinstance(value, dict) and isinstance(below.get(key), dict):
            merged[key] = {**below[key], **value}
    return merged


def read_inputs(*lists: object) -> tuple[InputDefinition, ...]:
    """The first declaration of each id. A malformed one is left out, so its use counts as undeclared."""
    inputs: dict[str, InputDefinition] = {}
    for item in (item for items in lists if isinstance(items, list) for item in items):
        if isinstance(item, dict) and (name := _scalar(item.get("id"))) and name not in inputs:
            options = item.get("options")
            inputs[name] = InputDefinition(
                name,
                _scalar(item.get("type")) or "promptString",
                _scalar(item.get("description")),
                _scalar(item.get("default")),
                password=_scalar(item.get("password")) == "true",
                options=tuple(map(_option, options)) if isinstance(options, list) else (),
            )
    return tuple(inputs.values())


def has_mangled_path(server: ServerDefinition) -> bool:
    paths = server.command + server.cwd + server.env_file
    values = (*server.args, *filter(None, server.env.values()))
    return any(char in paths for char in "\t\n\r\b\f") or any(map(_MANGLED_PATH.search, values))


def _option(option: object) -> tuple[str, str]:
    if not isinstance(option, dict):
        return _scalar(option), _scalar(option)
    value = _scalar(option.get("value"))
    return _scalar(option.get("label")) or value, value


def _scalar(value: object) -> str:
    return _text(value, "") if isinstance(value, str | bool) else ""


def _watched(fields: _Fields) -> tuple[str, ...]:
    dev = fields.get("dev")
    globs = dev.get("watch") if isinstance(dev, dict) else None
    listed = globs if isinstance(globs, list) else [globs]
    return tuple(glob for glob in listed if glob and isinstance(glob, str))


def _flattened(entry: _Fields) -> _Fields:
    """Lifts the fields that some clients nest in `transport` or `command`."""
    fields = dict(entry)
    if isinstance(fields.get("transport"), dict):
        fields.update(fields.pop("transport"))
    match fields.get("command"):
        case dict(nested):
            fields.update(nested, command=nested.get("path"))
        case [program, *args]:
            fields.update(command=program, args=[*args, *_list(fields, "args")])
        case []:
            del fields["command"]
    return fields


def _transport(fields: _Fields, command: str, url: str, untyped_url: Transport) -> Transport:
    kind = _string(fields, "type", "transportType", "transport")
    if not kind:
        if not command and not url:
            if "settings" in fields:
                raise UnusableEntryError('an editor extension supplies it: it has no "command" or "url"')
            raise UnusableEntryError(f'it has neither a "command" nor a "url"{_hint(fields)}')
        return "stdio" if command else untyped_url
    transport = transport_named(kind)
    if transport is None:
        raise UnusableEntryError(f'its type "{kind[:40]}" is unknown; use stdio, http or sse')
    needed, value = ("command", command) if transport == "stdio" else ("url", url)
    if not value:
        raise UnusableEntryError(f'its type is "{kind}" but it has no "{needed}"{_hint(fields)}')
    return transport


def _hint(fields: _Fields) -> str:
    from manager.config.key_slips import meant_key  # late: only a mistake needs it

    slips = ((key, meant_key(key)) for key in fields)
    return next((f'; rename "{key}" to "{meant}"' for key, meant in slips if meant in ("command", "url")), "")


def _env(fields: _Fields) -> dict[str, str | None]:
    names = (item.get("name") if isinstance(item, dict) else item for item in _list(fields, "env_vars"))
    passed_on = {_text(name, "env_vars"): _variable(str(name)) for name in names}
    return {**passed_on, **_map(fields, "environment"), **_map(fields, "env")}


def _headers(fields: _Fields) -> dict[str, str]:
    headers = {**_map(fields, "http_headers"), **_map(fields, "headers")}
    headers |= {header: _variable(name) for header, name in _map(fields, "env_http_headers").items() if name}
    if name := _string(fields, "bearer_token_env_var"):
        headers["Authorization"] = f"Bearer {_variable(name)}"
    return {header: value for header, value in headers.items() if value is not None}


def _variable(name: str) -> str:
    """Codex names variables in keys of their own. They are held in VS Code's spelling."""
    return f"${{env:{name}}}"


def _string(fields: _Fields, *keys: str) -> str:
    """The first of `keys` that is set and not blank."""
    for key in keys:
        value = fields.get(key)
        if value is None:
            continue
        if not isinstance(value, str) or isinstance(value, Number):
            raise UnusableEntryError(f'"{key}" is not a string')
        if value.strip():
            return value
    return ""


def _list(fields: _Fields, key: str) -> list[object]:
    value = fields.get(key)
    if not isinstance(value, list | None):
        raise UnusableEntryError(f'"{key}" is not a list')
    return value or []


def _map(fields: _Fields, key: str) -> dict[str, str | None]:
    value = fields.get(key)
    if not isinstance(value, dict | None):
        raise UnusableEntryError(f'"{key}" is not a map of names to values')
    return {name: None if item is None else _text(item, key) for name, item in (value or {}).items()}


def _text(value: object, key: str) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        raise UnusableEntryError(f'"{key}" holds something other than a string, a number or a boolean')
    return str(value)
