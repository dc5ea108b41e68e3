"""What is wrong with a command line, as far as it shows without running it."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from manager.base.masking import mask_args, mask_url
from manager.base.text import one_line
from manager.config.model import spelled_out
from manager.config.programs import docker_run, is_url, program_name

Kind = Literal[
    "placeholder", "url-as-command", "command-with-arguments", "folder-missing", "script-missing",
    "docker-no-stdin", "docker-terminal",
]  # fmt: skip
Place = tuple[str | int, ...]  # ("command",), ("args", 2), ("env", "NAME")

UNKNOWN = "\0"  # stands in a text for a value that is only known at the start

_PLACEHOLDER = re.compile(
    r"(?i:(?:^|(?<=[=:,~]))(?:[/\\]+(?:absolute|full|your)|absolute)?[/\\]*path[/\\_-]+to[/\\_-]"
    r"|[/\\]absolute[/\\]+path\b|(?<=[/\\])(?:Users|home)[/\\]+(?:your)?username(?=[/\\]))"
    r"|(?<![?\w])<(?:[A-Z][A-Z\d]*(?:[ _-][A-Z\d]+)+|(?i:(?:your|insert|enter|path|my)[\w /.-]{0,60}"
    r"|[\w -]{0,40}(?:key|token|secret|password|username|[ _-](?:id|url|name|path|dir|here))))>(?!.*</)"
    r"|(?i:(?<![^\W_])your[_-](?:[a-z]+[_-]){0,4}(?:key|token|secret|password|username|id|here)(?![^\W_]))"
    r"|\bREPLACE[_-]?ME\b"
)
_INTERPRETERS = re.compile(r"python[\d.]*|py|node|bun|deno|tsx|ts-node|ruby|php|java|dotnet|bash|sh|uv")
_SCRIPT = re.compile(r"[^:]*\.(?:py|[cm]?[jt]s|rb|php|jar|dll|sh)")
_HARMLESS = re.compile(
    r"run|python[\d.]*|-[uIBOqA]|-jar|--(?:frozen|locked|quiet|no-sync|script|allow-[\w-]+)"
)
_UV_VALUES = ("--with", "--python", "--project", "--directory", "--env-file", "--extra", "--group")


@dataclass(frozen=True)
class LaunchFinding:
    kind: Kind
    cause: str  # secrets are masked
    fix: str
    place: Place = ("command",)


def launch_findings(
    command: str,
    args: Sequence[str],
    cwd: Path | None,
    env: Mapping[str, str | None],
    mask: Callable[[str], str] = str,
) -> list[LaunchFinding]:
    """Likeliest cause first. `cwd` is None where it is not known. `mask` hides further secrets."""
    found = [
        *placeholders(("command",), command),
        *(each for at, arg in enumerate(args) for each in placeholders(("args", at), arg)),
        *placeholders(("cwd",), str(cwd) if cwd else ""),
        *(each for name, value in env.items() for each in placeholders(("env", name), value or "")),
    ]
    explained = {each.place for each in found}
    others = [*_command(command, args, cwd, mask), *_paths(command, args, cwd), *_docker(command, args)]
    return found + [each for each in others if each.place not in explained]


def place_of(field: str) -> Place:
    """From a field's name as `variables.templates` gives it."""
    if field.startswith("args["):
        return "args", int(field[5:-1])
    return ("env_file",) if field == "envFile" else tuple(field.split(".", 1))


def placeholders(place: Place, text: str) -> Iterator[LaunchFinding]:
    match = _PLACEHOLDER.search(text[:4096])
    if not match or os.path.exists(text):  # noqa: PTH110
        return
    what = (
        f"argument {place[1] + 1}" if isinstance(place[-1], int) and isinstance(place[1], int) else place[-1]
    )
    is_path = re.search(r"(?i)path|dir|[/\\]", match[0])
    cause = f'The placeholder "{match[0]}" is still in {what if len(place) > 1 else f"the {what}"}.'
    yield LaunchFinding(
        "placeholder", cause, f"Put {'the real path' if is_path else 'your own value'} in its place.", place
    )


def _command(
    command: str, args: Sequence[str], cwd: Path | None, mask: Callable[[str], str]
) -> Iterator[LaunchFinding]:
    if is_url(command):
        fix = 'Write it as "url", with "type": "http", in place of "command".'
        yield LaunchFinding("url-as-command", f"The command {one_line(mask_url(command))} is a URL.", fix)
        return
    first, *rest = command.split() or [""]
    if not rest or UNKNOWN in command or os.path.exists((cwd or Path()) / command):  # noqa: PTH110
        return
    if shutil.which(command):
        return
    # A missing "/opt/My Tools/server" is one path, not a program and its argument.
    is_path = bool(re.search(r"[/\\]", first))
    if not is_path or rest[0].startswith(("-", "/")) or os.path.isfile((cwd or Path()) / first):  # noqa: PTH113
        shown = [one_line(mask(word)) for word in mask_args([command, *args])]
        program, *words = mask_args([first, *rest])
        members = json.dumps({"command": program, "args": [*words, *shown[1:]]}, ensure_ascii=False)
        fix = f"Write {spelled_out(members[1:-1])}."
        yield LaunchFinding("command-with-arguments", "The command and its arguments are in one string.", fix)


def _paths(command: str, args: Sequence[str], cwd: Path | None) -> Iterator[LaunchFinding]:
    if cwd and _is_missing(cwd, os.path.isdir):
        cause = f"The working folder {cwd} does not exist."
        yield LaunchFinding("folder-missing", cause, 'Correct "cwd", or create the folder.', ("cwd",))
        return
    program = program_name(command)
    if not _INTERPRETERS.fullmatch(program):
        return
    words = iter(enumerate(args))
    for at, word in words:
        flag, has_value, value = word.partition("=")
        if program == "uv" and flag in _UV_VALUES:
            at, value = (at, value) if has_value else next(words, (at, ""))
            if flag == "--directory":
                cwd = _located(value, cwd)
                if cwd and _is_missing(cwd, os.path.isdir):
                    fix = "Give --directory the full path of the server's folder."
                    yield LaunchFinding(
                        "folder-missing", f"The folder {cwd} does not exist.", fix, ("args", at)
                    )
                    return
        elif not _HARMLESS.fullmatch(word):
            # Past an option that we do not know, the next word may be its value and no script.
            is_script = not word.startswith("-") and _SCRIPT.fullmatch(re.sub(r"^[A-Za-z]:", "", word))
            if is_script and (path := _located(word, cwd)) and _is_missing(path, os.path.exists):
                fix = "Correct the path." if Path(word).is_absolute() else 'Give its full path, or set "cwd".'
                yield LaunchFinding("script-missing", f"The script {path} does not exist.", fix, ("args", at))
            return


def _located(text: str, cwd: Path | None) -> Path | None:
    path = Path(text)
    return path if path.is_absolute() else cwd and cwd / path


def _is_missing(path: Path, test: Callable[[Path], bool]) -> bool:
    return UNKNOWN not in str(path) and not test(path)


def _docker(command: str, args: Sequence[str]) -> Iterator[LaunchFinding]:
    run = docker_run(command, args)
    if not run or UNKNOWN in run[1]:
        return
    place = ("args", list(args).index("run"))
    switches = "".join(option for option in run[0] if re.fullmatch(r"-[ditPq]+", option))
    line = f"{program_name(command)} run"
    if "i" not in switches and not {"--interactive", "--interactive=true"} & set(run[0]):
        cause = f"{line} has no -i, so the server gets no input and ends at once."
        yield LaunchFinding("docker-no-stdin", cause, 'Add "-i" after "run".', place)
    elif "t" in switches or "--tty" in run[0]:
        cause = f"{line} has -t, which needs a terminal; a client gives it none."
        yield LaunchFinding("docker-terminal", cause, 'Use "-i" alone.', place)
