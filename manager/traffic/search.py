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
    tests = []
    for spelling in sorted(spellings):
        name = f"text{len(values)}"
        if all(letter.isascii() or letter.lower() == letter.upper() for letter in spelling):
            values[name] = "%" + re.sub(r"[%_^]", r"^\g<0>", spelling) + "%"
            tests.append(f"LIKE :{name} ESCAPE '^'")
        else:  # LIKE knows the cases of ASCII letters only
            values[name] = "*" + "".join(map(_any_case, spelling)) + "*"
            tests.append(f"GLOB :{name}")

    def found_in(column: str) -> str:
        return "(" + " OR ".join(f"{column} {test}" for test in tests) + ")"

    large = f"SELECT 1 FROM large_texts WHERE record = records.id AND {found_in('CAST(data AS TEXT)')}"
    return (
        f"({found_in('text')} OR (kind = {RESPONSE} AND {found_in('method')})"
        f" OR (text = '' AND EXISTS ({large})))"
    )


def _any_case(letter: str) -> str:
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter
