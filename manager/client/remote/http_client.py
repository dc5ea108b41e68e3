"""The HTTP client for a server and for its sign-in. Making one reads certificates: do it off the loop."""

import ssl
from typing import Any

import httpx2

from manager import __version__
from manager.base.errors import DeckError
from manager.base.launch import Launch

TIMEOUT_SECONDS = 30


def new_client(launch: Launch, **options: Any) -> httpx2.AsyncClient:
    """It obeys the proxy variables and always checks certificates. It has none of the server's headers."""
    options.setdefault("timeout", TIMEOUT_SECONDS)
    try:
        client = httpx2.AsyncClient(verify=_trust(launch), **options)
    except (ValueError, httpx2.InvalidURL):  # their text may hold the proxy's password
        raise DeckError(
            "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY cannot be used. "
            "A proxy's address must begin with http://, https://, socks5:// or socks5h://."
        ) from None
    client.headers["User-Agent"] = f"mcp-deck/{__version__}"
    return client


def _trust(launch: Launch) -> ssl.SSLContext:
    context = httpx2.create_ssl_context()
    if launch.ca_file:
        try:
            context.load_verify_locations(launch.ca_file)
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise DeckError(f"The CA file {launch.ca_file} cannot be used: {cause}.") from None
    return context
