"""The command line for a Windows .cmd or .bat file, whose arguments pass through cmd.exe."""

import re
from collections.abc import Sequence

from manager.process.errors import SpawnError

_PLAIN = re.compile(r"[A-Za-z0-9@#$*+\-./:?_\\]+")
# cmd.exe has no escape for % on a command line. An empty slice of %cd% after it keeps %NAME% from forming.
_PERCENT = "%%cd:~,%"


def batch_command_line(script: str, args: Sequence[str]) -> str:
    for number, text in enumerate(args, 1):
        if "\n" in text or "\r" in text:
            raise SpawnError(f"Argument {number} holds a line break, which {script} cannot be given.")
    words = [_quoted(script), *(text if _PLAIN.fullmatch(text) else _quoted(text) for text in args)]
    # /d: no AutoRun commands. /e:on: slices work. /v:off: ! is plain. /s: only the outer quotes go.
    return f'cmd.exe /d /e:on /v:off /s /c "{" ".join(words)}"'


def _quoted(text: str) -> str:
    """A quote is doubled, as cmd.exe would take \\" for the end of the quoting and run what follows."""
    text = re.sub(r'(\\+)("|\Z)?', lambda match: match[0] if match[2] is None else match[1] + match[0], text)
    return '"' + text.replace('"', '""').replace("%", _PERCENT) + '"'
