"""What an entry tells its tap."""

import re

from manager.config.editing.secrets import literal_secrets
from manager.config.model import ServerDefinition
from manager.config.variable_syntax import PATTERN, SYNTAX
from manager.config.variables import references


def tapped_line(
    definition: ServerDefinition, program: tuple[str, ...], home: str, name: str = ""
) -> tuple[str, ...]:
    """The whole command line. With a `name`, that of a tap which was set up by hand and has no key."""
    client = definition.source.client
    own_name = definition.name
    if is_expanded(own_name, client) or own_name[:1] in ("", "-"):
        own_name = re.sub(r"\W", "_", own_name) or "_"
    options = ["--name", name or own_name]
    if not name and not is_expanded(definition.key, client):
        options += ["--key", definition.key]
    variables, positions = _secret_places(definition)
    for variable in variables:
        if variable[:1] not in ("", "-") and not is_expanded(variable, client):
            options += ["--secret-env", variable]
    for position in positions:
        options += ["--secret-arg", str(position)]
    if home:
        options += ["--home", home]
    return (*program, "tap", *options, "--", definition.command, *definition.args)


def is_expanded(word: str, client: str) -> bool:
    """Whether the client might hand on something other than the word."""
    forms = {*SYNTAX[client].forms} - {"percent", "cloud_name"}  # those two count only in `env`
    if "${" in word or word.startswith("~"):
        return True
    return any(match[form] for match in re.finditer(PATTERN, word) for form in forms & {*match.groupdict()})


def _secret_places(definition: ServerDefinition) -> tuple[list[str], list[int]]:
    """The variables, and the positions in the command line, that hold a secret."""
    open_inputs = {each.id for each in definition.inputs if not each.password}
    fields = {
        each.field
        for each in references(definition)
        if each.secret or (each.kind == "input" and each.name not in open_inputs)
    }
    for secret in literal_secrets(definition):
        fields.add(secret.entry_field)
    words = ["command", *(f"args[{index}]" for index in range(len(definition.args)))]
    return (
        [name for name in definition.env if f"env.{name}" in fields],
        [position for position, field in enumerate(words) if field in fields],
    )
