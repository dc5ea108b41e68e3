"""The traffic dock: the table of records, one exchange in full, and the stderr log."""
