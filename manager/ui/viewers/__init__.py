"""Viewers of text, JSON, tables, Markdown and images, which stay quick whatever they are given."""
