"""A server's questions to the person, and the person's controls over the protocol."""
