"""Secrets that an entry holds in the open, and the names that they get on GitHub."""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from manager.base.masking import MASK, mask_args, mask_named, mask_url
from manager.base.secret_names import is_common_value
from manager.config import new_secrets
from manager.config.cloud.levels import CLIENT
from manager.config.editing.secrets import secret_places
from manager.config.model import ServerDefinition
from manager.config.variable_syntax import CLOUD_PREFIX
from manager.config.variables import Reference, secret_reference, templates

# These give themselves away under any name.
_TOKEN = (
    r"(?<![\w-])(?:gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abpr]-[\w-]{10,}"
    r"|sk[-_](?=[\w-]{0,200}\d)[\w-]{20,}|AKIA[A-Z\d]{16})"
)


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


def credentials(server: ServerDefinition) -> list[Credential]:
    """They do not overlap."""
    found: dict[str, list[Credential]] = {}
    for each in (*_named(server), *_with_dollars(server), *_unnamed(server)):
        others = found.setdefault(each.field, [])
        if all(each.end <= other.start or other.end <= each.start for other in others):
            others.append(each)
    return [each for group in found.values() for each in group]


def label(field: str) -> str:
    kind, _, key = field.partition(".")
    if field.startswith("args["):
        return f"argument {int(field[5:-1]) + 1}"
    return f"{'variable' if kind == 'env' else 'header'} {key}" if key else f'"{field}"'


def masked_texts(server: ServerDefinition) -> dict[str, str]:
    """By field, fit to quote."""
    texts = {field: template.text for field, template in templates(server).items()}
    for each in sorted(credentials(server), reverse=True):
        texts[each.field] = texts[each.field][: each.start] + MASK + texts[each.field][each.end :]
    return texts


def _named(server: ServerDefinition) -> Iterator[Credential]:
    for secret in new_secrets.credentials(server):
        field = _field(secret.where, secret.key)
        name = cloud_name(next(secret.variable_names(server.name)))
        yield Credential(field, secret.start, secret.start + len(secret.value), name)


def _field(where: str, key: str | int) -> str:
    return {"url": "url", "args": f"args[{key}]"}.get(where, f"{where}.{key}")


def _with_dollars(server: ServerDefinition) -> Iterator[Credential]:
    """A password such as p@$SWORD1, which is elsewhere taken for text around a variable."""
    for where, key, _, text, spans in secret_places(server):
        for span in spans:
            value = text[span.start : span.end]
            names = re.findall(r"\$(\w+)", value)
            is_meant = any(name.startswith(CLOUD_PREFIX) or name in server.env for name in names)
            if names and not is_meant and not re.search(r"^\$|\$\{|[\s=]\$", value):
                yield Credential(
                    _field(where, key), span.start, span.end, cloud_name(f"{server.name}_{span.name}")
                )


def _unnamed(server: ServerDefinition) -> Iterator[Credential]:
    """A secret that is a variable's default, and a token under a name that does not say so."""
    args = {f"args[{index}]": text for index, text in enumerate(mask_args(server.args))}
    for field, template in templates(server).items():
        key = field.partition(".")[2]
        for each in template.references:
            if each.default:
                masked = args.get(field) or (
                    mask_named(key, template.text) if key else mask_url(template.text)
                )
                is_hidden = each.text not in masked and not is_common_value(each.default)
                if is_hidden or re.search(_TOKEN, each.default):
                    yield Credential(field, each.start, each.start + len(each.text), cloud_name(each.name))
        for token in re.finditer(_TOKEN, template.text):
            yield Credential(field, *token.span(), cloud_name(f"{server.name}_{key or 'TOKEN'}"))
