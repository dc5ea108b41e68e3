"""Secrets that an entry holds in the open, and the names that they get on GitHub."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from manager.base.masking import MASK
from manager.config import new_secrets
from manager.config.cloud.levels import CLIENT
from manager.config.editing.secrets import SIGN_IN_BLOCKS, field_name, secret_places, sign_in_secrets
from manager.config.model import ServerDefinition, once_per_entry
from manager.config.variable_syntax import CLOUD_PREFIX
from manager.config.variables import Reference, secret_reference, templates


class Credential(NamedTuple):
    field: str
    start: int
    end: int
    name: str  # of the secret that should hold it


def cloud_name(name: str) -> str:
    """As the secret must be named for the cloud agent's configuration to get it."""
    if re.fullmatch(rf"{CLOUD_PREFIX}\w+", name, re.ASCII):
        return name
    return cast(str, secret_reference(CLIENT, name))[2:-1]


def is_from_outside(reference: Reference) -> bool:
    """Not a key of the entry's own `env`, nor a variable of a script's own."""
    return reference.kind != "own" and (not reference.optional or reference.name.startswith(CLOUD_PREFIX))


@once_per_entry
def credentials(server: ServerDefinition) -> Sequence[Credential]:
    """They do not overlap."""
    found: dict[str, list[Credential]] = {}
    for each in (*_defaults(server), *_named(server), *_with_dollars(server)):
        others = found.setdefault(each.field, [])
        if all(each.end <= other.start or other.end <= each.start for other in others):
            others.append(each)
    return [each for group in found.values() for each in group]


def literal_values(server: ServerDefinition) -> list[str]:
    values = [templates(server)[each.field].text[each.start : each.end] for each in credentials(server)]
    return [*values, *(secret.value for secret in sign_in_secrets(server))]


def masked_texts(server: ServerDefinition) -> dict[str, str]:
    """By field, fit to quote."""
    texts = {field: template.text for field, template in templates(server).items()}
    for each in sorted(credentials(server), reverse=True):
        texts[each.field] = texts[each.field][: each.start] + MASK + texts[each.field][each.end :]
    return texts


def _named(server: ServerDefinition) -> Iterator[Credential]:
    for secret in new_secrets.credentials(server):
        if secret.where in SIGN_IN_BLOCKS:  # such a block is flagged, and left out of an export, whole
            continue
        name = cloud_name(next(secret.variable_names(server.name)))
        yield Credential(secret.entry_field, secret.start, secret.start + len(secret.value), name)


def _with_dollars(server: ServerDefinition) -> Iterator[Credential]:
    """A password such as p@$SWORD1, which is elsewhere taken for text around a variable."""
    for where, key, text, spans in secret_places(server):
        for span in spans:
            value = text[span.start : span.end]
            names = re.findall(r"\$(\w+)", value)
            is_meant = any(name.startswith(CLOUD_PREFIX) or name in server.env for name in names)
            if names and not is_meant and not re.search(r"^\$|\$\{|[\s=]\$", value):
                yield Credential(
                    field_name(where, key), span.start, span.end, cloud_name(f"{server.name}_{span.name}")
                )


def _defaults(server: ServerDefinition) -> Iterator[Credential]:
    for each in new_secrets.secret_defaults(server):
        yield Credential(each.field, each.start, each.start + len(each.text), cloud_name(each.name))
