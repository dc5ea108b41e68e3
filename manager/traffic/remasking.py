"""Masks secrets in the newest records, and in all that is stored about them."""

from collections.abc import Callable
from sqlite3 import Connection

from manager.base.echoes import Echoes
from manager.base.looking_back import rebuild_if_small, rows_holding
from manager.traffic.session import WANTED, as_json

__all__ = ["rebuild_if_small", "remask"]


def remask(echoes: Echoes, on_change: Callable[[], None], db: Connection) -> None:
    """In short transactions, so that recording goes on. It can be run again after a failure."""
    db.execute("PRAGMA secure_delete = ON")
    for table, column, change in _PLACES:
        for rows in rows_holding(db, table, column, echoes):
            with db:
                db.execute("BEGIN EXCLUSIVE")
                change(db, rows, echoes)
                db.execute("UPDATE state SET clears = clears + 1")
            on_change()


def _short_texts(db: Connection, records: list[int], echoes: Echoes) -> None:
    rows = db.execute(f"SELECT id, CAST(text AS BLOB) FROM records WHERE id {WANTED}", (as_json(records),))
    masked = [(echoes.mask_bytes(text), record) for record, text in rows]
    db.executemany("UPDATE records SET text = CAST(? AS TEXT) WHERE id = ?", masked)
    _problems(db, records, echoes)


def _large_texts(db: Connection, records: list[int], echoes: Echoes) -> None:
    rows = db.execute(f"SELECT record, summary FROM large_texts WHERE record {WANTED}", (as_json(records),))
    for record, summary in rows.fetchall():
        with db.blobopen("large_texts", "data", record, readonly=True) as blob:
            text = echoes.mask_bytes(blob.read())
        values = (echoes.mask_excerpt(summary), len(text), record)
        db.execute("UPDATE large_texts SET summary = ?, data = zeroblob(?) WHERE record = ?", values)
        with db.blobopen("large_texts", "data", record) as blob:
            blob.write(text)
    _problems(db, records, echoes)


def _extras(db: Connection, lasts: list[int], echoes: Echoes) -> None:
    rows = db.execute(f"SELECT last, data FROM extras WHERE last {WANTED}", (as_json(lasts),))
    masked = [(echoes.mask_bytes(data), last) for last, data in rows]
    db.executemany("UPDATE extras SET data = ? WHERE last = ?", masked)


def _problems(db: Connection, records: list[int], echoes: Echoes) -> None:
    rows = db.execute(f"SELECT record, sentence FROM problems WHERE record {WANTED}", (as_json(records),))
    masked = [(echoes.mask_excerpt(sentence), record, sentence) for record, sentence in rows]
    db.executemany("UPDATE OR REPLACE problems SET sentence = ? WHERE record = ? AND sentence = ?", masked)


_PLACES = (
    ("records", "text", _short_texts),
    ("large_texts", "data", _large_texts),
    ("extras", "data", _extras),
)
