"""Finding a server's program, running it and ending its whole tree."""
