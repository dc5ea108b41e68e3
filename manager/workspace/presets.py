"""Where a server's sign-in settings come from: its entry, under what the person saved. Calls may block."""

import json
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from manager.base import keychain
from manager.base.launch import Launch
from manager.client.remote.sign_in.preset import SECRET_FIELDS, Preset, SignInLaunch
from manager.config.model import ServerDefinition
from manager.config.resolve import resolve
from manager.config.variables import references_in
from manager.process.lookup import inherited_path
from manager.workspace.context import Context
from manager.workspace.settings import Settings

SETTING = "sign_in"
# A key of the clients' `oauth` and `auth` blocks, in lower case and without underscores -> our field
_FIELDS = {
    "clientid": "client_id",
    "clientsecret": "client_secret",
    "privatekey": "private_key",
    "assertion": "assertion",
    "algorithm": "algorithm",
    "scope": "scope",
    "scopes": "scope",
    "clientmetadataurl": "metadata_url",
    "redirecturi": "redirect_uri",
    "issuer": "issuer",
    "granttype": "grant",
}
_PREFIX = "oauth "  # no header's name holds a space


def may_sign_in(definition: ServerDefinition) -> bool:
    block = definition.entry.get("oauth")
    turned_off = block is False or (isinstance(block, Mapping) and block.get("enabled") is False)
    own = any(name.lower() == "authorization" for name in definition.headers)
    return definition.transport != "stdio" and not turned_off and not own


def with_variables(definition: ServerDefinition) -> ServerDefinition:
    """A block that holds a variable poses as headers, so that it is reviewed, trusted and filled in alike."""
    written = _written(definition) if may_sign_in(definition) else {}
    if not any(references_in(text, definition.source.client) for text in written.values()):
        return definition
    posing = {_PREFIX + name: text for name, text in written.items()}
    return replace(definition, headers={**definition.headers, **posing})


def launch_of(
    definition: ServerDefinition, context: Context, answers: Mapping[str, str], chosen: Preset
) -> Launch:
    launch = resolve(with_variables(definition), context.folder, answers, inherited_path)
    if not may_sign_in(definition):
        return launch
    headers = dict(launch.headers)
    of_entry = Preset(
        **{name: headers.pop(_PREFIX + name, text) for name, text in _written(definition).items()}
    )
    launch = replace(launch, headers=headers)
    if _has_password(launch.url):
        return launch
    return SignInLaunch(
        **vars(launch), preset=chosen.over(saved(definition, context.settings).over(of_entry))
    )


def saved(definition: ServerDefinition, settings: Settings) -> Preset:
    """What was saved for one URL is not offered to another."""
    kept = settings.of_server(definition.key).get(SETTING) or {}
    if kept.get("url") != definition.command_line:
        return Preset()
    secrets = keychain.get(_keychain_name(definition)) if kept["has_secrets"] else None
    return Preset(**kept["fields"], **json.loads(secrets or "{}"))


def save(definition: ServerDefinition, settings: Settings, preset: Preset) -> None:
    fields = preset.given
    secrets = {name: fields.pop(name) for name in SECRET_FIELDS if name in fields}
    if secrets:
        keychain.put(_keychain_name(definition), json.dumps(secrets))
    else:
        keychain.delete(_keychain_name(definition))
    kept = {"url": definition.command_line, "fields": fields, "has_secrets": bool(secrets)}
    settings.set_for_server(definition.key, SETTING, kept)


def _keychain_name(definition: ServerDefinition) -> str:
    return f"sign-in client of {definition.key}"


def _has_password(url: str) -> bool:
    try:
        return "@" in urlsplit(url).netloc
    except ValueError:  # connecting says what is wrong with it
        return True


def _written(definition: ServerDefinition) -> dict[str, str]:
    block = definition.entry.get("oauth") or definition.entry.get("auth")
    found: dict[str, str] = {}
    for key, value in block.items() if isinstance(block, Mapping) else ():
        name = str(key).lower().replace("_", "")
        if name == "callbackport":
            found.setdefault("redirect_uri", f"http://localhost:{value}/callback")
        elif name in _FIELDS and value:
            found[_FIELDS[name]] = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return found
