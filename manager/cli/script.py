"""The stand-in for the person while a command runs."""

from collections.abc import Mapping

from manager.cli.connected import Options
from manager.cli.output import warn
from manager.config.model import ServerDefinition
from manager.config.resolve import Question, Unanswered
from manager.config.trust import UntrustedError


class Script:
    """Answers for the person, from the command's options."""

    def __init__(self, options: Options) -> None:
        self._options = options

    async def trusts(self, definition: ServerDefinition) -> bool:
        if not self._options.trust:
            raise UntrustedError(definition)
        return True

    async def allows(self, definition: ServerDefinition, reason: str) -> bool:
        warn(f"{definition.name}: {reason} Starting it, since you named it.")
        return True

    async def answers(
        self, definition: ServerDefinition, questions: tuple[Question, ...]
    ) -> Mapping[str, str]:
        raise Unanswered(definition, questions)
