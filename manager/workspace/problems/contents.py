"""What one run's results hold: their shape, the tools listed, and the tools' output."""

import json
import re
from collections.abc import Callable, Iterator

from msgspec import Raw

from manager.base import rawjson
from manager.base.masking import MASK
from manager.base.text import size
from manager.traffic.lints.capabilities import STATELESS_SINCE
from manager.traffic.lints.conversation import Answer
from manager.traffic.lints.envelope import Members, is_a, members, small
from manager.traffic.lints.rules import MOST_IMAGE_BYTES, MOST_TOKENS, problem
from manager.traffic.records import FROM_SERVER, Problem
from manager.workspace import results
from manager.workspace.result_checks import Fault, check_result

MOST_PER_LIST = 100  # problems on one page of tools

_REQUIRED: dict[str, dict[str, rawjson.Kind]] = {
    "initialize": {"protocolVersion": "string", "capabilities": "object", "serverInfo": "object"},
    "server/discover": {"supportedVersions": "array", "capabilities": "object"},
    "tools/list": {"tools": "array"},
    "prompts/list": {"prompts": "array"},
    "resources/list": {"resources": "array"},
    "resources/templates/list": {"resourceTemplates": "array"},
    "completion/complete": {"completion": "object"},
    "roots/list": {"roots": "array"},
    "elicitation/create": {"action": "string"},
    "sampling/createMessage": {"role": "string", "model": "string"},
}
_CACHEABLE = ("tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.-]")
_MASK = MASK.encode()
_MASKED_KEY = re.compile(_MASK + rb'[^"]{0,200}"\s*:')
_BRANCHING = re.compile(rb'"(?:anyOf|oneOf|if|not)"')
_SURE_IN_SPITE_OF_MASKS = re.compile(r"[^•…]*(?:is a required property|is not of type [^•…]*)")
_OUTPUT_FAULT = "Breaks the output schema "


class Contents:
    def __init__(self, rest: Callable[[], bool]) -> None:
        """`rest` is called between small steps, and returns True to give up."""
        self.is_replaying = False  # only learn: these records' problems are stored already
        self._rest = rest
        self._output_schemas: dict[str, bytes] = {}
        self._names_before: dict[str | None, set[str]] = {}  # by the cursor of the next page
        self._schema_faults: dict[bytes, str] = {}

    def forget_tools(self) -> None:
        self._output_schemas.clear()

    def check(self, answer: Answer) -> Iterator[Problem]:
        method = answer.request.method
        is_final = "task" not in answer.members and small(answer.members.get("resultType"), str) in (
            None,
            "complete",
        )
        try:
            if method == "tools/list":
                yield from list(self._tools(answer))[:MOST_PER_LIST]
            if self.is_replaying or not is_final:
                return
            for why in _shape_faults(answer):
                yield problem("shape", answer.record_id, answer.direction, method=method, why=why)
            if method in results.LISTS and is_a(answer.result, "object"):
                yield from self._output(answer)
                if method == "tools/call" and len(answer.result) > MOST_TOKENS:
                    yield from self._bulk(answer)
        except rawjson.NotJsonError:  # nested more deeply than we read
            return

    def _tools(self, answer: Answer) -> Iterator[Problem]:
        listed = answer.members.get("tools")
        if not listed or not is_a(listed, "array"):
            return
        cursor = answer.request.cursor
        names = set() if cursor is None else self._names_before.pop(cursor, set())
        for _, raw in rawjson.children(listed):
            if self._rest():
                return
            tool = members(raw)
            name = rawjson.text(tool["name"]) if is_a(tool.get("name"), "string") else None
            if why := _name_fault(name):
                yield problem("tool-name", answer.record_id, why=why)
            if name is None:
                continue
            self._output_schemas.pop(name, None)
            if name in names and MASK not in name:
                yield problem("tool-twice", answer.record_id, tool=name)
            elif is_a(tool.get("outputSchema"), "object") and MASK not in name:
                self._output_schemas[name] = bytes(tool["outputSchema"])
            names.add(name)
            if not self.is_replaying:
                yield from self._schemas(answer, name, tool)
        if (following := small(answer.members.get("nextCursor"), str)) is not None:
            self._names_before[following] = names

    def _schemas(self, answer: Answer, name: str, tool: Members) -> Iterator[Problem]:
        from manager.workspace.problems import schemas  # jsonschema is slow to import

        for member in ("inputSchema", "outputSchema") if "outputSchema" in tool else ("inputSchema",):
            raw = tool.get(member)
            may_be_any = member == "outputSchema" and answer.revision >= STATELESS_SINCE
            if not raw or not (may_be_any or small(members(raw).get("type"), str) == "object"):
                yield problem("schema-root", answer.record_id, tool=name, member=member)
            elif len(raw) <= schemas.MOST_BYTES:
                if (text := bytes(raw)) not in self._schema_faults:
                    self._schema_faults[text] = schemas.first_fault(text, answer.revision, self._rest)
                if why := self._schema_faults[text]:
                    yield problem("schema", answer.record_id, tool=name, member=member, why=why)

    def _output(self, answer: Answer) -> Iterator[Problem]:
        method, tool = answer.request.method, answer.request.name
        text = self._output_schemas.get(tool, b"") if method == "tools/call" else b""
        try:
            schema = json.loads(text) if text else None
        except (ValueError, RecursionError):
            schema = None
        faults = check_result(answer.result, method, schema, self._rest).faults
        for fault in _not_due_to_masks(faults, answer, text) if faults else ():
            if "output schema" in fault.message and not fault.place:
                why = fault.message.removeprefix(_OUTPUT_FAULT).removeprefix(
                    "The tool has an output schema, but "
                )
                yield problem("output", answer.record_id, tool=tool, why=why.removesuffix(".") + ".")
            else:
                yield problem("shape", answer.record_id, method=method, why=str(fault))

    def _bulk(self, answer: Answer) -> Iterator[Problem]:
        from manager.workspace import tokens  # it brings asyncio

        text = structured = image = 0
        for block in results.blocks(answer.result, "tools/call"):
            if self._rest():
                return
            if isinstance(block, results.Text | results.Link):
                text += _said_bytes(block.value) if isinstance(block, results.Text) else len(block.value)
            elif isinstance(block, results.Structured):
                structured = len(block.value)
            elif isinstance(block, results.Binary) and block.mime.startswith("image/"):
                image = max(image, len(block.value) - 2)
        # A client gives the model one of the two.
        if (cost := round(max(text, structured) / tokens.BYTES_PER_TOKEN)) > MOST_TOKENS:
            yield problem(
                "large-text", answer.record_id, tool=answer.request.name, tokens=tokens.rounded(cost)
            )
        if image > MOST_IMAGE_BYTES:
            yield problem("large-image", answer.record_id, tool=answer.request.name, size=size(image))


def _said_bytes(string: Raw) -> int:
    return sum(map(len, rawjson.text_slices(string)))


def _shape_faults(answer: Answer) -> Iterator[str]:
    if not is_a(answer.result, "object"):
        yield "It must be an object."
        return
    wanted = dict(_REQUIRED.get(answer.request.method, {}))
    if answer.direction == FROM_SERVER and min(answer.revision, answer.request.revision) >= STATELESS_SINCE:
        wanted["resultType"] = "string"
        if answer.request.method in _CACHEABLE:
            wanted |= {"ttlMs": "number", "cacheScope": "string"}
    lacking = [
        f'"{name}" {kind}' for name, kind in wanted.items() if not is_a(answer.members.get(name), kind)
    ]
    if lacking:
        yield f"It has no {' and no '.join(lacking)}."


def _name_fault(name: str | None) -> str:
    if not name:
        return "is missing, empty or not a string"
    if MASK in name:
        return ""
    if len(name) > 128:
        return f'"{name[:40]}…" has {len(name):,} characters'
    odd = _NOT_IN_A_NAME.search(name)
    return f'"{name}" holds {"a space" if odd[0] == " " else repr(odd[0])}' if odd else ""


def _not_due_to_masks(faults: tuple[Fault, ...], answer: Answer, schema: bytes) -> Iterator[Fault]:
    """A mask changes a value's length and spelling, and makes a number a string."""
    is_masked = _holds(_MASK, answer.result)
    if is_masked and _holds(_MASKED_KEY, answer.result):
        return
    is_output_masked = _MASK in schema or _holds(_MASK, answer.members.get("structuredContent", Raw()))
    for fault in faults:
        if fault.message.startswith(_OUTPUT_FAULT) and is_output_masked:
            # Under a choice of schemas, a mask can make the wrong one seem the nearest.
            if _SURE_IN_SPITE_OF_MASKS.fullmatch(fault.message) and not _BRANCHING.search(schema):
                yield fault
        elif not (is_masked and (MASK in fault.message or "base64" in fault.message)):
            yield fault


def _holds(pattern: bytes | re.Pattern[bytes], value: Raw, step: int = 1_000_000) -> bool:
    search, view = re.compile(pattern).search, memoryview(value)
    return any(search(view, at, at + step + 1000) for at in range(0, len(view), step))
