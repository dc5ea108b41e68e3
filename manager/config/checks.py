"""Faults in configs that show without running anything."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from manager.base.errors import ConfigError, DeckError
from manager.base.masking import mask_args
from manager.config import launch_checks, new_secrets
from manager.config.answers import Stored
from manager.config.client_checks import key_faults
from manager.config.filling import Filling
from manager.config.launch_checks import UNKNOWN, Place, launch_findings, place_of
from manager.config.model import Catalog, Fault, ServerDefinition, Severity
from manager.config.value_lines import ValueLines
from manager.config.variable_syntax import SYNTAX
from manager.config.variables import client_title, references, secret_reference, templates

# Given a command, its folder and its own PATH if it has one; raises a DeckError that says what is wrong.
FindProgram = Callable[[str, Path, str | None], None]
_WhyNot = Callable[[str, Path, str | None], str | None]
_Fault = tuple[Place | None, str, str, Severity]


@dataclass(frozen=True)
class Finding:
    path: Path
    line: int
    server: str | None
    message: str
    fix: str
    severity: Severity


def check(catalog: Catalog, folder: Path, find_program: FindProgram) -> list[Finding]:
    """By file and line, errors first. Never opens the keychain, and no message holds a secret."""
    groups: dict[Severity, tuple[Fault, ...]] = {"error": catalog.faults, "warning": catalog.warnings}
    found = [
        Finding(fault.source.path, fault.line, fault.name, fault.cause, "", severity)
        for severity, faults in groups.items()
        for fault in faults
        if fault.source.path
    ]
    lines = ValueLines()

    @cache  # most servers share a few programs
    def why_not(command: str, cwd: Path, path: str | None) -> str | None:
        try:
            find_program(command, cwd, path)
        except DeckError as error:
            return str(error).replace(command, mask_args([command])[0])
        return None

    for server in catalog.servers:
        if path := server.source.path:
            for place, message, fix, severity in _faults(server, folder, why_not):
                name = server.name if place else None
                found.append(Finding(path, lines.of(server, place), name, message, fix, severity))
    return sorted(dict.fromkeys(found), key=lambda finding: (finding.path, finding.line, finding.severity))


def _faults(server: ServerDefinition, folder: Path, why_not: _WhyNot) -> Iterator[_Fault]:
    yield from _credentials(server)
    if server.disabled:
        return
    for place, cause, fix in key_faults(server):
        yield place, cause, fix, "error"
    runs_here = not server.in_container and server.source.client != "copilot-cloud"
    yield from _variables(server, runs_here)
    texts = {}
    # What is secret, or only known at the start, is not looked up.
    unknown = [each.name for each in references(server) if each.secret or each.name not in os.environ]
    filling = Filling(server, folder, dict.fromkeys(unknown, UNKNOWN))
    for field in templates(server):
        try:
            texts[field] = filling.text(field) if "." in field or field == "url" else filling.path(field)
        except ConfigError as error:
            texts[field] = UNKNOWN
            if runs_here:
                yield place_of(field), error.cause, "Correct the reference.", "error"
    if server.transport != "stdio":
        yield from _remote(texts)
    else:
        if "env.PATH" in texts:
            texts["env.PATH"] = filling.whole_path(texts["env.PATH"])
        yield from _process(server, texts, why_not if runs_here else None)


def _credentials(server: ServerDefinition) -> Iterator[_Fault]:
    for secret in new_secrets.credentials(server):
        reference = secret_reference(server.source.client, secret.name)
        fix = f"Write {reference} in its place." if reference else "Keep the file out of repositories."
        message = f"There is a hard-coded credential in {secret.label}."
        yield place_of(secret.entry_field), message, fix, "warning"
    for each in new_secrets.secret_defaults(server):
        if not any(launch_checks.placeholders((each.field,), each.default or "")):
            message = f"There is a hard-coded credential in the default of {each.shown}."
            yield place_of(each.field), message, "Remove the default.", "warning"


def _variables(server: ServerDefinition, runs_here: bool) -> Iterator[_Fault]:
    declared = {each.id for each in server.inputs}
    for each in references(server):
        place = place_of(each.field)
        if each.optional:
            continue
        if each.foreign:
            title = client_title(server.source.client)
            own_form = SYNTAX[server.source.client].env
            fix = f"Use its own form, {own_form}." if own_form else "Write the value out."
            yield place, f"{title} does not fill in {each.shown}; it passes it on as text.", fix, "warning"
        elif each.kind == "input" and each.name not in declared:
            fix = f'Add {{"id": "{each.name}", "type": "promptString"}} to "inputs".'
            yield place, f"The input {each.name} is not declared.", fix, "error"
        elif each.kind == "env" and runs_here and not each.has_default and each.name not in os.environ:
            if f"env.{each.name}" != each.field and each.name in server.env and each.form != "env":
                continue
            if not Stored(server).has_secret(each):
                fix = "Set it in the environment that the client starts in."
                yield place, f"The variable {each.name} is not set.", fix, "warning"


def _remote(texts: dict[str, str]) -> Iterator[_Fault]:
    for field, text in texts.items():
        for each in launch_checks.placeholders(place_of(field), text):
            yield each.place, each.cause, each.fix, "error"
    if not re.match(rf"(?i)(?:https?|unix|pipe)://|[a-z]*{UNKNOWN}", texts["url"].strip()):
        yield ("url",), "The URL does not start with http:// or https://.", "Give the whole address.", "error"


def _process(server: ServerDefinition, texts: dict[str, str], why_not: _WhyNot | None) -> Iterator[_Fault]:
    """With no `why_not`, the server runs on another machine, whose files cannot be seen."""
    base = server.folder or Path.home()
    command, cwd = texts["command"], base / texts["cwd"]
    args = [texts[f"args[{index}]"] for index in range(len(server.args))]
    env = {name: texts.get(f"env.{name}") for name in server.env}
    found = launch_findings(command, args, cwd, env)
    for each in found:
        if why_not or not each.kind.endswith("-missing"):
            yield each.place, each.cause.replace(UNKNOWN, "…"), each.fix.replace(UNKNOWN, "…"), "error"
    if not why_not:
        return
    tap = server.tap.program[0] if server.tap else ""
    if Path(tap).is_absolute() and not os.path.exists(tap):  # noqa: PTH110
        fix = f"Run `mcp-deck watch --stop {shlex.quote(server.qualified_name)}`, then watch it again."
        yield ("tap",), f"The tap {tap} no longer exists, so its client cannot start it.", fix, "error"
    env_file = base / texts["envFile"]
    if texts["envFile"] and UNKNOWN not in str(env_file) and not os.path.exists(env_file):  # noqa: PTH110
        yield (
            ("env_file",),
            f"The envFile {env_file} does not exist.",
            "Create it, or correct the path.",
            "error",
        )
    spelled = str.upper if os.name == "nt" else str  # on Windows, Path is PATH
    path = next((value for name, value in env.items() if spelled(name) == "PATH"), None)
    if UNKNOWN in f"{command}{cwd}{path}" or any(each.place[0] in ("command", "cwd") for each in found):
        return
    if message := why_not(command, cwd, path):
        yield ("command",), message, "Install it, or give the full path of a program that can run.", "error"
