"""The Resources tab."""
