"""All that is known of one run, taken at one moment so that another thread can read it."""

from dataclasses import dataclass, replace
from pathlib import Path

from manager.base.launch import Launch
from manager.base.masking import MASK, Masker
from manager.client.diagnosis.model import Diagnosis


@dataclass(frozen=True)
class Case:
    launch: Launch
    masker: Masker
    stderr: tuple[str, ...] = ()  # its last lines
    stdout: tuple[str, ...] = ()  # its first lines that were not MCP
    program: Path | None = None  # None if no process came to be

    @property
    def output(self) -> tuple[str, ...]:
        return (*self.stdout, *self.stderr)

    def masked(self, diagnosis: Diagnosis) -> Diagnosis:
        mask = self.masker.mask
        command = mask(diagnosis.command)
        return replace(
            diagnosis,
            cause=mask(diagnosis.cause),
            advice=mask(diagnosis.advice),
            command="" if MASK in command else command,  # it would not work
            alternative=mask(diagnosis.alternative),
            evidence=tuple(map(mask, diagnosis.evidence)),
        )
