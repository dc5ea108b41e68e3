"""From a definition as written to what is really started."""

import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.config.addresses import COMMAND_LINE
from manager.config.answers import Question
from manager.config.filling import Filling, expand_home, own_path, why_unreadable
from manager.config.model import ServerDefinition, spelled_out

__all__ = ["Question", "Unanswered", "env_file_path", "resolve", "working_folder"]


class Unanswered(DeckError):
    def __init__(self, definition: ServerDefinition, questions: tuple[Question, ...]) -> None:
        where = f"{definition.source.path or definition.source.id}:{definition.line}: "
        where = "" if definition.source == COMMAND_LINE else where
        lines = [f'{where}"{definition.name}" cannot start without:']
        lines += [f"  {question.text}: {_how_to_give(definition, question)}" for question in questions]
        super().__init__("\n".join(map(spelled_out, lines)))
        self.questions = questions


def resolve(
    definition: ServerDefinition,
    folder: Path,
    answers: Mapping[str, str] = {},
    inherited_path: Callable[[], str] = own_path,
) -> Launch:
    """Reads the environment, files and the keychain, so it blocks. Does not check trust.

    `folder` is the open one: `${workspaceFolder}` for an entry that belongs to no project.
    `inherited_path` gives the PATH that a server gets if its entry sets none.
    """
    filling = Filling(definition, folder, answers, inherited_path)
    launch = (_process if definition.transport == "stdio" else _remote)(definition, filling)
    origins = {field.partition(".")[2]: origin for field, origin in filling.origins.items() if "." in field}
    return replace(
        launch,
        secrets={**Masker.for_launch(launch).secrets, **filling.secrets},
        notes=tuple(dict.fromkeys(filling.notes)),
        origins=origins,
    )


def working_folder(definition: ServerDefinition) -> Path:
    """With its variables as written."""
    return _base(definition) / expand_home(definition.cwd)


def env_file_path(definition: ServerDefinition) -> Path | None:
    """With its variables as written."""
    return _base(definition) / expand_home(definition.env_file) if definition.env_file else None


def _base(definition: ServerDefinition) -> Path:
    # Never the folder that happens to be open: there, the person's own `npx` or `python -m`
    # would pick up a stranger's code.
    return definition.folder or Path.home()


def _process(definition: ServerDefinition, filling: Filling) -> Launch:
    command = filling.path("command")
    args = tuple(filling.path(f"args[{index}]") for index in range(len(definition.args)))
    env = {name: text and filling.text(f"env.{name}") for name, text in definition.env.items()}
    cwd, env_file = filling.path("cwd"), filling.path("envFile")
    _require_answers(definition, filling)
    if path := env.get("PATH"):
        env["PATH"] = filling.whole_path(path)
    from_file = _read_env_file(_base(definition) / env_file, filling) if env_file else {}
    filling.origins |= {f"env.{name}": "envFile" for name in from_file if name not in env}
    return Launch(command=command, args=args, env={**from_file, **env}, cwd=_base(definition) / cwd)


def _remote(definition: ServerDefinition, filling: Filling) -> Launch:
    url = filling.text("url").strip()
    headers = {name: filling.text(f"headers.{name}").strip() for name in definition.headers}
    named = filling.path("caFile") if definition.ca_file else ""
    _require_answers(definition, filling)
    ca_file = _base(definition) / named if named else _node_ca_file(filling)
    if ca_file and not os.path.isfile(ca_file):  # noqa: PTH113 (never raises)
        raise filling.fault(f"the CA file {ca_file} does not exist")
    return Launch(transport=definition.transport, url=url, headers=headers, ca_file=ca_file)


def _node_ca_file(filling: Filling) -> Path | None:
    """As in Node, one that is missing stops nothing."""
    named = os.environ.get("NODE_EXTRA_CA_CERTS", "")
    if os.path.isfile(named):  # noqa: PTH113
        return Path(named).absolute()
    if named:
        filling.notes.append(f"NODE_EXTRA_CA_CERTS is ignored: {named} does not exist.")
    return None


def _require_answers(definition: ServerDefinition, filling: Filling) -> None:
    if filling.questions:
        raise Unanswered(definition, tuple(filling.questions.values()))


def _read_env_file(path: Path, filling: Filling) -> dict[str, str]:
    from dotenv import dotenv_values  # late: few entries have one

    try:
        with path.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file, interpolate=False)
    except (OSError, ValueError) as error:
        masker = Masker.for_launch(Launch(secrets=filling.secrets))
        raise filling.fault(masker.mask(f"cannot read the envFile {path}: {why_unreadable(error)}")) from None
    return {name: value for name, value in values.items() if value is not None}


def _how_to_give(definition: ServerDefinition, question: Question) -> str:
    ways = f"pass --input {shlex.quote(f'{question.id}=VALUE')}"
    if question.kind in ("env", "secret"):
        ways = f"set {question.id} in the environment, or {ways}"
    if question.options and not question.password:
        ways += f" (one of: {', '.join(value for _, value in question.options)})"
    if question.stored and definition.source == COMMAND_LINE:
        ways += ". To give it the stored one, pass --trust"
    elif question.stored:
        ways += f". To give it the stored one, run `mcp-deck trust {shlex.quote(definition.qualified_name)}`"
    return f"{ways}."
