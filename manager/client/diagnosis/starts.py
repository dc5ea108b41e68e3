"""Weighs a failed start's error, its output and the faults that its entry shows."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.text import one_line, short_path
from manager.client.connection import ServerExited
from manager.client.diagnosis.case import Case
from manager.client.diagnosis.matching import first_match, quoted
from manager.client.diagnosis.model import Diagnosis
from manager.client.diagnosis.rules import BROAD, EXITED, WAITING
from manager.config.launch_checks import LaunchFinding, launch_findings
from manager.process.errors import FolderNotFound, NotExecutable, ProgramNotFound, SpawnError
from manager.process.homes import installed_elsewhere

_COMES_WITH = {"npx": "Node.js", "npm": "Node.js", "node": "Node.js", "uvx": "uv", "bunx": "Bun"}
_DOCKERS_OWN_CODES = (125, 126, 127)  # the container never ran


def explain(plain: Diagnosis, error: DeckError, case: Case) -> Diagnosis:
    launch = case.launch
    if launch.transport != "stdio":
        return plain
    findings = launch_findings(launch.command, launch.args, launch.cwd, launch.env, case.masker.mask)
    if isinstance(error, SpawnError):
        finding = next((each for each in findings if each.place[0] in ("command", "cwd")), None)
        return _from_entry(plain, finding) if finding else _unspawned(plain, error, case)
    if not isinstance(error, ServerExited):
        return plain
    found = first_match((*EXITED, *WAITING), plain, case)
    if found and found.kind != "script-missing":
        return found
    for finding in findings:
        if _accounts_for(finding, error, case):
            return _from_entry(found or plain, finding)
    if found:
        return found
    vague = _broadly(plain, case) or _unexplained(plain, error, case)
    faults = " ".join(f"{finding.cause} {finding.fix}" for finding in findings)
    return replace(vague, alternative=faults or vague.alternative)


def _broadly(plain: Diagnosis, case: Case) -> Diagnosis | None:
    """With all the output, as the rule knows too little to choose from it."""
    if not (found := first_match(BROAD, plain, case)):
        return None
    from_end = case.output[::-1].index(found.evidence[found.telling or 0])
    return replace(found, evidence=case.output, telling=len(case.output) - 1 - from_end)


def _unexplained(plain: Diagnosis, error: ServerExited, case: Case) -> Diagnosis:
    if error.status.code == 0:
        return replace(
            plain,
            kind="ended-at-once",
            cause="The program ended without serving MCP",
            advice="A server runs until its input closes. Check that the entry names the right file and "
            "arguments, and that the code reaches `run()` in Python or `connect(transport)` in JavaScript.",
        )
    if case.output:
        return replace(plain, advice="This is not a failure that MCP Deck knows. Its last output is below.")
    return replace(plain, advice="It printed nothing. Run its command in a terminal to see why it ends.")


def _accounts_for(finding: LaunchFinding, error: ServerExited, case: Case) -> bool:
    """A fault in the entry need not be what ended the server."""
    if finding.kind.startswith("docker"):
        return error.status.code not in _DOCKERS_OWN_CODES
    if finding.kind != "placeholder":
        return True
    section, key = finding.place[0], finding.place[-1]
    text = case.launch.args[key] if isinstance(key, int) else case.launch.env.get(key)
    output = "\n".join(case.output)
    return bool(text and text in output) or (section == "args" and "no such file" in output.lower())


def _from_entry(base: Diagnosis, finding: LaunchFinding) -> Diagnosis:
    return replace(base, kind=finding.kind, cause=finding.cause.removesuffix("."), advice=finding.fix)


def _unspawned(plain: Diagnosis, error: SpawnError, case: Case) -> Diagnosis:
    if isinstance(error, ProgramNotFound):
        return _not_found(replace(plain, brief="not found"), error, case)
    if isinstance(error, FolderNotFound):
        return replace(
            plain, kind="folder-missing", advice='Correct the entry\'s "cwd", or create the folder.'
        )
    if not isinstance(error, NotExecutable):
        return plain
    refused = replace(plain, kind="not-executable", cause=plain.cause.removesuffix("."))
    instead = (
        "give its interpreter, such as `python` or `node`, as the command, and the script as an argument."
    )
    if error.lacks_permission and sys.platform != "win32":
        command = f"chmod +x {quoted(str(error.path))}"
        return replace(refused, advice="To allow it, run:", command=command, alternative=f"Or {instead}")
    return replace(refused, advice=f"The command must name a program. For a script, {instead}")


def _not_found(plain: Diagnosis, error: ProgramNotFound, case: Case) -> Diagnosis:
    name = Path(error.command).name
    looked = tuple(f"  {short_path(folder)}" for folder in error.searched) or ("  no folder: PATH is empty",)
    missing = replace(
        plain,
        kind="program-not-found",
        cause=f"The program {one_line(error.command)} was not found",
        evidence=("Looked in:", *looked),
    )
    project = case.launch.cwd or Path()
    copies = installed_elsewhere(name, project) if name else []
    if not copies and name == "python":
        copies = installed_elsewhere("python3", project)
    if not copies:
        advice = (
            f"Install {_COMES_WITH.get(name, 'it')}, or give the program's full path as the entry's command."
        )
        return replace(missing, advice=advice)
    best = copies[0]
    setting = f'"command": {json.dumps(str(best), ensure_ascii=False)}'
    installed = replace(
        missing,
        evidence=(*missing.evidence, *(f"Installed at {short_path(copy)}" for copy in copies[:5])),
        telling=len(missing.evidence),
        advice=f"There is one at `{short_path(best)}`. To use it, put this in the entry:",
        command=setting,
    )
    if name != error.command or name not in (best.name, best.stem):
        return installed
    installed = replace(installed, kind="program-off-path", cause=f"{name} is installed, but not on PATH")
    if (
        name != "node" and (best.parent / "node").exists()
    ):  # a full path would not do: it looks for node on PATH
        advice = "It needs its folder on PATH. Add this to your shell's profile:"
        return replace(installed, advice=advice, command=f'export PATH={quoted(str(best.parent))}:"$PATH"')
    return replace(installed, alternative=f"Or add `{short_path(best.parent)}` to your PATH.")
