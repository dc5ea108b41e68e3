"""Where an entry departs from the format that GitHub documents."""

from collections.abc import Iterator
from difflib import get_close_matches

from manager.base.text import one_line
from manager.config.cloud.credentials import cloud_name, credentials, is_from_outside
from manager.config.cloud.levels import Flaw, Origin
from manager.config.document import Number
from manager.config.editing.secrets import field_label
from manager.config.launch_checks import place_of
from manager.config.model import ServerDefinition
from manager.config.variables import Reference, references

_LOCAL_KEYS = ("type", "tools", "command", "args", "env")
_REMOTE_KEYS = ("type", "tools", "url", "headers")
_DOCUMENTED_FORMS = {
    "repository": ("bare", "braces"),
    "agent": ("bare", "braces", "actions_secret", "actions_var"),
}
_KEY_FIXES = {
    "cwd": "Remove it, and give paths from the repository's root.",
    "envFile": 'Put each variable in "env", with secrets as $COPILOT_MCP_NAME.',
    "inputs": 'Put each value in "env", with secrets as $COPILOT_MCP_NAME.',
    **dict.fromkeys(("disabled", "enabled"), "Remove it. To turn a server off, remove its entry."),
}


def cloud_type(server: ServerDefinition) -> str:
    return "local" if server.transport == "stdio" else server.transport


def listed_tools(server: ServerDefinition) -> list[str]:
    """The entry's own allow-list. Without a valid one, nothing is allowed."""
    written = server.entry.get("tools") if isinstance(server.entry, dict) else None
    names = [name for name in written if isinstance(name, str)] if isinstance(written, list) else []
    return ["*"] if "*" in names else list(dict.fromkeys(names))


def secrets_of(server: ServerDefinition) -> list[str]:
    """As the entry writes them. A name that GitHub would not supply is one of the `format_flaws`."""
    return [each.name for each in _wanted(server) if each.kind in ("env", "secret", "input")]


def credential_flaws(server: ServerDefinition) -> Iterator[Flaw]:
    for each in credentials(server):
        fix = f"Write ${{{each.name}}} in its place, and create that secret. If it was shared, revoke it."
        yield Flaw(
            place_of(each.field), f"There is a hard-coded credential in {field_label(each.field)}.", fix
        )


def format_flaws(server: ServerDefinition, origin: Origin) -> Iterator[Flaw]:
    yield from _required(server)
    yield from _keys(server)
    for reference in _wanted(server):
        yield from _variable(reference, origin)


def _wanted(server: ServerDefinition) -> Iterator[Reference]:
    """The variables that GitHub must supply. A piece of a password may only look like one."""
    found = list(filter(is_from_outside, references(server)))
    secrets = credentials(server) if any(each.form == "bare" for each in found) else []
    for each in found:
        if each.form != "bare" or not any(
            s.field == each.field and s.start <= each.start < s.end for s in secrets
        ):
            yield each


def _required(server: ServerDefinition) -> Iterator[Flaw]:
    entry, right = server.entry, f'"type": "{cloud_type(server)}"'
    if "type" not in entry:
        yield Flaw((), 'It has no "type", which the cloud agent requires.', f"Add {right}.")
    elif entry["type"] not in ("local", "stdio", "http", "sse"):
        yield Flaw(("type",), 'Its "type" is not local, stdio, http or sse.', f"Write {right}.")
    tools, fix = entry.get("tools"), 'List the tools to allow, as "tools": ["NAME"], or ["*"] for all.'
    if tools is None:
        yield Flaw((), 'It has no "tools" allow-list, which the cloud agent requires.', fix)
    elif not isinstance(tools, list) or not all(map(_is_string, tools)):
        yield Flaw(("tools",), 'Its "tools" is not a list of names.', fix)
    elif not tools:
        yield Flaw(("tools",), 'Its "tools" is empty, so the agent gets nothing from it.', fix, "warning")
    if server.transport == "stdio":
        if not isinstance(entry.get("command"), str):
            yield Flaw(("command",), 'Its "command" is not a string.', 'Put the arguments in "args".')
        elif entry.get("args") is None:
            yield Flaw((), 'It has no "args", which the cloud agent requires.', 'Add "args": [].')
    for key in ("args", "env", "headers"):
        values = entry.get(key) or ()
        if not all(map(_is_string, values.values() if isinstance(values, dict) else values)):
            yield Flaw((key,), f'"{key}" holds a value that is not a string.', "Put it in quotes.")


def _is_string(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, Number)


def _keys(server: ServerDefinition) -> Iterator[Flaw]:
    known = _LOCAL_KEYS if server.transport == "stdio" else _REMOTE_KEYS
    for key in server.entry:
        if key not in (*known, "oauth", "auth", "headersHelper"):  # those are reported as a sign-in
            near = get_close_matches(key.lower(), [each for each in known if each not in server.entry], 1)
            fix = _KEY_FIXES.get(key) or (f'Rename it to "{near[0]}".' if near else "Remove it.")
            message = f'GitHub documents no "{one_line(key, 40)}" for a server of type {cloud_type(server)}.'
            yield Flaw((key,), message, fix, "warning")


def _variable(reference: Reference, origin: Origin) -> Iterator[Flaw]:
    place, shown, name = place_of(reference.field), reference.shown, cloud_name(reference.name)
    fix = f"Write ${{{name}}}, and create that secret."
    if reference.field in ("cwd", "envFile", "caFile"):
        return
    if reference.kind == "place":
        fix = "Write the path out, from the repository's root."
        yield Flaw(place, f"{shown} is filled in only by an editor on this machine.", fix)
    elif reference.kind in ("input", "editor", "file"):
        what = "a file" if reference.kind == "file" else "an input"
        yield Flaw(place, f"{shown} is {what} that exists only on this machine.", fix)
    else:
        if reference.form not in _DOCUMENTED_FORMS[origin]:
            where = "an agent's file" if origin == "agent" else "the repository's JSON"
            yield Flaw(place, f"{shown} is not a form that GitHub documents for {where}.", fix, "warning")
        if name != reference.name:
            yield Flaw(place, f"{shown} gets no value: only names that start with COPILOT_MCP_ do.", fix)
