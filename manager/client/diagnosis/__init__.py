"""Why a server failed, in words for the person. The rules are loaded only when one has."""

from dataclasses import replace

from manager.base.errors import DeckError
from manager.base.text import duration
from manager.client.connection import ServerExited
from manager.client.diagnosis.case import Case
from manager.client.diagnosis.model import Diagnosis
from manager.client.remote.failures import Answered, NetworkFailure

__all__ = ["Case", "Diagnosis", "diagnose"]


def diagnose(error: DeckError, case: Case, *, answered: bool) -> Diagnosis:
    """For a server that never answered this reads the disk, so call it off the loop."""
    if isinstance(error, ServerExited):
        status = error.status
        ended = "was ended by" if status.signal else "exited with"
        summary = f"{ended} {status} after {duration(error.lifetime)}"
        if not answered:
            summary += ", before it answered"
        brief = status.signal or f"exit {status.code}"
        plain = Diagnosis(brief, summary, f"The server {summary}", case.output)
    else:
        summary = (
            "the connection was ended"
            if answered
            else "it did not start"
            if case.launch.transport == "stdio"
            else "it did not connect"
        )
        plain = Diagnosis("", summary, str(error), case.output)
    if isinstance(error, Answered | NetworkFailure):
        from manager.client.diagnosis import remote

        return case.masked(remote.explain(plain, error, case))
    if answered:  # the rules know failed starts, and would misread what a working server has logged
        return case.masked(replace(plain, evidence=case.stderr or case.stdout))

    from manager.client.diagnosis.starts import explain

    return case.masked(explain(plain, error, case))
