"""A query as parameterised SQL."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from manager.traffic.database import BLOCK_BITS, IS_CANCELLED, IS_PENDING
from manager.traffic.filter import And, Compare, Field, Is, Node, Not, Or, Text, parse, walk
from manager.traffic.records import DIRECTIONS, KINDS, NOTIFICATION, REQUEST, RESPONSE, Query

_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!="}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "="}


@dataclass(frozen=True)
class Search:
    records: str  # a condition on `records`; empty where any row will do
    blocks: str  # a condition on `blocks` that holds wherever the other may
    values: dict[str, object]
    reads_text: bool


@dataclass(frozen=True)
class _Term:
    """`records` is never NULL, so that it can be negated."""

    records: str
    blocks: str = "1"
    blocks_if_negated: str = "1"


def compile_query(query: Query, also: Node | None = None) -> Search:
    compiler = _Compiler()
    terms = []
    for column, value in (("server_key", query.server_key), ("server", query.server_name)):
        if value is not None:
            terms.append(_of_runs(f"{column} = {compiler.bind(value)}"))
    if query.kinds is not None and not query.kinds.issuperset(KINDS):
        terms.append(_among("kind", [code for code, kind in enumerate(KINDS) if kind in query.kinds]))
    nodes = (also, parse(query.text) if query.text.strip() else None)
    terms += [compiler.term(node) for node in nodes if node is not None]
    whole = _joined(terms, "AND", "OR")
    return Search(whole.records if terms else "", whole.blocks, compiler.values, compiler.reads_text)


class _Compiler:
    def __init__(self) -> None:
        self.values: dict[str, object] = {}
        self.reads_text = False

    def bind(self, value: object) -> str:
        if isinstance(value, str):
            value = value.encode(errors="replace").decode().replace("\0", "␀")
        self.values[name := f"value{len(self.values)}"] = value
        return f":{name}"

    def term(self, node: Node) -> _Term:
        match node:
            case And(parts):
                return _joined([self.term(part) for part in _in_order(parts)], "AND", "OR")
            case Or(parts):
                return _joined([self.term(part) for part in _in_order(parts)], "OR", "AND")
            case Not(part):
                inner = self.term(part)
                return _Term(f"NOT {inner.records}", inner.blocks_if_negated, inner.blocks)
            case Text(text):
                self.reads_text = True
                return _Term(self._contains(text))
            case Field(name, value):
                return self._field(name, value)
            case Is(flag):
                return _flag(flag)
            case Compare(name, op, number):
                return self._comparison(name, op, number)

    def _field(self, name: str, value: str) -> _Term:
        match name:
            case "server" | "client":
                return _of_runs(self._named(name, value))
            case "run":
                return _of_runs(self._named("id", value))
            case "method":
                return _exact(f"(method != '' AND {self._named('method', value)})")
            case "kind":
                return _among("kind", _codes(KINDS, value))
            case "dir":
                return _among("direction", _codes(DIRECTIONS, value))
            case "status":
                test = self._named("json_extract(CAST(data AS TEXT), '$.status')", value)
                stretch = f"SELECT first <= records.id AND {test} FROM extras WHERE last >= records.id"
                self.reads_text = True
                return _Term(f"coalesce(({stretch} ORDER BY last LIMIT 1), 0)")
            case "tool":
                test = f"(tool != '' AND {self._named('tool', value)})"
                return _Term(_of_exchange(test), test, f"NOT {test}")
        if "*" in value or not value.isascii():
            test = self._named("""trim(rpc_id, '"')""", value)
            return _Term(_of_exchange(test), _blocks_of(f"exchanges INDEXED BY rpc_ids WHERE {test}"))
        test = f"rpc_id IN ({self.bind(value)}, {self.bind(json.dumps(value))})"
        return _Term(_of_exchange(test), _blocks_of(f"exchanges WHERE {test}"))

    def _comparison(self, name: str, op: str, number: float) -> _Term:
        if name == "ms":
            bound = self.bind(number / 1000)
            return _Term(_of_exchange(f"seconds {op} {bound}"), _within("seconds", op, bound))
        if name == "since":
            name, op, number = "time", _MIRRORED[op], time.time() - number
        bound = self.bind(float(number))
        return _Term(f"({name} {op} {bound})", _within(name, op, bound), _within(name, _OPPOSITE[op], bound))

    def _named(self, column: str, name: str) -> str:
        """The whole name in any case, with * for any text."""
        if name.isascii():
            return f"{column} LIKE {self.bind(_for_like(name).replace('*', '%'))} ESCAPE '^'"
        return f"{column} GLOB {self.bind('*'.join(map(_for_glob, name.split('*'))))}"

    def _contains(self, text: str) -> str:
        # In a message the text may stand JSON-escaped, and an escape has its case built in.
        spellings = {text, json.dumps(text, ensure_ascii=False)[1:-1]}
        cases = (text,) if text.isascii() else (text, text.lower(), text.upper(), text.title())
        spellings.update(json.dumps(case)[1:-1] for case in cases)
        tests = [self._spelled(spelling) for spelling in sorted(spellings)]

        def found_in(column: str) -> str:
            return "(" + " OR ".join(tests).format(column) + ")"

        large = f"SELECT 1 FROM large_texts WHERE record = records.id AND {found_in('CAST(data AS TEXT)')}"
        return (
            f"({found_in('text')} OR (kind = {RESPONSE} AND {found_in('method')})"
            f" OR (text = '' AND EXISTS ({large})))"
        )

    def _spelled(self, text: str) -> str:
        """SQL in which {0} stands for the column."""

        def like(part: str) -> str:
            return "{0} LIKE " + self.bind(f"%{_for_like(part)}%") + " ESCAPE '^'"

        # LIKE knows the cases of ASCII letters only. GLOB is slow, so one letter first rules most lines out.
        letter = next((letter for letter in text if not letter.isascii() and len(_cases(letter)) > 1), None)
        if letter is None:
            return like(text)
        pattern = self.bind(f"*{_for_glob(text)}*")
        return f"(({' OR '.join(map(like, _cases(letter)))}) AND {{0}} GLOB {pattern})"


def _in_order(nodes: Sequence[Node]) -> list[Node]:
    """The largest first, or SQLite's parser runs out of stack. Text, which is slow to seek, comes last."""
    return sorted(nodes, key=lambda node: (isinstance(node, Text), -len([*walk(node)])))


def _joined(terms: list[_Term], word: str, word_if_negated: str) -> _Term:
    def join(parts: list[str], word: str) -> str:
        return f"({f' {word} '.join(parts)})" if parts else str(int(word == "AND"))

    if len(terms) == 1:
        return terms[0]
    return _Term(
        join([term.records for term in terms], word),
        join([term.blocks for term in terms], word),
        join([term.blocks_if_negated for term in terms], word_if_negated),
    )


def _exact(test: str) -> _Term:
    """For the columns that both tables have."""
    return _Term(test, test, f"NOT {test}")


def _of_runs(test: str) -> _Term:
    return _exact(f"(run IN (SELECT id FROM runs WHERE {test}))")


def _among(column: str, codes: list[int]) -> _Term:
    return _exact(f"({column} IN ({','.join(map(str, codes))}))")


def _codes(names: Sequence[str | None], value: str) -> list[int]:
    from fnmatch import fnmatchcase

    return [code for code, name in enumerate(names) if name and fnmatchcase(name, value.lower())]


def _of_exchange(test: str) -> str:
    exchange = f"SELECT 1 FROM exchanges WHERE record = records.id AND {test}"
    return f"(kind IN ({REQUEST}, {RESPONSE}, {NOTIFICATION}) AND EXISTS ({exchange}))"


def _blocks_of(source: str) -> str:
    return f"(block IN (SELECT record >> {BLOCK_BITS} FROM {source} AND +record BETWEEN :start AND :end))"


def _flag(flag: str) -> _Term:
    if flag == "error":
        return _exact("is_error")
    if test := {"pending": IS_PENDING, "cancelled": IS_CANCELLED}.get(flag):
        return _Term(_of_exchange(test), _blocks_of(f"exchanges WHERE {test}"))
    table = {"pinned": "pins", "problem": "problems"}[flag]
    return _Term(f"EXISTS (SELECT 1 FROM {table} WHERE record = records.id)", _blocks_of(f"{table} WHERE 1"))


def _within(name: str, op: str, bound: str) -> str:
    if op == "=":
        return f"({bound} BETWEEN min_{name} AND max_{name})"
    return f"(min_{name} {op} {bound} OR max_{name} {op} {bound})"


def _for_like(text: str) -> str:
    return re.sub(r"[%_^]", r"^\g<0>", text)


def _for_glob(text: str) -> str:
    return "".join(f"[{_cases(each)}]" if each.isalpha() or each in "*?[" else each for each in text)


def _cases(letter: str) -> str:
    return "".join({case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1})
