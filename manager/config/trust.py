"""A project's config is someone else's code: its servers start only after the person has seen them."""

import re
import shlex

from manager.base.errors import DeckError
from manager.base.folders import config_folder
from manager.base.masking import mask_named
from manager.base.state_file import StateFile
from manager.config import answers
from manager.config.filling import file_path
from manager.config.fingerprint import fingerprint
from manager.config.model import ServerDefinition, spelled_out
from manager.config.resolve import env_file_path, working_folder
from manager.config.variables import references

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
    return definition.source.trusted or _grants().read().get(definition.key) == fingerprint(definition)


def grant(definition: ServerDefinition) -> None:
    """Also grants the stored secrets that its review lists."""
    answers.grant_named(definition)
    with _grants().edit() as grants:
        grants[definition.key] = fingerprint(definition)


def rekey(old: str, new: str) -> None:
    """Follows a rename. Each grant still holds only for the entry that it was given to."""
    answers.rekey(old, new)
    if old in _grants().read():
        with _grants().edit() as grants:
            grants[new] = grants.pop(old, None)


def review(definition: ServerDefinition) -> list[tuple[str, str]]:
    """Label and value rows, each value on one line, that show all that a start would do."""
    if definition.transport == "stdio":
        rows = [
            ("Command", shlex.join([definition.command, *definition.args])),
            ("Folder", definition.cwd if definition.cwd.startswith("$") else str(working_folder(definition))),
            *(("Environment", _variable(definition, name)) for name in definition.env),
        ]
        if definition.tap:
            rows.append(("Tap", f"{shlex.join(definition.tap.program)}, which only its own client runs"))
        if env_file := env_file_path(definition):
            rows.append(
                ("Reads", definition.env_file if definition.env_file.startswith("$") else str(env_file))
            )
    else:
        rows = [("URL", definition.url)]
        rows += [("Header", f"{name}: {mask_named(name, text)}") for name, text in definition.headers.items()]
        if definition.ca_file:
            rows.append(("Trusts", f"the certificates in {definition.ca_file}"))
    rows += sorted(dict.fromkeys(_reads(definition)), key=lambda row: row[0])
    if definition.source.path:
        rows.append(("Defined in", f"{definition.source.path}:{definition.line}"))
    return [(label, spelled_out(value)) for label, value in rows]


def _reads(definition: ServerDefinition) -> list[tuple[str, str]]:
    found = references(definition)
    if not found:
        return []
    stored, rows = answers.Stored(definition), []
    for reference in found:
        name, kept = reference.name, stored.has_secret(reference)
        if reference.kind == "file":
            rows.append(("Reads", str(file_path(definition, reference))))
        elif reference.kind == "secret" or (reference.kind == "env" and kept):
            otherwise = "the one that you have stored" if kept else "your keychain, or else asked for"
            rows.append(("Secret", f"{name}, from your environment, or else {otherwise}"))
        elif reference.kind == "env":
            rows.append(("Variable", f"{name}, from your environment"))
        elif kept:
            rows.append(("Secret", f"{name}, the one that you have stored"))
        elif reference.kind in ("input", "editor"):
            answer = stored.plain(reference)
            rows.append(
                ("Input", f"{name}, asked for" if answer is None else f"{name}={answer}, as answered")
            )
        elif (folder := definition.workspace_folders.get(name.partition(":")[2])) is not None:
            rows.append(("Variable", f"{reference.text} is {folder}"))
    return rows


def _variable(definition: ServerDefinition, name: str) -> str:
    """A secret's name must not hide code, so only a lone token that nothing refers to is masked."""
    value = definition.env[name]
    if value is None:
        return f"{name} is removed"
    others = (definition.command, *definition.args, *filter(None, definition.env.values()))
    reference = re.compile(rf"[$%{{.\"']{re.escape(name)}\b")
    inert = _PLAIN_TOKEN.fullmatch(value) and not any(map(reference.search, others))
    return f"{name}={mask_named(name, value) if inert else value}"


def _grants() -> StateFile:
    return StateFile(config_folder() / "trust.json")
