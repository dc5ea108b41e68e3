"""Finds the protocol's faults in stored traffic, and marks them on their records."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from manager.traffic.store import TrafficStore


def analyse_all(store: "TrafficStore") -> None:
    """Returns once every record so far has been looked at and its problems are stored. Raises DeckError."""
    from manager.workspace.problems.analyser import Analyser

    store.flush()
    analyser = Analyser(store)
    try:
        for _ in analyser.steps():
            pass
    finally:
        analyser.close()
