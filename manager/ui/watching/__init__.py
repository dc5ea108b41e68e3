"""Watching what another client sends to its server."""
