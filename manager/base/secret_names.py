"""Which names say that their value is a secret, and which values are too common to search for."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SECRET = _words(
    "auth authorization bearer cookie cookies credential credentials creds jwt key keys mnemonic pass "
    "passcode passphrase passwd password passwords pat pw pwd secret secrets token"
)
_RUN_TOGETHER = (
    *("password", "passwd", "secret"),
    *("apikey", "accesskey", "privatekey", "secretkey"),
    *("apitoken", "accesstoken", "authtoken", "refreshtoken"),
)
# After the secret word, these make it a fact about the secret: TOKEN_FILE.
_FACTS = _words(
    "address algorithm arn at budget cmd command count description dir directory disabled domain enabled "
    "endpoint env expiration expires expiry field file filename folder format header helper hint host id "
    "ids in index kind label len length lifetime limit location method mode name names param path policy "
    "port prefix prompt provider region required scheme scope scopes server size sock socket source stdin "
    "store symbol through timeout title ttl type uri url usage user username var version"
)
_SWITCHES = _words("allow ask disable enable has ignore include is max min no num require show skip use with")
# Before the secret word, these give it another meaning: sort_key.
_OTHER_KEYS = _words(
    "cache column component composite config content context dedup dedupe entity entry epic event field "
    "file flag foreign group hash hot idempotency index issue item label lookup map meta metadata metric "
    "modifier node object order parent partition press primary project property pub public publishable "
    "range record redis repo resource routing row s3 search setting shard shortcut sort space start state "
    "tag task team ticket translation unique"
)
_OTHER_MEANINGS = {
    "key": _OTHER_KEYS,
    "token": _words(
        "base bos buy cancel cancellation change continuation continue cursor delta design eos from "
        "idempotency input next output pad page pagination paging per progress quote resume resumption "
        "sell start stop sync to"
    ),
    "pass": _words("first multi render second single"),
}
_COMMON_VALUES = _words(
    "arguments boolean content default development disabled enabled example initialize integer jsonrpc "
    "localhost message method number object optional params password postgres production properties "
    "required result secret string undefined"
)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a whole part of a variable's, header's, flag's or argument's name says it is secret."""
    parts = _parts(name)
    if not parts or parts[0] in _SWITCHES:
        return False
    if parts == ["key"]:
        return name.isupper() or name.startswith("-")  # tools take keyboard and database keys
    if name == "PWD":
        return False
    if name.isupper() and parts[-2:] in (["webhook", "url"], ["secret", "id"]):
        return True
    return any(_says_secret(parts, index) for index in range(len(parts)))


def is_fact_name(name: str) -> bool:
    """Whether a member of a secret object only describes it, as `type` does in `credentials`."""
    return not _FACTS.isdisjoint(_parts(name)[-1:])


def is_common_value(value: str) -> bool:
    """Whether masking the value wherever it occurs would garble other text."""
    if len(value) < 4 or (len(value) < 6 and value.isalpha()) or value.lower() in _COMMON_VALUES:
        return True
    if len(value) < 8 and re.fullmatch(r"[-+.\d]+", value):
        return True
    # One base64 key in 64 starts with a slash.
    random = re.fullmatch(r"(?=.*[A-Z])(?=.*[a-z])(?=.*[\d+])[A-Za-z\d+/=]{16,}", value)
    return not random and bool(re.fullmatch(r"(?:~|\.\.?|[A-Za-z]:)?[/\\][\w .@~/\\-]*", value))


def is_distinctive(value: str) -> bool:
    """Whether it is the secret wherever it stands, even in another server's lines or in earlier ones."""
    has_both = any(map(str.isalpha, value[:16])) and any(map(str.isdigit, value[:16]))
    return len(value) >= (8 if has_both else 16)


def _parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"S3|s3|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-200:])]


def _says_secret(parts: list[str], index: int) -> bool:
    word, before, after = parts[index], parts[index - 1] if index else "", parts[index + 1 :]
    if word not in _SECRET and not word.endswith(_RUN_TOGETHER):
        return False
    if word in ("auth", "authorization"):
        return after in ([], ["header"], ["code"], ["string"], ["value"])
    if word == "keys" and before not in ("api", "access", "private", "secret"):
        return False
    if word in ("key", "pass") and not before and after:
        return False
    return before not in _OTHER_MEANINGS.get(word, ()) and _FACTS.isdisjoint(after)
