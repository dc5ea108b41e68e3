"""Calling a tool many times, to see how fast it answers."""
