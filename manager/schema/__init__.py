"""JSON Schema as a tree of fields, with values and validation."""
