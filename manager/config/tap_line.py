"""The words that put our tap in front of a server's command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from manager.config.programs import program_name

# With these, neither an entry's PYTHONPATH nor its folder can replace a module of ours.
AS_MODULE = ("-E", "-P", "-m", "manager")
_OPTIONS = ("--name", "--key", "--secret-env", "--secret-arg", "--home")
_OURS = re.compile(r"mcp[-_ ]deck(?:[-_ @]v?\d.*|.*\.appimage)?")


@dataclass(frozen=True)
class Tap:
    program: tuple[str, ...]  # the words before "tap"
    words: tuple[str, ...]  # all of them as written, up to and with "--"
    name: str
    key: str = ""  # empty where it was set up by hand
    home: str = ""


def tap_in(words: Sequence[str]) -> Tap | None:
    """None also for options that we do not know: such a line is shown, reviewed and run as it is."""
    if "--" not in words or "tap" not in words:
        return None
    start, end = words.index("tap"), words.index("--")
    if not (0 < start < end < len(words) - 1 and words[end + 1].strip() and _is_ours(words[:start])):
        return None
    options, remaining = {}, iter(words[start + 1 : end])
    for word in remaining:
        option, joined, value = word.partition("=")
        options[option] = value if joined else next(remaining, "")
        if option not in _OPTIONS or not options[option]:
            return None
    if "--name" not in options:
        return None
    name, key, home = (options.get(option, "") for option in ("--name", "--key", "--home"))
    return Tap(tuple(words[:start]), tuple(words[: end + 1]), name, key, home)


def _is_ours(program: Sequence[str]) -> bool:
    *runner, last = map(program_name, program)
    if runner in ([], ["uvx"], ["pipx", "run"], ["uv", "tool", "run"]):
        return bool(_OURS.fullmatch(last))
    return runner[0].startswith("python") and tuple(program[1:]) in (AS_MODULE, AS_MODULE[2:])
