"""How a process ended."""

import signal as signals
from dataclasses import dataclass


@dataclass(frozen=True)
class Exit:
    """Both fields are None only for a process that we were not allowed to end."""

    code: int | None = None
    signal: str | None = None

    @classmethod
    def from_returncode(cls, returncode: int) -> "Exit":
        if returncode >= 0:
            return cls(code=returncode)
        try:
            return cls(signal=signals.Signals(-returncode).name)
        except ValueError:  # most real-time signals have no name
            return cls(signal=str(-returncode))

    def __str__(self) -> str:
        if self.signal:
            return f"signal {self.signal}"
        return "an unknown status" if self.code is None else f"code {self.code}"
