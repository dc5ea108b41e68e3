"""Finds the variables in an entry, and rewrites them for another client. Reads no value."""

import dataclasses
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from manager.base import secret_spans
from manager.base.secret_names import is_secret_name
from manager.config.clients import CLIENTS
from manager.config.model import ServerDefinition, once_per_entry
from manager.config.variable_syntax import AMBIGUOUS, CLOUD_PREFIX, PATTERN, SYNTAX

# "own" is a key of the entry's `env`; "editor" is a setting or command of VS Code; "place" is a folder.
Kind = Literal["env", "own", "secret", "input", "editor", "file", "place"]

_KINDS: dict[str, Kind] = {
    "actions_secret": "secret",
    "secret": "secret",
    "input": "input",
    "editor": "editor",
    "file": "file",
    "open_file": "file",
    "place": "place",
}
_SCRIPT = (
    r"(?:(?:ba|z|da|k|a|fi)?sh|python[\d.]*|py) -[a-z]*c|(?:powershell|pwsh) -c(?:ommand)?"
    r"|(?:node|bun|perl|ruby) (?:-[ep]|--eval)"
)


@dataclass(frozen=True)
class Reference:
    kind: Kind
    name: str
    field: str  # command, args[0], env.NAME, cwd, envFile, url, headers.NAME or caFile
    text: str = dataclasses.field(repr=False)  # as written; its default may be a secret
    form: str  # a group of PATTERN
    start: int
    default: str | None = dataclasses.field(default=None, repr=False)
    within: tuple["Reference", ...] = ()  # those in its default
    foreign: bool = False  # the client that owns the file would pass it on as text
    optional: bool = False  # if unset, it is a script's own variable, and stays
    secret: bool = False  # by its kind, its name or its place

    @property
    def has_default(self) -> bool:
        return self.default is not None

    @property
    def shown(self) -> str:
        return f"${{{self.name}}}" if self.has_default else self.text


@dataclass(frozen=True)
class Template:
    """One text of an entry."""

    text: str
    references: tuple[Reference, ...]

    def fill(self, value_of: Callable[[Reference], str]) -> str:
        """In one pass: what a value holds is never taken for a variable."""
        pieces, done = [], 0
        for reference in self.references:
            pieces += [self.text[done : reference.start], value_of(reference)]
            done = reference.start + len(reference.text)
        return "".join([*pieces, self.text[done:]])


@once_per_entry
def references(definition: ServerDefinition) -> Sequence[Reference]:
    found = [reference for template in templates(definition).values() for reference in template.references]
    return [each for reference in found for each in (reference, *reference.within)]


@once_per_entry
def templates(definition: ServerDefinition) -> Mapping[str, Template]:
    """By field, for each field that the entry's transport uses."""
    own = {name for name, value in definition.env.items() if value is not None}
    if definition.transport != "stdio":
        own = set()
    found = {}
    for field, text, before in _fields(definition):
        keys = () if field.startswith("env.") else own
        scanned = tuple(_scan(text, definition.source.client, field, keys, before))
        found[field] = Template(text, _mark_secret_places(text, scanned, field, before))
    return found


def secret_reference(client: str, name: str) -> str | None:
    """How the client can refer to a secret that is kept outside its file."""
    if client == "vscode":
        return f"${{input:{_variable_name(name).lower().replace('_', '-')}}}"
    if client in ("", "deck"):
        return f"${{secrets.{_variable_name(name)}}}"
    return _environment_reference(client, _variable_name(name))


def translate(
    text: str, from_client: str, to_client: str, own: Collection[str] = (), before: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The same references in another client's syntax, and a sentence for each that cannot carry over.

    For an argument, `own` are the keys of the entry's `env` and `before` the words that precede it. A
    variable that the program or its shell reads stays as it is: a client would fill in another value.
    """
    if from_client == to_client:
        return text, []
    losses: list[str] = []
    field = "args" if before else "env."

    def carried(reference: Reference) -> str:
        if reference.form in AMBIGUOUS and reference.name in own:
            if not SYNTAX[to_client].own_env_first:
                title = client_title(to_client)
                losses.append(f"{title} does not fill in {reference.shown} from the entry's own variables.")
            return reference.text
        if reference.optional and not reference.name.startswith(CLOUD_PREFIX):
            return reference.text
        return _rewrite(reference, to_client, losses)

    found = tuple(_scan(text, from_client, field, own, before))
    translated = Template(text, found).fill(carried)
    literal = Template(text, found).fill(lambda _: " ")
    if any(not each.foreign and each.kind != "own" for each in _scan(literal, to_client, field, own, before)):
        losses.append(f"{client_title(to_client)} takes part of a value for a variable; here it is text.")
    return translated, list(dict.fromkeys(losses))


def references_in(text: str, client: str) -> list[Reference]:
    return list(_scan(text, client, "env."))


def words_before(words: Sequence[str], index: int) -> Sequence[str]:
    """The last few of a command line before its argument of that index."""
    return words[max(index - 7, 0) : index + 1]


def client_title(client: str) -> str:
    return CLIENTS[client].title if client in CLIENTS else "MCP Deck"


def _fields(definition: ServerDefinition) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Each field's name and text and, for an argument, the last words before it."""
    if definition.transport != "stdio":
        yield "url", definition.url, ()
        yield from ((f"headers.{name}", text, ()) for name, text in definition.headers.items())
        if definition.ca_file:
            yield "caFile", definition.ca_file, ()
        return
    words = (definition.command, *definition.args)
    yield "command", definition.command, ()
    for index, text in enumerate(definition.args):
        yield f"args[{index}]", text, words_before(words, index)
    yield from ((f"env.{name}", text, ()) for name, text in definition.env.items() if text is not None)
    yield "cwd", definition.cwd, ()
    yield "envFile", definition.env_file, ()


def _scan(
    text: str, client: str, field: str, own: Collection[str] = (), before: Sequence[str] = ()
) -> Iterator[Reference]:
    if not ("$" in text or "{" in text or "%" in text or CLOUD_PREFIX in text):
        return
    syntax, script = SYNTAX[client], _is_script(before)
    for match in re.finditer(PATTERN, text):
        form, name = next((form, name) for form, name in match.groupdict().items() if name)
        native = form in syntax.forms
        kind = _KINDS.get(form, "env")
        if form in ("percent", "cloud_name"):
            if not (native and field.startswith("env.")) or (form == "percent" and os.name != "nt"):
                continue
        elif form in AMBIGUOUS and name in own:
            if script or not (native or syntax.own_env_first):
                continue  # the shell or the server finds it in its environment
            kind, native = "own" if syntax.own_env_first else "env", True
        elif form in AMBIGUOUS and not native:
            if script or not _is_meant_as_variable(match, form, name):
                continue
            native = syntax.own_env_first
        elif form in ("open_env", "open_file") and script and not native:
            continue  # an object in JavaScript
        yield Reference(
            *(kind, name, field, match[0], form, match.start(), match["default"]),
            within=tuple(_scan(match["default"] or "", client, field, own, before)),
            foreign=not native,
            optional=form in AMBIGUOUS and (script or (form == "bare" and not name.isupper())),
            secret=kind in ("secret", "file") or is_secret_name(name) or _is_cloud_secret(form, name),
        )


def _is_meant_as_variable(match: re.Match[str], form: str, name: str) -> bool:
    """As `${API_KEY}` and a lone `$API_KEY` are, and `${name}.txt` and `pa$S` are not."""
    alone = match.string.removeprefix("Bearer ") == match[0]
    return name.isupper() and (form == "braces" or alone or name.startswith(CLOUD_PREFIX))


def _is_cloud_secret(form: str, name: str) -> bool:
    return name.startswith(CLOUD_PREFIX) and form != "actions_var"


def _is_script(before: Sequence[str]) -> bool:
    program = next((word for word in reversed(before) if not word.startswith("-")), None)
    if program is None:
        return False
    name = re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")
    return bool(re.fullmatch(_SCRIPT, f"{name} {before[-1].lower()}"))


def _mark_secret_places(
    text: str, found: tuple[Reference, ...], field: str, before: Sequence[str]
) -> tuple[Reference, ...]:
    if not found:
        return found
    plain = Template(text, found).fill(lambda reference: "x" * len(reference.text))
    if before:
        *_, spans = secret_spans.in_args([before[-1], plain])
    else:
        spans = secret_spans.in_setting(field.partition(".")[2], plain)

    def marked(reference: Reference) -> Reference:
        within = tuple(map(marked, reference.within))
        return dataclasses.replace(reference, secret=True, within=within)

    return tuple(
        marked(each) if any(span.start <= each.start < span.end for span in spans) else each for each in found
    )


def _rewrite(reference: Reference, client: str, losses: list[str]) -> str:
    forms, title, name = SYNTAX[client].forms, client_title(client), reference.name
    if reference.kind in ("input", "editor", "place", "secret") and reference.form in forms:
        return reference.text
    if reference.kind == "secret" and "secret" in forms:
        return f"${{secrets.{name}}}"
    if reference.kind == "file" and {"file", "open_file"} & {*forms}:
        if not name.startswith(("/", "~")):
            losses.append(f"{reference.text} is relative to the file that it was copied from.")
        return f"${{file:{name}}}" if "file" in forms else f"{{file:{name}}}"
    if reference.kind == "place" and name in ("/", "pathSeparator"):
        return os.sep
    if reference.kind == "place" and name == "userHome":
        return str(Path.home())
    variable = name if reference.kind in ("env", "secret") else _variable_name(name)
    written = None if reference.kind in ("place", "file") else _environment_reference(client, variable)
    if written is None:
        losses.append(f"{title} cannot fill in {reference.shown}. Put the value in its place.")
        return reference.text
    if client == "copilot-cloud":
        variable = written[2:-1]
        if variable != name:
            losses.append(f"{reference.shown} becomes {written}. Add {variable} to the repository's secrets.")
    elif reference.kind != "env":
        losses.append(f"{title} cannot ask for {reference.shown}. Set {variable} in its environment.")
    if reference.default is None:
        return written
    if "braces" not in forms:
        losses.append(f"{title} has no defaults for variables, so {variable} must be set.")
        return written
    default = Template(reference.default, reference.within).fill(lambda each: _rewrite(each, client, losses))
    return f"${{{variable}:-{default}}}"


def _environment_reference(client: str, name: str) -> str | None:
    if client == "copilot-cloud" and not name.startswith(CLOUD_PREFIX):
        name = CLOUD_PREFIX + name
    return SYNTAX[client].env.replace("NAME", name) or None


def _variable_name(name: str) -> str:
    word = re.sub(r"[^A-Za-z\d]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").upper()
    return word if word[:1].isalpha() else f"SECRET_{word}".rstrip("_")
