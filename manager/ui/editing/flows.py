"""What each editing action does."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QComboBox

from manager.base.text import one_line
from manager.config import catalog, trust
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.editing.operations import Change
from manager.config.model import ServerDefinition, Source
from manager.ui.editing import history
from manager.ui.editing.entry_plan import EntryPlan, secrets_choice, secrets_in
from manager.ui.editing.new_server import NewServerDialog
from manager.ui.editing.one_field_dialog import OneFieldDialog
from manager.ui.editing.rows import Line
from manager.ui.editing.saving_dialog import Destinations, Plan
from manager.ui.editing.server_dialog import ServerDialog

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def add(window: "MainWindow", pasted: str = "") -> None:
    dialog = ServerDialog(window, await _targets(window))
    dialog.paste.text.setPlainText(pasted)
    await dialog.ask()


async def add_from_clipboard(window: "MainWindow") -> None:
    await add(window, QApplication.clipboard().text())


async def new_server(window: "MainWindow") -> None:
    await NewServerDialog(window, (await _targets(window))[0]).ask()


async def edit(window: "MainWindow", definition: ServerDefinition) -> None:
    await ServerDialog(window, [definition.source], definition).ask()


async def rename(window: "MainWindow", definition: ServerDefinition) -> None:
    name = Line("New name", mono=False)
    name.setText(definition.name)
    name.selectAll()

    def plan() -> Plan:
        return partial(operations.update, definition, replace(Draft.of(definition), name=name.text().strip()))

    heading, news = f"Rename {_name(definition)}", f"Renamed {_name(definition)}."
    await OneFieldDialog(window, heading, ("New name", name), plan=plan, accept="Rename", news=news).ask()


async def duplicate(window: "MainWindow", definition: ServerDefinition) -> None:
    await _at_once(window, definition, operations.duplicate, "Duplicated")


async def disable(window: "MainWindow", definition: ServerDefinition) -> None:
    await _at_once(window, definition, partial(operations.set_disabled, disabled=True), "Disabled")


async def enable(window: "MainWindow", definition: ServerDefinition) -> None:
    await _at_once(window, definition, partial(operations.set_disabled, disabled=False), "Enabled")


async def remove(window: "MainWindow", definition: ServerDefinition) -> None:
    await _at_once(window, definition, operations.remove, "Removed")


async def copy_to(window: "MainWindow", definition: ServerDefinition) -> None:
    sources = await asyncio.to_thread(catalog.all_targets, window.workspace.folder)
    files = Destinations([source for source in sources if source.path != definition.source.path])
    caution = (
        "You have not trusted this project's entry. In a file of your own it starts without a question, "
        "so read it first."
    )
    keep_out = secrets_choice()

    def plan() -> Plan:
        change_for = partial(operations.copy_to, definition, files.source)
        return EntryPlan(Draft.of(definition), files.source, change_for, keep_out.isChecked())

    dialog = OneFieldDialog(
        window,
        f"Copy {_name(definition)} to another file",
        ("Copy to", files),
        plan=plan,
        accept="Copy",
        news=f"Copied {_name(definition)}.",
        remark="" if await asyncio.to_thread(trust.is_trusted, definition) else caution,
    )
    if secrets_in(definition):
        dialog.buttons.insertWidget(0, keep_out)
        keep_out.toggled.connect(dialog.fields_changed)
    await dialog.ask()


async def move_secret(window: "MainWindow", definition: ServerDefinition) -> None:
    secrets = operations.literal_secrets(definition)
    if not secrets:
        window.notify(f"No secret is written out in the entry of {_name(definition)}.")
        return
    choice = QComboBox()
    choice.setAccessibleName("Secret to move out")
    choice.addItems([one_line(f"In {secret.label}", 80) for secret in secrets])
    await OneFieldDialog(
        window,
        f"Move a secret out of {_name(definition)}",
        ("Secret", choice),
        plan=lambda: partial(operations.move_secret, definition, secrets[choice.currentIndex()]),
        accept="Move it out",
        news=f"Moved a secret out of {_name(definition)}.",
    ).ask()


async def _at_once(
    window: "MainWindow", definition: ServerDefinition, plan: Callable[[ServerDefinition], Change], did: str
) -> None:
    await history.write(window, await asyncio.to_thread(plan, definition), f"{did} {_name(definition)}.")


async def _targets(window: "MainWindow") -> list[Source]:
    return list(await asyncio.to_thread(catalog.targets, window.workspace.folder))


def _name(definition: ServerDefinition) -> str:
    return one_line(definition.name, 60)
