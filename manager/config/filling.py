"""Finds the value of each variable of one entry, for one start."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from manager.base import secret_spans
from manager.base.errors import ConfigError, DeckError
from manager.config.answers import USE_STORED, Question, Stored
from manager.config.model import InputDefinition, ServerDefinition, spelled_out
from manager.config.variable_syntax import AMBIGUOUS, SYNTAX
from manager.config.variables import Reference, Template, client_title, references, templates

MAX_FILE_BYTES = 1_000_000


def own_path() -> str:
    return os.environ.get("PATH", "")


class Filling:
    """Gathers, as fields are filled, what must be asked, masked and told."""

    def __init__(
        self,
        definition: ServerDefinition,
        folder: Path,
        answers: Mapping[str, str],
        inherited_path: Callable[[], str] = own_path,
    ) -> None:
        self.questions: dict[str, Question] = {}
        self.secrets: dict[str, str] = {}
        self.notes: list[str] = []
        self.origins: dict[str, str] = {}  # by field
        self._definition = definition
        self._folder = folder
        self._inherited_path = inherited_path
        self._answers = answers
        self._syntax = SYNTAX[definition.source.client]
        self._templates = templates(definition)
        self._inputs = {declared.id: declared for declared in definition.inputs}
        found = references(definition)
        passed_on = {f"env.{each.name}" for each in found if each.secret and each.form in AMBIGUOUS}
        self._secret_names = {each.name for each in found if each.secret or each.field in passed_on}
        self._secret_names |= {declared.id for declared in definition.inputs if declared.password}

    def text(self, field: str) -> str:
        return self._templates[field].fill(self._value)

    def path(self, field: str) -> str:
        """Only a `~` that the entry itself holds means home."""
        text = self.text(field)
        return expand_home(text) if self._templates[field].text.startswith("~") else text

    def whole_path(self, path: str) -> str:
        """What the server gets where its entry sets PATH to this."""
        inherited = self._inherited_path() if path and self._syntax.appends_path else ""
        return f"{inherited}{os.pathsep}{path}" if inherited else path

    def fault(self, cause: str) -> DeckError:
        source = self._definition.source
        return ConfigError(source.path or source.id, self._definition.line, cause)

    @cached_property
    def _stored(self) -> Stored:
        return Stored(self._definition)

    def _value(self, reference: Reference) -> str:
        value, origin = self._look_up(reference)
        if reference.default is not None and (
            value is None or (not value and self._syntax.empty_takes_default)
        ):
            value, origin = Template(reference.default, reference.within).fill(self._value), "default"
        if value is None:
            return self._unset(reference)
        if reference.foreign:
            client = client_title(self._definition.source.client)
            self._note(reference, f"was filled in here, but {client} passes it on as text")
        if origin != "entry":
            self.origins.setdefault(reference.field, origin)
        if reference.kind != "place" and (origin == "keychain" or reference.name in self._secret_names):
            self._hide(reference.name, value)
            if self._templates[reference.field].text == reference.text and "." in reference.field:
                self._hide(reference.field.partition(".")[2], value)  # a short one is masked only by name
        for name, start, end in secret_spans.in_text(value):
            self._hide(name, value[start:end])
        return value

    def _hide(self, name: str, value: str) -> None:
        while self.secrets.setdefault(name, value) != value:
            name += "'"

    def _look_up(self, reference: Reference) -> tuple[str | None, str]:
        kind, name = reference.kind, reference.name
        if kind == "place":
            return str(self._place(reference)), "entry"
        if kind == "file":
            return self._read(reference), "file"
        if kind == "own":
            return self.text(f"env.{name}"), "entry"
        given = self._answers.get(name)
        if given is not None and given != USE_STORED:
            return given, "answer"
        if kind == "env" and name == "PATH" and (path := self._inherited_path()):
            return path, "environment"
        if kind in ("env", "secret") and name in os.environ and (os.environ[name] or kind == "env"):
            return os.environ[name], "environment"
        may_be_own = reference.form in AMBIGUOUS and not reference.field.startswith("env.")
        if may_be_own and f"env.{name}" in self._templates:
            return self.text(f"env.{name}"), "entry"
        plain = self._stored.plain(reference)
        options = [value for _, value in self._declared(reference).options]
        if plain is not None and (not options or plain in options):
            return plain, "answer"
        return self._stored.secret(reference, granted_now=given == USE_STORED), "keychain"

    def _unset(self, reference: Reference) -> str:
        emptied = reference.form in self._syntax.emptied
        withheld = self._stored.is_withheld(reference)
        if self._syntax.empties_in_env and reference.field.startswith("env.") and not reference.foreign:
            emptied = True
        if emptied and not withheld:
            self._note(reference, "is not set, so it is empty")
        elif reference.optional:
            self._note(reference, "is not set, so it is left for the program to read")
            return reference.text
        else:
            self.questions.setdefault(reference.name, self._question(reference, withheld))
        return ""

    def _question(self, reference: Reference, withheld: bool) -> Question:
        declared = self._declared(reference)
        prompts = {
            "env": f"The variable {reference.name} is not set",
            "secret": f"The secret {reference.name}",
        }
        prompt = declared.description or prompts.get(reference.kind, f"A value for {reference.name}")
        return Question(
            *(
                reference.name,
                prompt,
                reference.name in self._secret_names,
                declared.options,
                declared.default,
            ),
            kind=reference.kind,
            text=reference.shown,
            stored=withheld,
        )

    def _declared(self, reference: Reference) -> InputDefinition:
        declared = self._inputs.get(reference.name) if reference.kind == "input" else None
        return declared or InputDefinition(reference.name)

    def _place(self, reference: Reference) -> Path | str:
        name, _, which = reference.name.partition(":")
        if name in ("/", "pathSeparator"):
            return os.sep
        if name == "userHome":
            return Path.home()
        folder = self._definition.folder or self._folder
        if which in self._definition.workspace_folders:
            folder = self._definition.workspace_folders[which]
        elif which and which != folder.name:
            raise self.fault(f"{spelled_out(reference.text)} names a folder that the workspace does not have")
        return folder.name if name.endswith("Basename") else folder

    def _read(self, reference: Reference) -> str:
        path = file_path(self._definition, reference)
        try:
            if path.exists() and not (path.is_file() and path.stat().st_size <= MAX_FILE_BYTES):
                reason = "it is not a file of at most 1 MB"
            else:
                return path.read_text(encoding="utf-8-sig").strip()
        except (OSError, ValueError) as error:
            reason = why_unreadable(error)
        raise self.fault(spelled_out(f"cannot read {path} for {reference.text}: {reason}"))

    def _note(self, reference: Reference, what: str) -> None:
        # A bare name in a secret's place may be a piece of a password.
        hidden = reference.form == "bare" and reference.secret and not reference.name.isupper()
        name = f"A $name in {reference.field}" if hidden else reference.shown
        self.notes.append(spelled_out(f"{name} {what}."))


def file_path(definition: ServerDefinition, reference: Reference) -> Path:
    config = definition.source.path
    return (config.parent if config else Path.home()) / expand_home(reference.name)


def expand_home(text: str) -> str:
    return f"{Path.home()}{text[1:]}" if text[:2] in ("~", "~/", f"~{os.sep}") else text


def why_unreadable(error: OSError | ValueError) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text"
    return getattr(error, "strerror", None) or str(error)
