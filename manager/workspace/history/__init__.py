"""What is kept of calls and forms, and how a kept call is sent again."""
