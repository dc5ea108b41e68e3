"""What can be timed, and what one run of it gives."""

import re
from dataclasses import dataclass, replace

# Each opens the window on a store of N records.
STORED = ("store_launch", "store_scroll", "store_field", "store_rare", "store_text", "store_memory")
TAPPED = ("tap_start", "tap_trip", "tap_shown")
DEFAULT = (
    *("launch", "idle", "idle_cpu_20", "connect_10", "connect_5000", "echo"),
    *("burst_log_100000", "burst_progress_10000"),
    *("big_text_10", "big_json_5", "big_json_text_5", "big_text_50"),
    *("http_echo", "http_burst_log_100000", "http_burst_progress_10000", "http_big_text_10"),
    *(f"{kind}_1000000" for kind in STORED),
    *("cli", "list", "traffic", "check", "help", *TAPPED),
)
PLAIN = ("launch", "idle", "echo", "cli", "list", "traffic", "check", "help", *TAPPED)
SIZED = (
    "idle_cpu",
    "connect",
    "burst_log",
    "burst_progress",
    "big_text",
    "big_json",
    "big_json_text",
    *STORED,
)
OVER_HTTP = ("echo", "burst_log", "burst_progress", "big_text", "big_json", "big_json_text")
OURS_ONLY = ("idle_cpu", "list", "traffic", "check", "help", *STORED, *TAPPED)
FLOODS = {"burst_log": "notifications/message", "burst_progress": "notifications/progress"}
UNITS = {"tap_trip": "µs", "idle": "MiB", "store_memory": "MiB", "idle_cpu": "% CPU"}


class RunError(Exception):
    """A run gave no figure."""


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    n: int = 0
    over_http: bool = False

    @classmethod
    def parse(cls, name):
        if name.startswith("http_"):
            case = cls.parse(name.removeprefix("http_"))
            if case.kind not in OVER_HTTP:
                raise ValueError(f"Only these run over HTTP: {', '.join(OVER_HTTP)}.")
            return replace(case, name=name, over_http=True)
        if name in PLAIN:
            return cls(name, name)
        match = re.fullmatch(r"(\w+)_([0-9]+)", name)
        if not match or match[1] not in SIZED:
            known = ", ".join([*PLAIN, *(f"{kind}_N" for kind in SIZED)])
            raise ValueError(f"There is no case '{name}'. The cases are: {known}.")
        return cls(name, match[1], int(match[2]))

    @property
    def ours_only(self):
        return self.over_http or self.kind in OURS_ONLY

    @property
    def unit(self):
        return UNITS.get(self.kind, "ms")


@dataclass(frozen=True)
class Sample:
    value: float  # in the case's unit; the other times are in ms
    freeze: float | None = None
    freeze_after: float | None = None
    settled: float | None = None
    kept: int | None = None
