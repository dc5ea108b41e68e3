"""Notices when a server's own source files change."""

import os
import re
from collections.abc import AsyncIterator
from pathlib import Path

from manager.base.errors import DeckError
from manager.base.launch import Launch
from manager.config.model import ServerDefinition

SOURCE_FILES = "**/*.{py,js,mjs,cjs,ts,mts,go,rs,rb,php,cs,java,kt,sh}"
QUIET_MS = 100  # an editor's save, or a build, writes in several steps

_WILDCARD = re.compile(r"[*?\[{]")


def watched_globs(definition: ServerDefinition, launch: Launch) -> list[tuple[Path, str]]:
    """Folders, each with a glob inside it: the entry's `dev.watch`, or else the server's source files."""
    if not definition.watch:
        return [(_source_folder(launch), SOURCE_FILES)]
    base = definition.folder or launch.cwd or Path.home()
    return [_split(base / glob.removeprefix("${workspaceFolder}/")) for glob in definition.watch]


async def changes(globs: list[tuple[Path, str]]) -> AsyncIterator[Path]:
    """Yields a changed file, once for each burst of changes."""
    from watchfiles import DefaultFilter, awatch
    from wcmatch import glob

    def is_watched(path: Path) -> bool:
        return any(
            path.is_relative_to(folder)
            and glob.globmatch(path.relative_to(folder), pattern, flags=glob.GLOBSTAR | glob.BRACE)
            and not any(part in DefaultFilter.ignore_dirs for part in path.relative_to(folder).parts)
            for folder, pattern in globs
        )

    folders = {folder for folder, _ in globs}
    deep = any("/" in pattern or "**" in pattern for _, pattern in globs)
    try:
        async for batch in awatch(
            *folders,
            watch_filter=lambda _, path: is_watched(Path(path)),
            step=QUIET_MS,
            recursive=deep,
            ignore_permission_denied=True,
        ):
            yield Path(min(path for _, path in batch))
    except (OSError, RuntimeError) as error:
        raise DeckError(f"Cannot watch {', '.join(map(str, folders))}: {error}") from error


def _split(pattern: Path) -> tuple[Path, str]:
    folder = next(
        (folder for folder in pattern.parents if not _WILDCARD.search(folder.name) and folder.is_dir()),
        pattern.parent,
    )
    return folder.resolve(), pattern.relative_to(folder).as_posix()


def _source_folder(launch: Launch) -> Path:
    """The folder of the script that it runs, or else the one that it runs in."""
    folder = launch.cwd or Path.home()
    for flag, value in zip(launch.args, launch.args[1:], strict=False):
        if flag in ("--directory", "--project"):
            folder /= value
    scripts = (folder / word for word in launch.args if os.path.isfile(folder / word))  # noqa: PTH113
    folder = next((script.parent for script in scripts), folder).resolve()
    if Path.home().resolve().is_relative_to(folder):
        raise DeckError(
            "This server has no source folder of its own to watch. "
            'Name its files in the entry: "dev": {"watch": "src/**/*.py"}.'
        )
    return folder
