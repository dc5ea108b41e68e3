"""The Agent tab: a chat in which a model uses the servers' tools, with the person's approval."""
