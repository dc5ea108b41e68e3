"""Faults in configs that show without running anything."""

from manager.config.launch_checks import LaunchFinding, launch_findings

__all__ = ["LaunchFinding", "launch_findings"]
