"""Changes to config files: planned first, checked, then written."""
