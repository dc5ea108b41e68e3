"""Places spans of time on an axis, leaving out the long pauses between them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

BREAK_WIDTH = 14
_SHORTEST = 1e-4  # seconds, so that calls that took no time still have a scale


@dataclass(frozen=True)
class Burst:
    start: float
    end: float
    left: float  # in pixels


class TimeScale:
    """A pause is left out when it is longer than all the calls together: it would hide them."""

    def __init__(self, spans: Iterable[tuple[float, float]], width: float) -> None:
        ordered = sorted((start, max(end, start + _SHORTEST)) for start, end in spans)
        longest_pause = sum(end - start for start, end in ordered)
        merged: list[tuple[float, float]] = []
        for start, end in ordered:
            if merged and start - merged[-1][1] <= longest_pause:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        gap = min(BREAK_WIDTH, width / 2 / max(1, len(merged)))
        seconds = sum(end - start for start, end in merged) or 1
        self._per_second = (width - gap * (len(merged) - 1)) / seconds
        self.bursts: list[Burst] = []
        left = 0.0
        for start, end in merged:
            self.bursts.append(Burst(start, end, left))
            left += (end - start) * self._per_second + gap

    def x(self, time: float) -> float:
        """For a time within one of the spans."""
        burst = self.bursts[bisect_right(self.bursts, time, key=lambda burst: burst.start) - 1]
        return burst.left + (time - burst.start) * self._per_second
