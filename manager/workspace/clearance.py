"""What must be settled with the person before a server starts."""

import asyncio

from manager.base.launch import Launch
from manager.client.remote.sign_in.preset import Preset
from manager.config import answers, trust
from manager.config.model import ServerDefinition
from manager.config.resolve import Unanswered
from manager.workspace.context import Context
from manager.workspace.presets import launch_of, with_variables


def reason_not_to_start(definition: ServerDefinition) -> str:
    if definition.disabled:
        return "It is disabled in its config."
    if definition.in_container:
        return "It is meant to run inside a dev container, and would run on this machine instead."
    return ""


async def clear_for_start(
    definition: ServerDefinition, context: Context, preset: Preset, *, allowed: bool
) -> Launch | None:
    """None if the person calls it off. Nothing of an untrusted entry is read before they agree."""
    person, definition = context.person, with_variables(definition)
    reason = reason_not_to_start(definition)
    if reason and not allowed and not await person.allows(definition, reason):
        return None
    if not trust.is_trusted(definition) and not await person.trusts(definition):
        return None
    given = dict(context.inputs)
    while True:
        try:
            return await asyncio.to_thread(launch_of, definition, context, given, preset)
        except Unanswered as missing:
            more = await person.answers(definition, missing.questions)
            if more is None:
                return None
            await asyncio.to_thread(answers.remember, definition, missing.questions, more)
            given |= more
