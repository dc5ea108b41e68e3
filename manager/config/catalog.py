"""Every server that a folder and its person have, in one list."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from manager.base.folders import RESOURCES
from manager.base.text import short_path
from manager.config.locations import Location, candidates, project_of
from manager.config.model import EXAMPLES, Catalog, ServerDefinition, Source
from manager.config.reader import read_file

CALCULATOR = ServerDefinition(
    "calculator", EXAMPLES, command=sys.executable, args=(str(RESOURCES / "examples" / "calculator.py"),)
)


def load_catalog(folder: Path, config_files: Sequence[Path] = ()) -> Catalog:
    """Blocks on the disk and runs nothing. With `config_files`, reads only those."""
    known = [
        (replace(source, path=_real(source.path)), place)
        for source, place in candidates(_real(folder), Path.home(), sys.platform, os.environ)
        if source.path
    ]
    if config_files:
        own_files = {source.path for source, _ in known if source.trusted}
        parts = [read_file(source) for source in _named(config_files, own_files)]
    else:
        parts = [read_file(source, place.only_under) for source, place in _found(known)]
        parts.append(Catalog((CALCULATOR,)))
    return Catalog(
        tuple(_told_apart([server for part in parts for server in part.servers])),
        tuple(fault for part in parts for fault in part.faults),
        tuple(warning for part in parts for warning in part.warnings),
        files_were_named=bool(config_files),
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, never raises on a loop of links


def _found(known: list[tuple[Source, Location]]) -> list[tuple[Source, Location]]:
    """The files that exist, each once: as the person's own if it is that too."""
    owners: dict[Path | None, Source] = {}
    for source, _ in sorted(known, key=lambda pair: not pair[0].trusted):
        owners.setdefault(source.path, source)
    return [
        (source, place)
        for source, place in known
        # Regular files only: a project's link to a pipe or a device would block the read.
        if owners[source.path] is source and os.path.isfile(str(source.path))  # noqa: PTH113
    ]


def _named(files: Sequence[Path], own_files: set[Path | None]) -> list[Source]:
    sources: dict[Path, Source] = {}
    stems: Counter[str] = Counter()
    for file in files:
        given = Path(os.path.normpath(Path(os.path.expanduser(file)).absolute()))  # noqa: PTH111
        # A pipe, such as /dev/stdin, can only be opened under the name that it was given.
        path = _real(given) if os.path.isfile(given) else given  # noqa: PTH113
        if path in sources:
            continue
        stem = re.sub(r"[^\w.-]+", "-", given.stem).strip(".-") or "config"
        stems[stem] += 1
        source_id = stem if stems[stem] == 1 else f"{stem}-{stems[stem]}"
        folder = None if path in own_files else _real(project_of(given))
        sources[path] = Source(source_id, given.name, short_path(given.parent), path, folder, trusted=True)
    return list(sources.values())


def _told_apart(servers: list[ServerDefinition]) -> Iterator[ServerDefinition]:
    seen: Counter[str] = Counter()
    for server in servers:
        seen[server.qualified_name] += 1
        yield replace(server, occurrence=seen[server.qualified_name])
