"""Why a server failed, in words for the person."""

from dataclasses import dataclass

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.text import duration
from manager.client.connection import ServerExited
from manager.traffic.recorder import Recorder


@dataclass(frozen=True)
class Diagnosis:
    brief: str  # for a sidebar row: "exit 1"
    summary: str  # for the header: "exited with code 1 after 0.9 s, before it answered"
    cause: str
    evidence: tuple[str, ...] = ()  # the last of what the server printed

    def __str__(self) -> str:
        return "\n".join([self.cause, *(f"  {line}" for line in self.evidence)])


def diagnose(error: DeckError, recorder: Recorder, masker: Masker, *, answered: bool) -> Diagnosis:
    evidence = tuple(recorder.stderr_tail() or recorder.stdout_noise())
    if not isinstance(error, ServerExited):
        summary = "the connection was ended" if answered else "it did not start"
        return Diagnosis("", summary, masker.mask(str(error)), evidence)
    status = error.status
    summary = (
        f"{'was ended by' if status.signal else 'exited with'} {status} after {duration(error.lifetime)}"
    )
    if not answered:
        summary += ", before it answered"
    return Diagnosis(status.signal or f"exit {status.code}", summary, f"The server {summary}.", evidence)
