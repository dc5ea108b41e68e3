"""What a connection gets from the workspace: the person, and their choices for that server."""

from pathlib import Path

from manager.base.masking import Masker
from manager.client.questions import Answer, FormQuestion, Host, ServerQuestion
from manager.config.model import ServerDefinition
from manager.workspace.context import Context
from manager.workspace.settings import LOG_LEVEL, ROOTS

# Names of per-server settings.


def host_for(definition: ServerDefinition, context: Context, masker: Masker) -> Host:
    async def ask(question: ServerQuestion) -> Answer:
        answer = await context.person.responds(definition, question)
        if isinstance(question, FormQuestion):
            masker.learn(answer.content)
            for name, value in answer.content.items():
                if question.is_secret(name) and not isinstance(value, bool | dict | list | None):
                    masker.add(name, str(value))
        return answer

    return Host(
        context.person.can_answer,
        ask,
        lambda: roots_of(definition, context),
        lambda: context.settings.of_server(definition.key).get(LOG_LEVEL),
    )


def roots_of(definition: ServerDefinition, context: Context) -> list[Path]:
    """None until the person adds one: a server may use roots in place of the folders in its config."""
    return [Path(root).absolute() for root in context.settings.of_server(definition.key).get(ROOTS, [])]
