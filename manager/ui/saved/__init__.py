"""Saving calls, and running them again with their checks."""
