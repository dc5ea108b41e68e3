"""What is told of a failure. Every text in it is already masked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnosis:
    brief: str  # for a sidebar row: "exit 1"
    summary: str  # for the header: "exited with code 1 after 0.9 s, before it answered"
    cause: str
    evidence: tuple[str, ...] = ()  # what the server printed, or where we looked
    telling: int | None = None  # the index of the evidence that gives the cause away
    kind: str = "unknown"
    advice: str = ""  # here and in `alternative`, code stands between backticks
    command: str = ""  # to copy
    alternative: str = ""
    certain: bool = True  # False while more waiting may yet end well

    def __str__(self) -> str:
        fix = [self.advice, self.command and f"    {self.command}", self.alternative]
        evidence = [f"{'>' if at == self.telling else ' '} {line}" for at, line in enumerate(self.evidence)]
        return "\n\n".join(filter(None, ["\n".join(filter(None, [self.cause, *fix])), "\n".join(evidence)]))
