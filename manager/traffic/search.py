"""A query as parameterised SQL."""

import json
import re
from dataclasses import dataclass

from manager.base.errors import DeckError
from manager.traffic.records import KINDS, RESPONSE, Query

MAX_TEXT_LENGTH = 2000


@dataclass(frozen=True)
class Search:
    """Conditions on `runs` and on `records`; empty where any row will do."""

    runs: str
    records: str
    values: dict[str, object]


def compile_query(query: Query) -> Search:
    values: dict[str, object] = {}
    of_runs, of_records = [], []
    for column, value in (("server_key", query.server_key), ("server", query.server_name)):
        if value is not None:
            values[column] = value.encode(errors="replace").decode()
            of_runs.append(f"{column} = :{column}")
    runs = " AND ".join(of_runs)
    if runs:
        of_records.append(f"run IN (SELECT id FROM runs WHERE {runs})")
    if query.kinds is not None and not query.kinds.issuperset(KINDS):
        codes = (str(code) for code, kind in enumerate(KINDS) if kind in query.kinds)
        of_records.append(f"kind IN ({','.join(codes)})")
    if query.text:
        of_records.append(_contains(query.text, values))
    return Search(runs, " AND ".join(of_records), values)


def _contains(text: str, values: dict[str, object]) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise DeckError(f"A filter can be at most {MAX_TEXT_LENGTH:,} characters long.")
    text = text.encode(errors="replace").decode().replace("\0", "␀")
    # In a message the text may stand JSON-escaped, and an escape has its case built in.
    spellings = {text, json.dumps(text, ensure_ascii=False)[1:-1]}
    cases = (text,) if text.isascii() else (text, text.lower(), text.upper(), text.title())
    spellings.update(json.dumps(case)[1:-1] for case in cases)
    tests = [_test(spelling, values) for spelling in sorted(spellings)]

    def found_in(column: str) -> str:
        return "(" + " OR ".join(tests).format(column) + ")"

    large = f"SELECT 1 FROM large_texts WHERE record = records.id AND {found_in('CAST(data AS TEXT)')}"
    return (
        f"({found_in('text')} OR (kind = {RESPONSE} AND {found_in('method')})"
        f" OR (text = '' AND EXISTS ({large})))"
    )


def _test(text: str, values: dict[str, object]) -> str:
    """SQL in which {0} stands for the column."""

    def bind(value: str) -> str:
        values[name := f"text{len(values)}"] = value
        return f":{name}"

    def like(part: str) -> str:
        return "{0} LIKE " + bind("%" + re.sub(r"[%_^]", r"^\g<0>", part) + "%") + " ESCAPE '^'"

    # LIKE knows the cases of ASCII letters only. GLOB is slow, so one letter first rules most lines out.
    letter = next((letter for letter in text if not letter.isascii() and len(_cases(letter)) > 1), None)
    if letter is None:
        return like(text)
    pattern = "".join(f"[{_cases(each)}]" if each.isalpha() or each in "*?[" else each for each in text)
    return f"(({' OR '.join(map(like, _cases(letter)))}) AND {{0}} GLOB {bind(f'*{pattern}*')})"


def _cases(letter: str) -> str:
    return "".join({case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1})
