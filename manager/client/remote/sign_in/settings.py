"""From a preset to the SDK's settings."""

import secrets
import time

from mcp.client.oauth import (
    AssertionProvider,
    Grant,
    RegisteredClient,
    ServerSettings,
    client_credentials,
    jwt_bearer,
)

from manager.base.errors import DeckError
from manager.client.remote.sign_in.preset import Preset

# A client that was registered by hand needs an address that can be typed in beforehand. Port 0 is a free one.
FIXED_REDIRECT = "http://127.0.0.1:0/callback"
ASSERTION_SECONDS = 300


def settings_for(preset: Preset, issuer: str) -> ServerSettings:
    """A pre-set client takes part only once its issuer is known."""
    if preset.fault:
        raise DeckError(preset.fault)
    client = None
    if preset.client_id and issuer:
        client = RegisteredClient(
            issuer=issuer,
            client_id=preset.client_id,
            client_secret=preset.client_secret or None,
            assertion_provider=_signer(preset) if preset.private_key else None,
        )
    unattended = client is not None and preset.is_unattended
    return ServerSettings(
        client=client,
        issuer=preset.issuer or None,
        grant=_grant(preset) if unattended else None,
        scopes=preset.scope.split() if preset.scope or unattended else None,
        redirect_uri=preset.redirect_uri or (FIXED_REDIRECT if preset.client_id else None),
        allow_fixed_redirect_uri=bool(preset.redirect_uri or preset.client_id or preset.metadata_url),
    )


def _grant(preset: Preset) -> Grant:
    async def assertion(_: object) -> str:
        return preset.assertion.strip()

    return jwt_bearer(assertion) if preset.assertion else client_credentials


def _signer(preset: Preset) -> AssertionProvider:
    import jwt
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric import ec, rsa
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = load_pem_private_key(preset.private_key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise DeckError("The private key must be in PEM form, without a passphrase.") from None
    if isinstance(key, ec.EllipticCurvePrivateKey):
        usual = f"ES{min(key.key_size, 512)}"
    else:
        usual = "RS256" if isinstance(key, rsa.RSAPrivateKey) else "EdDSA"

    async def sign(audience: str) -> str:
        now, client = int(time.time()), preset.client_id
        claims = {"iss": client, "sub": client, "aud": audience, "jti": secrets.token_hex(16)}
        lifetime = {"iat": now, "exp": now + ASSERTION_SECONDS}
        return jwt.encode(claims | lifetime, preset.private_key, preset.algorithm or usual)

    return sign
