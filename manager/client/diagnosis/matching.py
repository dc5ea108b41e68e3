"""What a rule is, and how rules are tried on a server's output."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from manager.base.text import printable
from manager.client.diagnosis.case import Case
from manager.client.diagnosis.model import Diagnosis

LINES_BEFORE, LINES_AFTER = 7, 2  # of evidence, around the telling line
_READ_LENGTH = 600
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)")


class Fix(NamedTuple):
    """Templates over the pattern's groups and `program`. See `_Template` for the formats."""

    advice: str
    command: str = ""
    alternative: str = ""


@dataclass(frozen=True)
class Rule:
    kind: str
    pattern: str  # finds the telling line
    cause: str
    fix: Fix
    by_launcher: Mapping[str, Fix] = field(default_factory=dict)  # keys are results of `launcher`
    needs: str = ""  # a pattern that some line must match too
    warning: bool = False  # tells even if another exception follows it


def first_match(
    rules: Iterable[Rule], plain: Diagnosis, case: Case, known: Mapping[str, str] = {}
) -> Diagnosis | None:
    """`known` holds more values for the templates."""
    lines = [printable(line[:_READ_LENGTH]) for line in case.output]
    # What came before the last exception was survived.
    fatal = max((at for at, line in enumerate(lines) if _EXCEPTION.match(line)), default=0)
    for rule in rules:
        if rule.needs and not any(re.search(rule.needs, line) for line in lines):
            continue
        for at in reversed(range(0 if rule.warning else fatal, len(lines))):
            if match := re.search(rule.pattern, lines[at]):
                return _apply(rule, {**known, **match.groupdict("")}, at, plain, case)
    return None


def _apply(rule: Rule, found: Mapping[str, str], at: int, plain: Diagnosis, case: Case) -> Diagnosis:
    values = {"program": str(case.program or case.launch.command), **found}
    fix = rule.by_launcher.get(launcher(case), rule.fix) if rule.by_launcher else rule.fix
    cause, advice, command, alternative = (_Template().format(text, **values) for text in (rule.cause, *fix))
    first = max(at - LINES_BEFORE, 0)
    return replace(
        plain,
        kind=rule.kind,
        cause=cause,
        advice=advice,
        command=command,
        alternative=alternative,
        evidence=case.output[first : None if rule.warning else at + 1 + LINES_AFTER],
        telling=at - first,
    )


def launcher(case: Case) -> str:
    """What provides the server's packages, which decides how one is added."""
    name, args = Path(case.launch.command).stem.lower(), case.launch.args
    if name == "uvx" or (name == "uv" and args[:1] == ("tool",)):
        return "uvx"
    if name == "uv":
        is_loose = {"--with", "--no-project", "--script"} & {*args} or _runs_loose_script(case)
        return "uv-with" if is_loose else "uv"
    if case.program and re.fullmatch(r"python[\d.]*", case.program.stem.removesuffix("w")):
        try:
            settings = (case.program.parent.parent / "pyvenv.cfg").read_bytes()
        except OSError:
            return "python"
        return "uv-python" if b"\nuv = " in settings else "python"  # uv's environments have no pip
    return name


def _runs_loose_script(case: Case) -> bool:
    """`uv add` does nothing for a script that is in no project, or that lists its own dependencies."""
    args, folder = case.launch.args, case.launch.cwd or Path()
    for option, value in pairwise(args):
        if option == "--directory":
            folder /= value
    script = next((folder / arg for arg in args if arg.endswith(".py")), None)
    with suppress(OSError):
        if script and script.is_file():
            in_project = any((each / "pyproject.toml").exists() for each in script.absolute().parents)
            return not in_project or b"# /// script" in script.read_bytes()
    return False


def quoted(word: str) -> str:
    """One word for the person's shell, whatever it holds."""
    if sys.platform != "win32" or re.fullmatch(r"[\w@./:\\-]+", word):
        return word if sys.platform == "win32" else shlex.quote(word)
    if re.search(r"""["%$`!]""", word):  # no spelling is safe in both cmd and PowerShell
        return "'{}'".format(re.sub(r"""['"%&|<>^\u2018-\u201b]""", "?", word))
    return f'"{word}"'


class _Template(Formatter):
    """`{x:shell}` and `{x:json}` quote."""

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "shell":
                return quoted(value)
            case "json":
                return json.dumps(value, ensure_ascii=False)
        return str(value)
