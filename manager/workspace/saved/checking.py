"""Runs a saved call, and holds its outcome against what is expected."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.text import size
from manager.schema.values import decode, encode, preview, walk
from manager.workspace.call import Answered, Call, Lost, Outcome, Refused
from manager.workspace.saved.differences import differences
from manager.workspace.saved.model import SavedCall

MOST_DIFFERENCES = 20
MOST_TAKEN_BYTES = 1_000_000
_SHOWN = 400


@dataclass(frozen=True)
class Verdict:
    saved: SavedCall
    status: Literal["passed", "failed", "error"]  # an error: no answer came
    seconds: float = 0
    detail: str = ""  # masked


async def judge(saved: SavedCall, call: Call, masker: Masker) -> Verdict:
    try:
        outcome = await call.wait()
    finally:
        call.cancel()  # on a time-out or Stop, tell the server
        await call.wait()
    if isinstance(outcome, Lost):
        return Verdict(saved, "error", call.seconds, f"{outcome.reason}\n{outcome.stderr}".strip())
    if not isinstance(outcome, Answered | Refused):
        return Verdict(saved, "error", call.seconds, "The call was cancelled.")
    detail = await asyncio.to_thread(mismatch, saved.expect, outcome, masker)
    return Verdict(saved, "failed" if detail else "passed", call.seconds, detail)


def is_error(outcome: Outcome) -> bool:
    return not isinstance(outcome, Answered) or outcome.is_error


def mismatch(expect: dict[str, Any], outcome: Answered | Refused, masker: Masker) -> str:
    """Empty if all is as expected."""
    failed, sent = is_error(outcome), _sent(outcome)

    def faults(wanted: dict[str, Any], data: bytes) -> list[str]:
        return list(islice(_faults(wanted, data, failed=failed), MOST_DIFFERENCES + 1))

    try:
        # What was taken from a result has masks where that had secrets.
        if not faults(expect, sent) or not faults(expect, masked := masker.mask_bytes(sent)):
            return ""
        # Masked before it is cut short, or the start of a secret would show.
        found = faults(decode(masker.mask_bytes(encode(expect))), masked) or ["It differs in a secret."]
    except DeckError as error:
        return masker.mask(f"The result cannot be compared: {error}")
    return "\n".join([*found[:MOST_DIFFERENCES], *(["…and more"] if found[MOST_DIFFERENCES:] else [])])


def expecting(outcome: Answered | Refused, masker: Masker) -> dict[str, Any]:
    """The expectation that only this outcome meets."""
    sent = _sent(outcome)
    if len(sent) > MOST_TAKEN_BYTES:
        raise DeckError(f"A result over {size(MOST_TAKEN_BYTES)} is not kept. Expect a text in it instead.")
    result = _essence(_decoded(masker.mask_bytes(sent)))
    if not isinstance(result, dict):
        raise DeckError("The last result is not a JSON object, so it cannot be expected.")
    return {"error": True, "exact": result} if is_error(outcome) else {"exact": result}


def _faults(expect: dict[str, Any], data: bytes, *, failed: bool) -> Iterator[str]:
    implied = any(expect.get(kind, {}).get("isError") is True for kind in ("exact", "subset"))
    if failed != expect.get("error", implied):
        wrong = "Expected success, got an error" if failed else "Expected an error, got success"
        yield f"{wrong}: {_gist(_decoded(data))}"
        return
    if expect.keys() <= {"error"}:
        return
    result = _decoded(data)
    if "exact" in expect:
        yield from differences(_essence(expect["exact"]), _essence(result), subset=False)
    if "subset" in expect:
        whole = {"isError": False, **result} if isinstance(result, dict) else result
        yield from differences(expect["subset"], whole, subset=True)
    if "contains" in expect and not any(expect["contains"] in text for text in _texts(result)):
        yield f"Expected text containing {preview(expect['contains'], _SHOWN)}\n  got {_gist(result)}"


def _sent(outcome: Answered | Refused) -> bytes:
    return bytes(outcome.result if isinstance(outcome, Answered) else outcome.error)


def _decoded(data: bytes) -> Any:
    return decode(data.decode(errors="replace"))


def _essence(result: Any) -> Any:
    """Without what differs between protocol eras, or from one call to the next, and says nothing."""
    if not isinstance(result, dict):
        return result
    silent = (("isError", False), ("resultType", "complete"))
    return {key: value for key, value in result.items() if key != "_meta" and (key, value) not in silent}


def _texts(result: Any) -> Iterator[str]:
    """What it says, and none of the protocol's own words."""
    if not isinstance(result, dict):
        return
    for path, part in walk(result.get("content")):
        if isinstance(part, str) and path[-1:] in ((), ("text",)):
            yield part
    if isinstance(result.get("message"), str):
        yield result["message"]
    for key in ("structuredContent", "data"):
        if key in result:
            yield encode(result[key]).decode()
            yield from (part for _, part in walk(result[key]) if isinstance(part, str))


def _gist(result: Any) -> str:
    return preview(next(_texts(result), result), _SHOWN)


def tally(verdicts: list[Verdict]) -> str:
    words = {"passed": "passed", "failed": "failed", "error": "got no answer"}
    counts = {word: sum(each.status == status for each in verdicts) for status, word in words.items()}
    return ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
