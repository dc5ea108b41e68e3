"""What the person or an entry has settled about signing in. All of it is optional."""

from dataclasses import dataclass, field, replace

from manager.base.launch import Launch

BROWSER = "authorization_code"
CLIENT_CREDENTIALS = "client_credentials"
SECRET_FIELDS = ("client_secret", "private_key", "assertion")


@dataclass(frozen=True, kw_only=True)
class Preset:
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    private_key: str = field(default="", repr=False)  # PEM, for private_key_jwt
    algorithm: str = ""  # that signs with the key; by default its usual one
    assertion: str = field(default="", repr=False)  # a JWT to trade for a token, whatever `grant` says
    scope: str = ""  # separated by spaces
    metadata_url: str = ""  # of a client ID metadata document
    redirect_uri: str = ""
    issuer: str = ""
    grant: str = ""  # BROWSER, which is the default, or CLIENT_CREDENTIALS

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def is_unattended(self) -> bool:
        return bool(self.assertion) or self.grant == CLIENT_CREDENTIALS

    @property
    def fault(self) -> str:
        has_proof = self.client_secret or self.private_key
        if self.assertion:
            return "" if self.client_id else "An assertion needs its client ID."
        if self.grant not in ("", BROWSER, CLIENT_CREDENTIALS):
            return f'The grant must be {BROWSER} or {CLIENT_CREDENTIALS}, not "{self.grant}".'
        if has_proof and not self.client_id:
            return "A client secret or private key needs its client ID."
        if self.grant == CLIENT_CREDENTIALS and not has_proof:
            return "Client credentials need a client ID, and its secret or private key."
        return ""

    def over(self, other: "Preset") -> "Preset":
        """One client's secret never goes with another's ID, nor to an issuer that was named apart from it."""
        if self.client_id and other.client_id and self.client_id != other.client_id:
            other = replace(other, client_secret="", private_key="", assertion="")
        if self.client_secret or self.private_key or self.assertion:
            other = replace(other, issuer="")
        return replace(other, **self.given)


@dataclass(frozen=True, kw_only=True, repr=False)
class SignInLaunch(Launch):
    """Of a remote server that may be signed in to."""

    preset: Preset
