"""A chat in which a model uses the servers' tools, each call with the person's approval."""
