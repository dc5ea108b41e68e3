"""Traffic as JSON Lines: what `traffic --json` prints, the window exports, and both open again."""

import codecs
import itertools
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec

from manager.base.errors import ConfigError, DeckError
from manager.base.limits import MAX_MESSAGE_BYTES
from manager.base.masking import Masker
from manager.base.scratch import ScratchFolder
from manager.base.text import size
from manager.traffic.exchange import read_exchange
from manager.traffic.records import Entry, Query
from manager.traffic.store import FILE_NAME, TrafficStore

if TYPE_CHECKING:
    from manager.traffic.reader import Reader

Progress = Callable[[int], None]  # is given the records done so far, and may raise to stop the work

MAX_LINE_BYTES = 2 * MAX_MESSAGE_BYTES + 100_000  # a message's quotes are escaped
MAX_RUNS = 100_000
_LATEST_TIME = 32_000_000_000  # Windows cannot show a date much later
_RECORDS_AT_ONCE = 1000
_PLAIN_BYTES = bytes(range(0x20, 0x7F)) + b"\t\n" + bytes(range(0x80, 0x100)).replace(b"\xc2", b"")
_CONTROLS_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON allows these; a terminal obeys them
_encode_lines = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(Entry, strict=False).decode  # data tools write 1 as 1.0


class Exported(Entry, gc=False):
    id: int = 0
    seconds: float | None = None


def json_lines(reader: "Reader", ids: Sequence[int], maskers: Sequence[Masker] = ()) -> Iterator[bytes]:
    """The records of ascending ids, in pieces of bounded size."""
    for start in range(0, len(ids), _RECORDS_AT_ONCE):
        for batch in _exported(reader, ids[start : start + _RECORDS_AT_ONCE]):
            for masker in maskers:
                _mask(batch, masker)
            data = _encode_lines(batch)
            if may_hold_controls(data):
                data = _CONTROLS_IN_JSON.sub(lambda match: b"\\u%04x" % match[0][-1], data)
            yield data


def may_hold_controls(data: bytes) -> bool:
    """Many times quicker than a search for them."""
    return bool(data.translate(None, _PLAIN_BYTES))


def export(
    store: TrafficStore,
    path: Path,
    which: Query | Sequence[int],
    maskers: Sequence[Masker] = (),
    on_progress: Progress = lambda done: None,
) -> int:
    """Returns how many records it wrote. `maskers` hide secrets that were unknown when a line was stored."""
    done, fault = 0, store.fault
    with closing(store.reader()) as reader, _replacing(path, store.path) as file:
        for ids in reader.matches(which) if isinstance(which, Query) else [_ascending(which)]:
            on_progress(done)
            for data in json_lines(reader, ids, maskers):
                file.write(data)
                done += data.count(b"\n")
                on_progress(done)
        if store.fault and store.fault != fault:
            raise DeckError(f"{store.fault} Nothing was exported.")
        if not done:
            raise DeckError("There are no records to export.")
    return done


def open_export(path: Path, on_progress: Progress = lambda done: None) -> TrafficStore:
    """A store of its own in a temporary folder, which `close` deletes."""
    store = _TemporaryStore()
    try:
        store.import_records(_read(path, on_progress))
    except BaseException:
        store.close()
        raise
    return store


class _TemporaryStore(TrafficStore):
    def __init__(self) -> None:
        self._folder = ScratchFolder()
        super().__init__(self._folder.path / FILE_NAME, sys.maxsize)

    def close(self) -> None:
        super().close()
        self._folder.remove()


def _ascending(ids: Sequence[int]) -> Sequence[int]:
    """Sorting a long selection would hold the GIL."""
    return ids if all(one < other for one, other in itertools.pairwise(ids)) else sorted(set(ids))


def _exported(reader: "Reader", ids: Sequence[int]) -> Iterator[list[Exported]]:
    while ids:
        entries = next(reader.entries(ids))
        if len(entries) < len(ids):  # some are large, or were dropped
            held = [record.id for record in reader.records(ids)]
            if len(held) < len(ids):
                ids = held
                continue
        batch = [Exported(*msgspec.structs.astuple(entry)) for entry in entries]
        exchanges = reader.exchanges(ids[: len(batch)])
        for record_id, entry in zip(ids, batch, strict=False):
            entry.id, entry.extra = record_id, exchanges.get(record_id, msgspec.UNSET)
        paired = {entry.id: entry for entry in batch if entry.kind in ("request", "response")}
        for record in reader.records(paired) if paired else ():
            paired[record.id].seconds = record.seconds
        yield batch
        ids = ids[len(batch) :]


def _mask(batch: list[Exported], masker: Masker) -> None:
    for shared, entries in itertools.groupby(batch, lambda entry: entry.extra):
        if shared and (hidden := masker.mask_bytes(data := msgspec.json.encode(shared))) is not data:
            for entry in entries:
                entry.extra = read_exchange(hidden)
    names = {name for entry in batch for name in (entry.server, entry.method, entry.client) if name}
    together = "\n".join([*names, *(entry.text for entry in batch)])
    if masker.mask(together) == together:
        return
    masked = {name: masker.mask(name) for name in names}
    for entry in batch:
        entry.text = masker.mask(entry.text)
        entry.server = entry.server and masked[entry.server]
        entry.method = entry.method and masked[entry.method]
        entry.client = entry.client and masked[entry.client]


@contextmanager
def _replacing(path: Path, store_path: Path) -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, and is 0600 whatever it replaces."""
    try:
        target = path.resolve()
        if target == store_path.resolve() or (target.exists() and not target.is_file()):
            raise DeckError(f"An export cannot take the place of {path}. Choose another name.")
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".traffic.", suffix=".tmp")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise DeckError(f"Cannot write {path}: {error.strerror}.") from error


def _read(path: Path, on_progress: Progress) -> Iterator[Entry]:
    runs: set[tuple[str, int]] = set()
    for number, line in enumerate(_lines(path), 1):
        if number % _RECORDS_AT_ONCE == 0:
            on_progress(number)
        if len(line) > MAX_LINE_BYTES:
            raise ConfigError(path, number, f"The line is over the limit of {size(MAX_LINE_BYTES)}.")
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line or line.isspace():
            continue
        try:
            entry = _decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ConfigError(path, number, _why_unreadable(line, error)) from None
        if not 0 <= entry.time < _LATEST_TIME:
            raise ConfigError(path, number, f"The time {entry.time:.0f} is not in seconds since 1970.")
        runs.add((entry.server, entry.run))
        if len(runs) > MAX_RUNS:
            raise ConfigError(path, number, f"An export can hold up to {MAX_RUNS:,} runs.")
        yield entry
    if not runs:
        raise DeckError(f"{path} holds no traffic records.")


def _lines(path: Path) -> Iterable[bytes]:
    try:
        with path.open("rb") as file:
            yield from iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
    except OSError as error:
        raise DeckError(f"Cannot read {path}: {error.strerror}.") from error


def _why_unreadable(line: bytes, error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError) or b"\0" in line[:100]:
        return "This is not UTF-8 text. Save the export as UTF-8."
    cause = str(error).removeprefix("JSON is malformed: ")
    return f"Not a traffic record ({cause}). An export has one a line, as `mcp-deck traffic --json` prints."
