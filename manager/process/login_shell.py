"""The PATH that the person has in a terminal, which an app opened from an icon lacks."""

import os
import re
import selectors
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from manager.process import watchdog
from manager.process.tree import Tree, end_trees

# Most version managers set PATH for interactive shells only; if that hangs, the profile alone may answer.
ATTEMPTS = ((("-i", "-l"), 5.0), (("-l",), 2.0))
_SCRIPT = """/bin/sh -c 'printf "<%s>%s</%s>" deck-path "$PATH" deck-path'"""  # valid in fish and csh too
_ANSWER = re.compile(rb"<deck-path>(.*?)</deck-path>", re.DOTALL)
_KEPT_BYTES = 256 * 1024

_lock = threading.Lock()
_answers: dict[str, tuple[float, list[str]]] = {}  # shell -> when it answered, and what


def started_from_terminal() -> bool:
    # A desktop session may inherit TERM=linux from the console that it was started on.
    return os.environ.get("TERM", "") not in ("", "dumb", "linux") or any(map(os.isatty, (0, 1, 2)))


def login_path(newer_than: float = 0) -> list[str]:
    """Empty if the shell gives no answer; such a shell is not asked again."""
    shell = _shell()
    with _lock:
        when, folders = _answers.get(shell, (0, []))
        if not when or (folders and when < newer_than):
            answers = (_ask(shell, flags, seconds) for flags, seconds in ATTEMPTS)
            folders = next(filter(None, answers), folders)
            _answers[shell] = time.monotonic(), folders
        return folders


def _shell() -> str:
    if sys.platform != "win32" and not os.environ.get("SHELL"):
        import pwd

        with suppress(KeyError):
            return pwd.getpwuid(os.getuid()).pw_shell
    return os.environ.get("SHELL", "")


def _ask(shell: str, flags: tuple[str, ...], seconds: float) -> list[str]:
    if shell.endswith("csh"):  # it takes -l only as its sole argument
        flags = flags[:-1]
    try:
        watchdog.start()
        process = subprocess.Popen(
            [shell, *flags, "-c", _SCRIPT],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path.home(),  # in a project, a hook such as direnv's would add that project's folders
            start_new_session=True,
        )
    except OSError:
        return []
    assert process.stdout
    tree = Tree.of(process.pid)
    watchdog.watch(tree)
    with process.stdout:
        answer = _read_answer(process.stdout.fileno(), time.monotonic() + seconds)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2 if answer else 0)
    end_trees([tree], grace=0)
    process.poll()
    watchdog.forget(tree)
    return [folder for folder in answer.split(os.pathsep) if folder.startswith("/")]


def _read_answer(pipe: int, deadline: float) -> str:
    output = b""
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0 and selector.select(left):
            if not (chunk := os.read(pipe, _KEPT_BYTES)):
                break
            output = output[-_KEPT_BYTES:] + chunk
            if match := _ANSWER.search(output):
                return os.fsdecode(match[1])
    return ""
