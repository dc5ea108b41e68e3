"""Every server that a folder and its person have, in one list."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from manager.base.folders import RESOURCES
from manager.config.discovery import Candidate, candidates, named
from manager.config.disk import Disk, Stamp, stamp_of
from manager.config.model import EXAMPLES, Catalog, ServerDefinition, Source
from manager.config.reader import Reading, read_file
from manager.config.rules import Switch

# The self-contained app has no Python to hand a script to: it runs the example itself.
_EXAMPLE = "--example" if getattr(sys, "frozen", False) else str(RESOURCES / "examples" / "calculator.py")
CALCULATOR = ServerDefinition("calculator", EXAMPLES, command=sys.executable, args=(_EXAMPLE,))
SAVE_SECONDS = 1.5  # a file that is empty or absent for longer is not in the middle of a save


@dataclass(frozen=True)
class _File:
    candidate: Candidate
    stamp: Stamp | None  # None has it read again
    reading: Reading
    blank_since: float | None = None


@dataclass
class _Memory:
    """What a load leaves for the next."""

    request: object = None
    disk: Disk = field(default_factory=Disk)
    files: dict[Path, _File] = field(default_factory=dict)  # by given path, in listing order


def load_catalog(folder: Path, config_files: Sequence[Path] = (), previous: Catalog | None = None) -> Catalog:
    """Blocks on the disk and runs nothing. With `config_files`, reads only those.

    With `previous`, parses only the files that changed, keeps the last good servers of one that is
    half-typed or being saved, and returns `previous` itself if the result is the same.
    """
    request = (folder, tuple(config_files))
    memory = previous.memory if previous else None
    if not isinstance(memory, _Memory) or memory.request != request:
        previous, memory = None, _Memory()
    if previous and memory.disk.is_unchanged():
        return previous

    disk = Disk()
    if config_files:
        wanted = named(config_files, _candidates(folder, Disk()))
    else:
        wanted = _with_vanished(_candidates(folder, disk), memory)
    files = _read_all(wanted, memory, disk, were_named=bool(config_files))
    readings = [file.reading for file in files.values()]
    off = [pair for reading in readings for pair in reading.switched_off]
    servers = [_switched(server, off) for reading in readings for server in reading.servers]
    catalog = Catalog(
        tuple(_told_apart(servers if config_files else [*servers, CALCULATOR])),
        tuple(fault for reading in readings for fault in reading.faults),
        tuple(warning for reading in readings for warning in reading.warnings),
        files_were_named=bool(config_files),
        paths=tuple(dict.fromkeys(path for each in wanted for path in (each.given, each.path))),
        memory=_Memory(request, disk, files),
    )
    if previous and catalog == previous:  # as when a client rewrites settings that are not servers
        memory.files, memory.disk = files, disk
        return previous
    return catalog


def targets(folder: Path) -> list[Source]:
    """The likely files for a new server, existing or not: ours, this folder's, those of installed clients."""
    offered = _writable(folder)
    own = [each for each in offered if each.source.trusted and _seems_installed(each)]
    clients = {"vscode", "claude-code", *(each.source.client for each in own)}  # most clients read these two
    return [
        each.source
        for each in offered
        if each in own or (not each.source.trusted and (each.source.client in clients or stamp_of(each.path)))
    ]


def all_targets(folder: Path) -> list[Source]:
    """As `targets`, with the files of every client, installed or not."""
    return [each.source for each in _writable(folder)]


def _writable(folder: Path) -> list[Candidate]:
    offered = [
        each
        for each in _candidates(folder, Disk())
        if each.target == "usual"
        or (each.target == "if folder" and stamp_of(each.given.parent))
        or (each.target == "if file" and stamp_of(each.given))
    ]
    # Never a new opencode.json beside an opencode.jsonc.
    taken = {each.given.with_suffix("") for each in offered if each.target == "if file"}
    offered = [each for each in offered if stamp_of(each.given) or each.given.with_suffix("") not in taken]
    return sorted(offered, key=lambda each: each.source.client != "deck")


def _seems_installed(candidate: Candidate) -> bool:
    in_own_folder = candidate.given.parent != Path.home()
    sign = candidate.given.parent if in_own_folder else candidate.given
    return candidate.source.client == "deck" or stamp_of(sign) is not None


def _candidates(folder: Path, disk: Disk) -> list[Candidate]:
    return candidates(folder, Path.home(), sys.platform, os.environ, disk)


def _with_vanished(found: list[Candidate], memory: _Memory) -> list[Candidate]:
    """A file that was found by a pattern keeps its place while an editor replaces it."""
    paths = {each.given for each in found}
    for index, (path, file) in enumerate(memory.files.items()):
        if path not in paths and file.reading.servers and not stamp_of(path):
            found.insert(index, file.candidate)
    return found


def _read_all(wanted: list[Candidate], memory: _Memory, disk: Disk, were_named: bool) -> dict[Path, _File]:
    files = {}
    layers: dict[str, dict[str, Mapping[str, object]]] = {}
    for candidate in reversed(wanted):  # the lowest layer first
        layer = layers.setdefault(candidate.source.client, {})
        is_layered = candidate.rules.inherited is not None
        rules = replace(candidate.rules, inherited=dict(layer)) if is_layered else candidate.rules
        file = _read(replace(candidate, rules=rules), memory.files.get(candidate.given), disk, were_named)
        files[candidate.given] = file
        if is_layered:
            layer.update((server.name, server.entry) for server in file.reading.servers)
    return dict(reversed(files.items()))


def _read(candidate: Candidate, old: _File | None, disk: Disk, was_named: bool) -> _File:
    stamp = disk.stamp(candidate.given)
    if old and stamp and (old.stamp, old.candidate) == (stamp, candidate):
        return old
    lasting = None if stamp and stamp.is_fresh else stamp
    # Unless named, regular files only: a project's link to a pipe or a device would block the read.
    readable = was_named or (stamp and stamp.is_file)
    reading = read_file(candidate.source, candidate.rules) if readable else Reading()
    if not old or reading.servers or not (old.reading.servers or old.reading.switched_off):
        return _File(candidate, lasting, reading)

    if not stamp or not stamp.size or stamp != stamp_of(candidate.given):
        since = time.monotonic() if old.blank_since is None else old.blank_since
        if time.monotonic() - since < SAVE_SECONDS:
            disk.settled = False
            return replace(old, stamp=None, blank_since=since)
    elif any(fault.name is None for fault in reading.faults):
        reading = replace(old.reading, faults=reading.faults, warnings=())
    return _File(candidate, lasting, reading)


def _switched(server: ServerDefinition, off: list[tuple[Switch, frozenset[str]]]) -> ServerDefinition:
    for switch, names in off:
        reaches = switch.client == server.source.client and not (
            switch.project_files_only and server.source.trusted
        )
        if reaches and (server.name.lower() if switch.any_case else server.name) in names:
            return replace(server, disabled=True)
    return server


def _told_apart(servers: list[ServerDefinition]) -> Iterator[ServerDefinition]:
    seen: Counter[str] = Counter()
    for server in servers:
        name = server.qualified_name
        seen[name] += 1
        yield server if seen[name] == 1 else replace(server, occurrence=seen[name])
