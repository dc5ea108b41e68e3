"""The rules of the protocol, as pure checks of recorded messages."""
