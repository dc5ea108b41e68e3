"""The runs of each case, as a table."""

from dataclasses import dataclass, field
from statistics import median

from tests.bench.cases import Case, RunError, Sample

HEADINGS = (
    *("Case", "Inspector", "MCP Deck", "Ratio", "Settled"),
    *("Inspector's freeze", "Our freeze", "Freeze after", "Kept"),
)


@dataclass
class Runs:
    samples: list[Sample] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add(self, measure, *arguments):
        try:
            self.samples.append(measure(*arguments))
        except RunError as error:
            self.errors.append(str(error))

    def figure(self, name, pick=median):
        """None if any run failed: a median of the lucky ones would mislead."""
        values = [getattr(sample, name) for sample in self.samples]
        return None if self.errors or not values or None in values else pick(values)


@dataclass
class Row:
    case: Case
    theirs: Runs = field(default_factory=Runs)
    ours: Runs = field(default_factory=Runs)

    @property
    def failed(self):
        return bool(self.ours.errors) or self.ours.figure("kept", min) not in (None, self.case.n)

    def cells(self):
        theirs, ours, kept = (
            self.theirs.figure("value"),
            self.ours.figure("value"),
            self.ours.figure("kept", min),
        )
        return (
            self.case.name,
            "failed" if self.theirs.errors else _amount(theirs, self.case.unit),
            "failed" if self.ours.errors else _amount(ours, self.case.unit),
            f"{theirs / ours:.1f}x" if theirs and ours else "",
            _amount(self.ours.figure("settled")),
            _amount(self.theirs.figure("freeze")),
            _amount(self.ours.figure("freeze")),
            _amount(self.ours.figure("freeze_after")),
            "" if kept is None else f"{kept:,} of {self.case.n:,}",
        )

    def notes(self):
        for side, runs in (("Inspector", self.theirs), ("MCP Deck", self.ours)):
            total = len(runs.samples) + len(runs.errors)
            for error in dict.fromkeys(runs.errors):
                yield f"- {self.case.name}, {side}, {runs.errors.count(error)} of {total} runs: {error}"


def render(rows, markdown):
    """Columns with nothing in them are left out."""
    columns = [column for column in zip(HEADINGS, *map(Row.cells, rows), strict=True) if any(column[1:])]
    padded = []
    for place, (heading, *cells) in enumerate(columns):
        width = max(map(len, (heading, *cells)))
        rule = "-" * (width - 1) + (":" if markdown and place else "-")
        padded.append([cell.rjust(width) if place else cell.ljust(width) for cell in (heading, rule, *cells)])
    lines = [
        f"| {' | '.join(cells)} |" if markdown else "  ".join(cells).rstrip()
        for cells in zip(*padded, strict=True)
    ]
    notes = [note for row in rows for note in row.notes()]
    return "\n".join([*lines, "", *notes]).rstrip()


def _amount(value, unit="ms"):
    if value is None:
        return ""
    return f"{value:.1f}{unit}" if unit.startswith("%") else f"{value:,.0f} {unit}"
