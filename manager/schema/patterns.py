"""Regular expressions that a server wrote, bounded in time."""

import math

_SECONDS = 0.005


def matches(pattern: str, text: str, seconds: float = _SECONDS) -> bool:
    """Raises TimeoutError if the pattern is too slow, and ValueError if it is malformed."""
    import regex

    # Compiling has no time limit, and it unrolls counted repeats.
    if len(pattern) > 2000 or math.prod(int(n) or 1 for n in regex.findall(r"\{(\d+)", pattern)) > 10**5:
        raise TimeoutError
    try:
        return regex.search(pattern, text, timeout=seconds, concurrent=True) is not None
    except (regex.error, RecursionError) as error:
        raise ValueError(pattern) from error
