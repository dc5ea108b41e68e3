"""How a sign-in is asked for, and how it ends badly."""

from manager.base.errors import ServerError


class SignInNeeded(ServerError):
    """The server takes no request until the person signs in."""


class SignInFailed(ServerError):
    """Its message names the step."""


class SignInCalledOff(SignInFailed):
    def __init__(self) -> None:
        super().__init__("The sign-in was cancelled.")
