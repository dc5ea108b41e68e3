"""Local servers as the cloud agent takes them. No secret's value is ever written."""

import json
import re
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from manager.base.errors import DeckError
from manager.config.cloud import levels
from manager.config.cloud.allow_lists import ALL, prefix_of
from manager.config.cloud.built_ins import GITHUB, PLAYWRIGHT
from manager.config.cloud.credentials import cloud_name, credentials, is_from_outside
from manager.config.cloud.entry_checks import cloud_type, format_flaws, secrets_of
from manager.config.cloud.runner_checks import runner_flaws, setup_steps, sign_in_flaw
from manager.config.editing.secrets import field_label
from manager.config.model import ServerDefinition
from manager.config.variable_syntax import CLOUD_PREFIX
from manager.config.variables import Reference, Template, references, templates

Choice = tuple[ServerDefinition, Sequence[str]]  # with the tools to allow, or ["*"]

_OWN_TOOLS = ("read", "search", "edit", "execute")
_FROM_ROOT = "Paths in the project are given from the repository's root; GitHub documents no working folder."


@dataclass(frozen=True)
class Export:
    text: str
    secrets: tuple[str, ...]  # to create on GitHub
    notes: tuple[str, ...]


def repository_json(choices: Sequence[Choice]) -> Export:
    made = _Entries(choices)
    return made.export(json.dumps({"mcpServers": made.entries}, indent=2) + "\n")


def agent_path(name: str) -> Path:
    """From the repository's root."""
    if not (stem := _plain(name).lower()):
        raise DeckError("The agent needs a name with a letter or digit in it.")
    return Path(".github", "agents", f"{stem}.agent.md")


def agent_file(name: str, description: str, choices: Sequence[Choice]) -> Export:
    agent_path(name)
    made = _Entries([choice for choice in choices if not _is_built_in(choice[0])])
    lists = {server.name: _tools(tools) for server, tools in choices if _is_built_in(server)}
    lists |= {server: entry["tools"] for server, entry in made.entries.items()}
    description = description.strip() or f"Works with {', '.join(lists) or 'the repository'}."
    tools = [*_OWN_TOOLS, *(f"{prefix_of(server)}/{tool}" for server in lists for tool in lists[server])]
    front: dict[str, Any] = {"name": name.strip(), "description": description, "tools": tools}
    if made.entries:
        front["mcp-servers"] = made.entries
    made.notes.append(
        f'"tools" also allows {", ".join(_OWN_TOOLS)}: without them the agent cannot work on code.'
    )
    return made.export(f"---\n{_yaml(front)}---\n\n{description}\n")


class _Entries:
    def __init__(self, choices: Sequence[Choice]) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        self.notes: list[str] = []
        # A name that is right as written is never given to another value.
        written = (each.name for server, _ in choices for each in references(server) if each.kind != "own")
        self._names: dict[Hashable, str] = {name: name for name in written if name.startswith(CLOUD_PREFIX)}
        self._secrets: list[str] = []
        for server, tools in choices:
            name = _free(_plain(server.name) or "server", self.entries, "-")
            if name != server.name:
                self.notes.append(f"{server.qualified_name} is named {name}.")
            self.entries[name] = self._entry(server, _tools(tools))
            self._review(name, server)

    def export(self, text: str) -> Export:
        return Export(text, tuple(dict.fromkeys(self._secrets)), tuple(dict.fromkeys(self.notes)))

    def _entry(self, server: ServerDefinition, tools: list[str]) -> dict[str, Any]:
        if not server.command and not server.url:
            raise DeckError(f'"{server.name}" has neither a command nor a URL, so it cannot be exported.')
        texts = self._texts(server)
        entry: dict[str, Any] = {"type": cloud_type(server)}
        if server.transport == "stdio":
            entry |= {
                "command": texts["command"],
                "args": [texts[f"args[{i}]"] for i in range(len(server.args))],
            }
        else:
            entry["url"] = texts["url"]
        for field, text in texts.items():
            group, dot, key = field.partition(".")
            if dot and not (_is_built_in(server) and key == "Authorization"):  # GitHub supplies that token
                entry.setdefault(group, {})[key] = text
        return {**entry, "tools": tools}

    def _texts(self, server: ServerDefinition) -> dict[str, str]:
        texts, hard_coded = {}, credentials(server)
        for field, template in templates(server).items():
            if field in ("cwd", "envFile", "caFile"):
                continue
            edits = []
            for each in (each for each in hard_coded if each.field == field):
                value = template.text[each.start : each.end]
                # A variable with a secret for its default keeps its name.
                kept = next((other.name for other in template.references if other.text == value), None)
                name = self._name(kept or value, each.name, None if kept else "literal")
                self.notes.append(
                    f"{server.name}: {name} takes the place of the secret in {field_label(field)}."
                )
                edits.append((each.start, each.end, f"${{{name}}}"))
            edits += [
                (each.start, each.start + len(each.text), self._reference(server, each))
                for each in template.references
                if not any(start <= each.start < end for start, end, _ in edits)
            ]
            text = template.text
            for start, end, new in sorted(edits, reverse=True):
                text = text[:start] + new + text[end:]
            texts[field] = self._from_root(server, text) if server.transport == "stdio" else text
        return texts

    def _from_root(self, server: ServerDefinition, text: str) -> str:
        if not server.folder or server.folder in (Path.home(), Path(server.folder.anchor)):
            return text
        relative = re.sub(rf"(?:^|(?<==)){re.escape(str(server.folder))}(?=/|$)", ".", text)
        if relative != text:
            self.notes.append(_FROM_ROOT)
        return relative

    def _reference(self, server: ServerDefinition, reference: Reference) -> str:
        if not is_from_outside(reference):
            return reference.text
        if reference.kind == "place" and reference.name in ("/", "pathSeparator"):
            return "/"
        if reference.kind == "place" and reference.name in ("workspaceFolder", "workspaceRoot"):
            self.notes.append(_FROM_ROOT)
            return "."
        # Two files may each have an input of one name.
        scope = None if reference.kind in ("env", "secret") else (reference.kind, server.source.path)
        wanted = re.split(r"[/\\]", reference.name)[-1] if reference.kind == "file" else reference.name
        name = self._name(reference.name, cloud_name(wanted), scope)
        if name != reference.name:
            self.notes.append(f"{server.name}: {name} takes the place of {reference.shown}.")
        if reference.default is None:
            return f"${{{name}}}"
        default = Template(reference.default, reference.within).fill(
            lambda each: self._reference(server, each)
        )
        return f"${{{name}:-{default}}}"

    def _name(self, value: str, wanted: str, scope: Hashable) -> str:
        """One name for each value, and one value for each name."""
        key = (scope, value) if scope else value
        if key not in self._names:
            self._names[key] = _free(wanted, set(self._names.values()), "_")
        return self._names[key]

    def _review(self, name: str, server: ServerDefinition) -> None:
        """Says what was left out, and what the checks would find in the entry as written."""
        if server.env_file:
            self.notes.append(f'{name}: its envFile is left out. Add the variables that it needs to "env".')
        if server.cwd not in ("", ".", "${workspaceFolder}"):
            self.notes.append(
                f"{name}: its working folder is left out. Give paths from the repository's root."
            )
        if server.ca_file:
            self.notes.append(f"{name}: its CA file is left out, so it needs a publicly trusted certificate.")
        text = json.dumps({"mcpServers": {name: self.entries[name]}})
        [written] = levels.repository(text, server.folder or Path()).entries
        self._secrets += secrets_of(written)
        flaws = [*format_flaws(written, "repository"), *runner_flaws(written, setup_steps(server.folder))]
        flaws += [sign_in_flaw()] if any(server.sign_in_keys) else []
        self.notes += [f"{name}: {flaw.message} {flaw.fix}" for flaw in flaws]


def _is_built_in(server: ServerDefinition) -> bool:
    launch = (server.name, server.command, server.args, server.url, server.env, server.headers)
    return any(launch == (d.name, d.command, d.args, d.url, d.env, d.headers) for d in (GITHUB, PLAYWRIGHT))


def _tools(tools: Sequence[str]) -> list[str]:
    return list(ALL) if "*" in tools else list(dict.fromkeys(tools))


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")


def _free(name: str, taken: Container[str], joiner: str) -> str:
    return next(each for each in chain([name], (f"{name}{joiner}{n}" for n in count(2))) if each not in taken)


def _yaml(front: dict[str, Any]) -> str:
    """Every value is quoted, so that no reader takes one for a number or a switch."""
    import yaml  # late: only an agent's file needs it

    def node(value: Any) -> yaml.Node:
        if isinstance(value, dict):
            pairs = [
                (yaml.ScalarNode("tag:yaml.org,2002:str", key), node(item)) for key, item in value.items()
            ]
            return yaml.MappingNode("tag:yaml.org,2002:map", pairs)
        if isinstance(value, list):
            return yaml.SequenceNode("tag:yaml.org,2002:seq", [*map(node, value)], flow_style=len(value) < 9)
        return yaml.ScalarNode("tag:yaml.org,2002:str", value, style='"')

    text: str = yaml.serialize(node(front), allow_unicode=True, width=1 << 30)
    return text
