"""Finds the local entries that start the same server as an entry for the cloud agent."""

from collections.abc import Sequence

from manager.base.masking import MASK
from manager.config.cloud.credentials import masked_texts
from manager.config.model import ServerDefinition, once_per_entry
from manager.config.variables import Reference, Template, references_in

_Texts = dict[str, str]


class Twins:
    def __init__(self, local: Sequence[ServerDefinition]) -> None:
        self._by_launch: dict[object, list[tuple[ServerDefinition, _Texts]]] = {}
        for server in local:
            launch, settings = _outline(server)
            self._by_launch.setdefault(launch, []).append((server, settings))

    def of(self, server: ServerDefinition) -> list[ServerDefinition]:
        """Secrets and variables may differ. Other settings may not: they can change the tools."""
        launch, settings = _outline(server)
        return [twin for twin, others in self._by_launch.get(launch, ()) if _agree(settings, others)]


@once_per_entry
def _outline(server: ServerDefinition) -> tuple[object, _Texts]:
    texts = {}
    for field, text in masked_texts(server).items():
        if found := references_in(text, server.source.client):
            text = Template(text, tuple(found)).fill(_blank)
        texts[field] = (text.replace(str(server.folder), ".") if server.folder else text).removeprefix("./")
    words = [
        text for field, text in texts.items() if field in ("command", "url") or field.startswith("args[")
    ]
    # Where only a variable says what is started, only the name tells two servers apart.
    launch = (tuple(words), texts.get("cwd", "").strip("."), server.name if words[0] == MASK else "")
    return launch, {field: text for field, text in texts.items() if "." in field}


def _blank(reference: Reference) -> str:
    return "." if reference.name in ("workspaceFolder", "workspaceRoot") else MASK


def _agree(ours: _Texts, theirs: _Texts) -> bool:
    pairs = ((ours.get(field, ""), theirs.get(field, "")) for field in {*ours, *theirs})
    return all(one == other or MASK in one + other for one, other in pairs)
