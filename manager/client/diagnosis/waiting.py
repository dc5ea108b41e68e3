"""What seems wrong with a server that has neither answered nor exited."""

import re
from dataclasses import replace
from pathlib import Path

from manager.base.text import age
from manager.client.diagnosis.case import Case
from manager.client.diagnosis.matching import first_match
from manager.client.diagnosis.model import Diagnosis
from manager.client.diagnosis.rules import HINTS, WAITING

PATIENCE_SECONDS = 15
CERTAIN_AFTER_QUIET_SECONDS = 3  # a server may serve HTTP and, a moment later, stdio too
_DOWNLOAD = re.compile(r"(?i)download|pulling|fetching|resolving|building|will be installed|: waiting$")
_INTERPRETER = re.compile(r"python\d*|node")  # with no script it reads code from its input
_SUMMARY, _CAUSE = "it has not answered", "The server has not answered yet"


def suspect(case: Case, waited: float, quiet: float) -> Diagnosis | None:
    """`quiet` is the time since its output last changed."""
    if case.launch.transport == "stdio" and (found := first_match(WAITING, _silent(case), case)):
        return case.masked(replace(found, certain=quiet >= CERTAIN_AFTER_QUIET_SECONDS))
    if waited < PATIENCE_SECONDS or _is_downloading(case):
        return None
    return _doubt(case)


def time_out(case: Case, waited: float) -> Diagnosis:
    found = suspect(case, waited, quiet=0) or _doubt(case)
    if found.kind == "no-answer":
        found = replace(found, cause="The server never answered")
    return replace(found, summary=f"no answer in {age(waited)}")


def _doubt(case: Case) -> Diagnosis:
    plain = _silent(case)
    if _is_downloading(case):
        return replace(plain, advice="It seems to be still downloading. Give it more time.")
    return case.masked(first_match(HINTS, plain, case) or plain)


def _is_downloading(case: Case) -> bool:
    last = next((line for line in reversed(case.stderr) if line.strip()), "")
    return bool(_DOWNLOAD.search(last))


def _silent(case: Case) -> Diagnosis:
    if case.launch.transport != "stdio":
        advice = (
            "The traffic shows which request waits. Check the URL, and the server's log for that request."
        )
        other = "A gateway that buffers responses holds back an event stream: turn its buffering off."
        return Diagnosis(
            "no answer", _SUMMARY, _CAUSE, kind="no-answer", advice=advice, alternative=other, certain=False
        )
    if not case.launch.args and _INTERPRETER.fullmatch(Path(case.launch.command).stem):
        cause, advice = (
            "The entry names no script to run",
            "Add the server's script to the entry's arguments.",
        )
        return Diagnosis("no answer", _SUMMARY, cause, kind="nothing-to-run", advice=advice, certain=False)
    printed = "" if case.output else "It has printed nothing. "
    return Diagnosis(
        "no answer",
        _SUMMARY,
        _CAUSE,
        case.output,
        kind="no-answer",
        advice=f"{printed}Run its command in a terminal to see what it waits for.",
        alternative="A first start by npx, uvx or Docker can take minutes, and may print nothing meanwhile.",
        certain=False,
    )
