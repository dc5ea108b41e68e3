"""The list of earlier calls, and comparing two results."""
