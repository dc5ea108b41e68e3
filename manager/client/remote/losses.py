"""The ways in which a session is lost, and how long to wait before trying again."""

from manager.base.errors import DeckError, ServerError
from manager.client.remote.failures import HttpFailure, NetworkFailure

BACK_OFF_SECONDS = (0.1, 0.5, 1, 2, 4, 4, 4)  # after the last, the server counts as gone

_GATEWAY_STATUSES = (502, 503, 504)


class SessionExpired(HttpFailure):
    """The server does not know the session."""


class NoEndpoint(ServerError):
    def __init__(self) -> None:
        super().__init__(
            "The server opened an event stream, but named no endpoint for messages. "
            'If it speaks Streamable HTTP, set its type to "http".'
        )


class StreamCut(ServerError):
    def __init__(self, why: str = "") -> None:
        sentence = "The connection ended before the server answered."
        super().__init__(" ".join(filter(None, (sentence, why, "The request was not sent again."))))


def may_pass(error: DeckError) -> bool:
    """Whether the server is out of reach, as it is during a restart."""
    if isinstance(error, HttpFailure):
        return error.status in _GATEWAY_STATUSES
    return isinstance(error, NetworkFailure | StreamCut)
