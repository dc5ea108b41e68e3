"""Why a server failed, in words for the person."""

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.text import duration
from manager.client.connection import ServerExited
from manager.client.diagnosis.model import Diagnosis
from manager.traffic.recorder import Recorder

__all__ = ["Diagnosis", "diagnose"]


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
