"""What `mcp-deck test` prints and writes."""

import textwrap
from pathlib import Path
from xml.etree import ElementTree

from manager.base.errors import DeckError
from manager.base.text import duration, one_line, printable
from manager.cli.output import say, say_json
from manager.workspace.saved.checking import Verdict, tally

Results = list[tuple[str, Verdict]]  # each with its server's name

_WORDS = {"passed": "pass ", "failed": "FAIL ", "error": "ERROR"}
_TAGS = {"failed": "failure", "error": "error"}
_NOT_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}  # beyond what `printable` spells out


def print_line(server: str, verdict: Verdict) -> None:
    saved = verdict.saved
    facts = [f"{one_line(server)} {one_line(saved.tool)}"]
    if verdict.seconds:
        facts.append(duration(verdict.seconds))
    say(f"{_WORDS[verdict.status]} {one_line(saved.name)}  ({', '.join(facts)})")
    if verdict.detail:
        say(textwrap.indent(verdict.detail, " " * 6))


def print_end(results: Results, *, as_json: bool) -> None:
    if not as_json:
        say(f"\n{tally([verdict for _, verdict in results])}")
        return
    say_json(
        [
            {
                "name": verdict.saved.name,
                "server": server,
                "tool": verdict.saved.tool,
                "status": verdict.status,
                "seconds": round(verdict.seconds, 6),
                "detail": verdict.detail,
            }
            for server, verdict in results
        ]
    )


def write_junit(path: Path, results: Results) -> None:
    statuses = [verdict.status for _, verdict in results]
    totals = {
        "name": "mcp-deck",
        "tests": str(len(results)),
        "failures": str(statuses.count("failed")),
        "errors": str(statuses.count("error")),
        "time": f"{sum(verdict.seconds for _, verdict in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for server, verdict in results:
        names = {"classname": _legal(server), "name": _legal(verdict.saved.name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{verdict.seconds:.3f}")
        if tag := _TAGS.get(verdict.status):
            fault = ElementTree.SubElement(case, tag, message=_legal(one_line(verdict.detail)))
            fault.text = _legal(verdict.detail)
    ElementTree.indent(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")
    except OSError as error:
        raise DeckError(f"Cannot write {path}: {error.strerror}.") from error


def _legal(text: str) -> str:
    return printable(text).translate(_NOT_XML)
