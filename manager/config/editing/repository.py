"""Whether a commit could pick a file up. Runs no program: a repository's settings can name any."""

import os
from pathlib import Path

_MARKS = (".git", ".hg", ".svn", ".jj")


def repository_of(path: Path) -> Path | None:
    return next(
        (parent for parent in path.parents if any(os.path.lexists(parent / mark) for mark in _MARKS)), None
    )
