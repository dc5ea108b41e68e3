"""The stand-in for the person while a command runs."""

import os
import sys
import threading
from collections.abc import Mapping

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.cli.connected import Options
from manager.cli.output import warn
from manager.cli.terminal import Terminal, describe_visit
from manager.client.questions import ALL_KINDS, Answer, FormQuestion, Kind, ServerQuestion, UrlQuestion
from manager.config.model import ServerDefinition
from manager.config.resolve import Question, Unanswered
from manager.config.trust import UntrustedError
from manager.schema.arguments import parse_assignments
from manager.schema.validation import find_problems

LOGIN_VARIABLE = "MCP_DECK_LOGIN"
NOT_KEPT = (
    "This system has no keychain, so a sign-in lasts only as long as its command. "
    f"With {LOGIN_VARIABLE}=1 in its environment, any command signs in first."
)


def wants_login() -> bool:
    return os.environ.get(LOGIN_VARIABLE, "") not in ("", "0")


class Script:
    """Answers for the person, from the command's options or else by asking on the terminal."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._terminal = Terminal() if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None

    @property
    def can_answer(self) -> frozenset[Kind]:
        return ALL_KINDS if self._terminal else frozenset(["form"] if self._options.inputs else [])

    async def responds(self, definition: ServerDefinition, question: ServerQuestion) -> Answer:
        if isinstance(question, FormQuestion):
            return await self._fill(definition.name, question)
        if self._terminal:
            return await self._terminal.ask(definition.name, question)
        if isinstance(question, UrlQuestion):
            warn(describe_visit(definition.name, question))
        else:
            warn(f"{definition.name} asks for a model's answer.")
        warn("Declined. To answer, run this on a terminal or in the window.")
        return Answer("decline")

    async def _fill(self, server: str, question: FormQuestion) -> Answer:
        """Defaults alone never accept: some --input must be meant for this form."""
        pairs = [f"{name}={text}" for name, text in self._options.inputs.items() if name in question.fields]
        try:
            given = parse_assignments(question.schema, pairs)
        except DeckError as error:
            given, faults = {}, [str(error)]
        else:
            problems = find_problems(question.schema, question.defaults | given) if given else []
            faults = [f"{problem.pointer[1:]}: {problem.message}" for problem in problems]
        if given and not faults:
            return Answer("accept", question.defaults | given)
        if self._terminal:
            for fault in faults:
                warn(fault)
            return await self._terminal.ask(server, question)
        options = " ".join(f"--input {one_line(name, 60)}=VALUE" for name in question.fields)
        way = f"add {one_line(options, 1000)}" if options else "run this on a terminal or in the window"
        warn("\n  ".join([f"{server} asks: {one_line(question.message, 500)}", *faults]))
        warn(f"Cancelled. To answer, {way}.")
        return Answer("cancel")

    async def opens(self, url: str) -> None:
        import webbrowser

        warn(f"Waiting for your browser. If no page opens, go to:\n  {url}")
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers block

    async def grants(self, definition: ServerDefinition, scopes: tuple[str, ...]) -> bool:
        if wants_login():
            return True
        if self._terminal:
            message = f"Sign in again in the browser, to add the scopes {one_line(' '.join(scopes), 600)}?"
            answer = await self._terminal.ask(definition.name, FormQuestion(message, {}))
            return answer.action == "accept"
        warn("To grant more scopes, name all that you need: mcp-deck login SERVER --scope SCOPE...")
        return False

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
