"""Says which step of a sign-in went wrong, in words for the person and not for the SDK's programmer."""

from collections.abc import Sequence

from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, RefreshFailure, Tokens

from manager.base.text import one_line

_SETTINGS = "in the sign-in settings or with `mcp-deck login --client-id`"
# The SDK's reason -> the step, where it is not the latest, and our words, where the SDK's name its own API
_KNOWN = {
    "insecure_server_url": ("settings", "Tokens are sent only over HTTPS, or to this machine"),
    "resource_mismatch": ("resource metadata", "Its `resource` is neither the server's URL nor its origin"),
    "issuer_not_listed": (
        "resource metadata",
        "It no longer lists the pre-set client's issuer. If that is meant, sign out first",
    ),
    "pkce_not_advertised": ("server metadata", "`code_challenge_methods_supported` does not list S256"),
    "no_authorization_endpoint": ("server metadata", ""),
    "port_unavailable": ("redirect", ""),
    "invalid_settings": ("settings", "The redirect URI must be http://127.0.0.1:PORT/… or on localhost"),
    "access_denied": ("authorization", "Access was denied"),
    "assertion_provider_failed": ("settings", "The private key cannot sign with that algorithm"),
    "scope_not_granted": ("scopes", ""),
    "new_token_rejected": ("use of the token", ""),
    "store_failed": ("keychain", ""),
}


def explain(error: OAuthError, latest_step: str, scopes: Sequence[str]) -> str:
    """`scopes` are those that the server last asked for."""
    step, words = _KNOWN.get(error.reason, ("", ""))
    if isinstance(error, PreRegistrationRequiredError):
        step = "registration"
        words = (
            f"{error.issuer} does not let clients register. Register one there, and give its ID {_SETTINGS}"
        )
    elif error.reason == "scope_excluded":
        step = "scopes"
        words = (
            f'The server needs "{one_line(" ".join(scopes), 300)}". With no person to agree, only the scopes '
            "in the sign-in settings are asked for: add it there, or with `mcp-deck login --scope`"
        )
    elif error.reason == "metadata_not_found" and "authorization server metadata" not in str(error):
        step = "resource metadata"
    details = (error.description, str(error.__cause__ or ""))
    told = "".join(f" ({one_line(detail, 300)})" for detail in details if detail)
    return f"Sign-in failed at {step or latest_step}: {words or error}{told}."


def why_needed(tokens: Tokens | None, failure: RefreshFailure | None) -> str:
    if failure and failure.reason == "settings_changed":
        return "The sign-in settings have changed."
    if failure:
        return f"The access token could not be refreshed. {failure.message}."
    if not tokens:
        return "The server answered 401 Unauthorized."
    if tokens.refresh_token:
        return "The server refuses the access token, even a refreshed one."
    return "The access token has expired or was refused, and there is no refresh token."
