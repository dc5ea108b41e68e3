"""What Copilot's cloud agent would get, and the export of local servers for it."""
