"""The actions that change config files. Their dialogs load when one runs."""

from collections.abc import Callable
from types import ModuleType

from manager.config.model import ServerDefinition
from manager.ui.action import Action
from manager.ui.editing import history


def _flows() -> ModuleType:
    import manager.ui.editing.flows as flows

    return flows


def _in_a_file(definition: ServerDefinition) -> bool:
    return definition.source.path is not None


def _can_disable(definition: ServerDefinition) -> bool:
    return _in_a_file(definition) and not definition.disabled


def _on_entry(
    title: str,
    flow: str,
    *keys: str,
    when: Callable[[ServerDefinition], bool] = _in_a_file,
    opens_group: bool = False,
) -> Action:
    return Action(
        "Server",
        title,
        lambda window: window.server and getattr(_flows(), flow)(window, window.server.definition),
        keys,
        lambda window: window.server is not None and when(window.server.definition),
        opens_group=opens_group,
    )


FILE_ACTIONS = (
    Action("File", "Add server…", lambda window: _flows().add(window), ("Ctrl+N",)),
    Action("File", "Add from clipboard…", lambda window: _flows().add_from_clipboard(window)),
    Action("File", "New server…", lambda window: _flows().new_server(window)),
    Action("File", "Undo the last config change", history.undo_last, enabled=history.can_undo),
)

SERVER_ACTIONS = (
    _on_entry("Edit…", "edit", "Ctrl+E", opens_group=True),
    _on_entry("Rename…", "rename"),
    _on_entry("Duplicate", "duplicate"),
    _on_entry("Disable", "disable", when=_can_disable),
    _on_entry("Enable", "enable", when=lambda definition: definition.disabled),
    _on_entry("Copy to…", "copy_to", when=lambda definition: True),
    _on_entry("Move a secret out…", "move_secret"),
    _on_entry("Remove", "remove"),
)
