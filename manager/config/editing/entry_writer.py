"""Puts a draft's fields into an entry: where the entry has them already, else where the dialect does."""

import json
import re
from collections.abc import Mapping
from typing import Any

from manager.config.editing.dialects import Dialect
from manager.config.editing.draft import Draft
from manager.config.editing.values import plain

_Entry = dict[str, Any]
_TYPE_KEYS = ("type", "transportType", "transport")
_URL_KEYS = ("httpUrl", "url", "serverUrl")
_PROCESS_KEYS = ("command", "args", "env", "environment", "env_vars", "cwd", "envFile")
_REMOTE_KEYS = (*_URL_KEYS, "headers", "http_headers", "env_http_headers", "bearer_token_env_var")
_VARIABLE = re.compile(r"(Bearer )?\$\{env:(\w+)\}")


def written(entry: Mapping[str, Any], old: Draft, new: Draft, dialect: Dialect) -> _Entry:
    """`old` is how `entry` reads now. Only what differs from it is touched."""
    result: _Entry = plain(entry)
    fields = result["transport"] if isinstance(result.get("transport"), dict) else result
    moved = not entry or old.transport != new.transport
    if moved:
        _set_transport(fields, new, dialect)
    if new.transport == "stdio":
        _set_process(fields, old, new, dialect)
    else:
        _set_remote(fields, old, new, dialect, moved)
    for key in old.extra.keys() - new.extra.keys():
        result.pop(key, None)
    result.update((key, value) for key, value in plain(new.extra).items() if old.extra.get(key, ()) != value)
    for key, value in dialect.required.items() if moved else ():
        if key not in result and (key not in _PROCESS_KEYS or new.transport == "stdio"):
            result[key] = plain(value)
    return result


def _set_transport(fields: _Entry, new: Draft, dialect: Dialect) -> None:
    for key in _REMOTE_KEYS if new.transport == "stdio" else _PROCESS_KEYS:
        fields.pop(key, None)
    kind = dialect.types[new.transport]
    present = [key for key in _TYPE_KEYS if key in fields]
    for key in present or ["type"] * bool(kind):
        fields[key] = kind or new.transport


def _set_process(fields: _Entry, old: Draft, new: Draft, dialect: Dialect) -> None:
    command = fields.get("command", [] if dialect.command_is_list else "")
    holder = command if isinstance(command, dict) else fields
    if (old.command, old.args) != (new.command, new.args):
        if isinstance(command, list):
            fields["command"] = _spelled([new.command, *new.args], [*command, *(fields.pop("args", 0) or ())])
        else:
            holder["command" if holder is fields else "path"] = new.command
            args_holder = fields if "args" in fields and "args" not in holder else holder
            if old.args != new.args:
                args_holder["args"] = _spelled(list(new.args), args_holder.get("args") or [])
    env_holder = fields if "env" in fields and "env" not in holder else holder
    env_keys = (dialect.env_key, "env", "environment")
    for name, value in _changed(old.env, new.env):
        passed_on = dialect.names_variables and value == f"${{env:{name}}}"
        _set_member(env_holder, env_keys, name, ... if passed_on else value)
        listed = fields.get("env_vars") or []
        names = [item for item in listed if (item.get("name") if isinstance(item, dict) else item) != name]
        if passed_on or names != listed:
            _set_or_drop(fields, "env_vars", names + [name] * passed_on)
    for key, was, now in (("cwd", old.cwd, new.cwd), ("envFile", old.env_file, new.env_file)):
        if was != now:
            _set_or_drop(fields, key, now)


def _set_remote(fields: _Entry, old: Draft, new: Draft, dialect: Dialect, moved: bool) -> None:
    key = next((key for key in _URL_KEYS if fields.get(key)), None)
    if moved or not key:
        key = dialect.url_keys.get(new.transport, "url")
        for other in set(_URL_KEYS) - {key}:
            fields.pop(other, None)
    fields[key] = new.url
    for name, value in _changed(old.headers, new.headers):
        named = named_variable(name, value) if dialect.names_variables and isinstance(value, str) else None
        _set_member(fields, (dialect.headers_key, "headers", "http_headers"), name, ... if named else value)
        _set_member(fields, ("env_http_headers",), name, named[2] if named and not named[1] else ...)
        if name == "Authorization":
            _set_or_drop(fields, "bearer_token_env_var", named[2] if named and named[1] else "")


def named_variable(header: str, value: str) -> re.Match[str] | None:
    """Matches a header that Codex can fill from a variable."""
    match = _VARIABLE.fullmatch(value)
    return match if match and (header == "Authorization" or not match[1]) else None


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[tuple[str, object]]:
    """`...` stands for a member that is gone, since None is a value."""
    return [(name, new.get(name, ...)) for name in {**new, **old} if old.get(name, ...) != new.get(name, ...)]


def _set_member(fields: _Entry, keys: tuple[str, ...], name: str, value: object) -> None:
    maps = [key for key in dict.fromkeys(keys) if isinstance(fields.get(key), dict)]
    holding = [key for key in maps if name in fields[key]]
    if value is ...:
        for key in holding:
            del fields[key][name]
            _set_or_drop(fields, key, fields[key])
    else:
        for key in holding or maps[:1] or keys[:1]:
            fields[key] = {**(fields.get(key) or {}), name: value}


def _set_or_drop(fields: _Entry, key: str, value: object) -> None:
    if value:
        fields[key] = value
    else:
        fields.pop(key, None)


def _spelled(words: list[str], before: list[object]) -> list[object]:
    """An argument that was written as a number or a boolean stays one."""
    known = {json.dumps(item) if isinstance(item, bool) else item: item for item in before}
    return [known.get(word, word) for word in words]
