"""Where a result breaks the protocol or its tool's output schema. These can take seconds: use a thread."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from manager.base import rawjson
from manager.workspace import result_data, results

MOST_FAULTS = 20  # of each kind
MATCHES = "Matches the tool's output schema"


@dataclass(frozen=True)
class Fault:
    message: str
    place: str = ""  # the block that has it, such as `content[2]`

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


@dataclass(frozen=True)
class Report:
    faults: tuple[Fault, ...] = ()
    matches: bool = False  # every rule of the output schema was checked, and held
    unchecked: str = ""  # why the check is not whole


def check_result(
    result: msgspec.Raw, method: str, schema: object = None, abandoned: Callable[[], bool] = bool
) -> Report:
    """`schema` is the tool's `outputSchema`, if any. The check ends early once `abandoned` says so."""
    if method not in results.LISTS:
        return Report()
    if rawjson.kind(result) != "object":
        return Report((Fault("The result must be an object."),))
    try:
        wanted = results.LISTS[method], "isError", "structuredContent", "resultType", "task"
        members = {name: value for name, value in rawjson.children(result) if name in wanted}
        is_task = "task" in members and results.LISTS[method] not in members
        if is_task or members.get("resultType") in _UNFINISHED:
            return Report()
        faults = (
            *_shape_faults(members, method),
            *islice(_block_faults(result, method, abandoned), MOST_FAULTS),
        )
    except rawjson.NotJsonError as error:
        return Report(unchecked=f"Not checked. {error}.")
    if schema is None or members.get("isError") == msgspec.Raw(b"true"):
        return Report(faults)
    if "structuredContent" not in members:
        return Report((*faults, Fault('The tool has an output schema, but "structuredContent" is missing.')))
    from manager.schema.conformance import conformance  # jsonschema is slow to import

    problems, obstacle = conformance(schema, members["structuredContent"], MOST_FAULTS, abandoned)
    faults += tuple(Fault(f"Breaks the output schema at {problem}") for problem in problems)
    unchecked = obstacle and f"Not fully checked against the output schema: {obstacle}."
    return Report(faults, not problems and not obstacle, unchecked)


_UNFINISHED = (msgspec.Raw(b'"task"'), msgspec.Raw(b'"input_required"'))


def _shape_faults(members: results.Members, method: str) -> Iterator[Fault]:
    name = results.LISTS[method]
    if name not in members or rawjson.kind(members[name]) != "array":
        yield Fault(f'The result has no "{name}" array.')
    if "isError" in members and members["isError"] not in map(msgspec.Raw, (b"true", b"false")):
        yield Fault('"isError" must be true or false.')


def _block_faults(result: msgspec.Raw, method: str, abandoned: Callable[[], bool]) -> Iterator[Fault]:
    for block in results.blocks(result, method):
        if abandoned():
            return
        yield from (Fault(message, block.place) for message in block.faults)
        if isinstance(block, results.Binary):
            try:
                deque(result_data.slices(block), maxlen=0)
            except result_data.NotBase64Error as error:
                yield Fault(str(error), block.place)
