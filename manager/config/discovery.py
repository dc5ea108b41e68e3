"""Turns the table of locations into this machine's files."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from manager.base.text import short_path
from manager.config.clients import CLIENTS
from manager.config.disk import Disk, real
from manager.config.locations import LOCATIONS, PROJECT, REPOSITORY, TELLTALE_NAMES, Location, user_folders
from manager.config.model import Source, slug
from manager.config.rules import GENERAL, Rules


@dataclass(frozen=True)
class Candidate:
    """A file that may hold servers, and may not exist."""

    source: Source  # its path has links resolved
    given: Path  # as the client or the person spells it
    rules: Rules
    target: str = "never"  # as in `Location`

    @property
    def path(self) -> Path:
        return self.source.path or self.given


def candidates(
    folder: Path, home: Path, platform: str, environ: Mapping[str, str], disk: Disk
) -> list[Candidate]:
    """In listing order, each file once: as the person's own if it is that too."""
    project = real(folder)
    bases = {base: [path] for base, path in user_folders(home, platform, environ).items()}
    bases |= {PROJECT: [project], REPOSITORY: _up_to_git_root(project, disk)}
    projects = _spellings(folder.absolute()) | _spellings(project)
    found = [
        Candidate(
            _source(place, base, level, given, label),
            given,
            replace(place.rules, projects=projects),
            "if file" if level and place.target != "never" else place.target,
        )
        for place in LOCATIONS
        for level, base in enumerate(bases.get(place.base, ()))
        for given, label in _matches(base, place.path, disk)
    ]
    owners: dict[Path, Candidate] = {}
    for candidate in sorted(found, key=lambda candidate: not candidate.source.trusted):
        disk.stamp(candidate.given)
        owners.setdefault(candidate.path, candidate)
    return [candidate for candidate in found if owners[candidate.path] is candidate]


def named(files: Sequence[Path], known: Sequence[Candidate]) -> list[Candidate]:
    """Files that the person chose: trusted, and read whole."""
    by_path = {candidate.path: candidate for candidate in known}
    chosen: dict[Path, Candidate] = {}
    stems: Counter[str] = Counter()
    for file in files:
        given = Path(os.path.normpath(Path(os.path.expanduser(file)).absolute()))  # noqa: PTH111
        # A pipe, such as /dev/stdin, can only be opened under the name that it was given.
        path = real(given) if os.path.isfile(given) else given  # noqa: PTH113
        if path in chosen:
            continue
        stem = slug(given.stem) or "config"
        stems[stem] += 1
        source_id = stem if stems[stem] == 1 else f"{stem}-{stems[stem]}"
        match = by_path.get(real(given))
        client, folder, rules = (
            (match.source.client, match.source.folder, match.rules) if match else _recognised(given)
        )
        source = Source(source_id, given.name, short_path(given.parent), path, folder, True, client)
        whole = replace(rules, blocks=None, projects=None, switches=(), inherited=None)
        chosen[path] = Candidate(source, given, whole)
    return list(chosen.values())


def _recognised(file: Path) -> tuple[str, Path | None, Rules]:
    """The client, project and rules of a file outside the known places."""
    in_projects = [place for place in LOCATIONS if place.base in (PROJECT, REPOSITORY)]
    for place in in_projects:
        if file.match(place.path):
            return place.client, real(file.parents[place.path.count("/")]), place.rules
    # A name alone decides variables and dialect, but never what is listed: a copy reads like pasted text.
    client = next((client for name, client in TELLTALE_NAMES.items() if file.match(name)), "")
    for place in in_projects:
        settings_folder = place.path.rpartition("/")[0]
        if settings_folder and file.parent.match(settings_folder):
            return client, real(file.parents[place.path.count("/")]), GENERAL
    return client, real(file.parent), GENERAL


def _source(place: Location, base: Path, level: int, given: Path, label: str) -> Source:
    source_id = place.id + (f"-up{level}" if level else "") + (f":{slug(label)}" if label else "")
    if place.base in (PROJECT, REPOSITORY):
        detail = "../" * level + given.relative_to(base).as_posix()
        return Source(source_id, "This folder", detail, real(given), base, False, place.client)
    title = place.title or CLIENTS[place.client].title
    return Source(source_id, title, f"{label} {place.detail}".strip(), real(given), None, True, place.client)


def _matches(base: Path, pattern: str, disk: Disk) -> Iterator[tuple[Path, str]]:
    """Each path, with a name for what the * stood for."""
    wild = re.fullmatch(r"(.*/)?([^/]*)\*([^/]*)/?(.*)", pattern)
    if not wild:
        yield base / pattern, ""
        return
    above, prefix, suffix, below = wild.groups("")
    names = [
        name for name in disk.names_in(base / above) if name.startswith(prefix) and name.endswith(suffix)
    ]
    labels = _profile_names(base, disk) if names and above == "profiles/" else {}
    for name in names:
        if below and not os.path.isdir(base / above / name):  # noqa: PTH112
            continue
        label = name.removeprefix(prefix).removesuffix(suffix).removesuffix(".agent")
        yield base / above / name / below, labels.get(name, label)


def _profile_names(user_folder: Path, disk: Disk) -> dict[str, str]:
    """VS Code gives a profile's folder a random name, and keeps the real one with its own state."""
    state = user_folder / "globalStorage/storage.json"
    disk.stamp(state)
    try:
        profiles = json.loads(state.read_bytes())["userDataProfiles"]
        return {str(profile["location"]): str(profile["name"]) for profile in profiles}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _up_to_git_root(folder: Path, disk: Disk) -> list[Path]:
    chain = [folder, *folder.parents]
    for level, above in enumerate(chain):
        if disk.stamp(above / ".git"):
            return chain[: level + 1]
    return [folder]


def _spellings(folder: Path) -> frozenset[str]:
    """Claude Code writes a Windows folder with either slash and either case of drive letter."""
    slashes = (str(folder), folder.as_posix())
    return frozenset(case(path[0]) + path[1:] for path in slashes for case in (str.lower, str.upper))
