"""A project's config is someone else's code: its servers start only after the person has seen them."""

import hashlib
import json
import re
import shlex

from manager.base.errors import DeckError
from manager.base.folders import config_folder
from manager.base.masking import mask_named
from manager.base.state_file import StateFile
from manager.config.model import ServerDefinition, spelled_out
from manager.config.resolve import env_file_path, working_folder

_PLAIN_TOKEN = re.compile(r"[\w+=-]+")


class UntrustedError(DeckError):
    def __init__(self, definition: ServerDefinition) -> None:
        name = spelled_out(shlex.quote(definition.qualified_name))
        super().__init__(
            f'"{spelled_out(definition.name)}" comes from a project\'s config ({definition.source.path}) '
            "and is not trusted, or has changed since it was.\n"
            f"Review and trust it with `mcp-deck trust {name}`, or pass --trust for one run."
        )
        self.definition = definition


def is_trusted(definition: ServerDefinition) -> bool:
    return definition.source.trusted or _grants().read().get(definition.key) == _fingerprint(definition)


def grant(definition: ServerDefinition) -> None:
    with _grants().edit() as grants:
        grants[definition.key] = _fingerprint(definition)


def review(definition: ServerDefinition) -> list[tuple[str, str]]:
    """Label and value rows, each value on one line, that show all that a start would do."""
    if definition.transport == "stdio":
        rows = [
            ("Command", shlex.join([definition.command, *definition.args])),
            ("Folder", str(working_folder(definition))),
            *(("Environment", _variable(definition, name)) for name in definition.env),
        ]
        if env_file := env_file_path(definition):
            rows.append(("Reads", str(env_file)))
    else:
        rows = [("URL", definition.url)]
        rows += [("Header", f"{name}: {mask_named(name, text)}") for name, text in definition.headers.items()]
    if definition.source.path:
        rows.append(("Defined in", f"{definition.source.path}:{definition.line}"))
    return [(label, spelled_out(value)) for label, value in rows]


def _variable(definition: ServerDefinition, name: str) -> str:
    """A secret's name must not hide code, so only a lone token that nothing refers to is masked."""
    value = definition.env[name]
    if value is None:
        return f"{name} is removed"
    others = (definition.command, *definition.args, *filter(None, definition.env.values()))
    reference = re.compile(rf"[$%{{.\"']{re.escape(name)}\b")
    inert = _PLAIN_TOKEN.fullmatch(value) and not any(map(reference.search, others))
    return f"{name}={mask_named(name, value) if inert else value}"


def _fingerprint(definition: ServerDefinition) -> str:
    """Covers all that decides a start, and not the entry's comments, layout or line."""
    process = [definition.command, definition.args, dict(definition.env), definition.env_file]
    remote = [definition.url, dict(definition.headers)]
    entry = [definition.transport, str(working_folder(definition)), process, remote]
    return hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()


def _grants() -> StateFile:
    return StateFile(config_folder() / "trust.json")
