"""Adding servers and changing their entries."""
