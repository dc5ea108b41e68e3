"""What a grant of trust or of a secret is tied to."""

import hashlib
import json

from manager.config.model import ServerDefinition
from manager.config.variables import references


def fingerprint(definition: ServerDefinition) -> str:
    """Covers all that decides a start, and not the entry's comments, layout or line."""
    found = references(definition)
    used = {reference.name for reference in found if reference.kind == "input"}
    inputs = [vars(declared) for declared in definition.inputs if declared.id in used]
    places = [definition.workspace_folders.get(r.name.partition(":")[2]) for r in found if r.kind == "place"]
    process = [definition.command, definition.args, dict(definition.env), definition.cwd, definition.env_file]
    remote = [definition.url, dict(definition.headers), definition.ca_file, definition.sign_in_keys]
    variables = [definition.source.client, definition.folder, inputs, places]
    entry = json.dumps([definition.transport, process, remote, variables], sort_keys=True, default=str)
    return hashlib.sha256(entry.encode()).hexdigest()
