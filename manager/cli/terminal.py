"""Asks a server's questions on the terminal, while the connection goes on."""

import asyncio
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import click

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.cli.output import warn
from manager.client.questions import Answer, FormQuestion, SamplingQuestion, ServerQuestion, UrlQuestion
from manager.schema.arguments import parse_assignments
from manager.schema.validation import find_problems
from manager.schema.values import pointer, preview


class Terminal:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._reading: Future[bytes] | None = None  # outlasts a question that is withdrawn

    async def ask(self, server: str, question: ServerQuestion) -> Answer:
        """The end of input cancels."""
        async with self._turn:
            try:
                if isinstance(question, FormQuestion):
                    return await self._fill(server, question)
                if isinstance(question, UrlQuestion):
                    return await self._visit(server, question)
                return await self._sample(server, question)
            except EOFError:
                warn("")
                return Answer("cancel")
            except asyncio.CancelledError:
                warn("\nThe question is closed.")
                raise

    async def _fill(self, server: str, question: FormQuestion) -> Answer:
        warn(f"{server} asks: {question.message}")
        if not await self._agrees("Answer it?" if question.fields else "Accept?"):
            return Answer("decline")
        content: dict[str, Any] = {}
        for name in question.fields:
            content |= await self._field(question, name)
        return Answer("accept", content)

    async def _field(self, question: FormQuestion, name: str) -> dict[str, Any]:
        schema, secret = question.fields[name], question.is_secret(name)
        if about := schema.get("description") or schema.get("title"):
            warn(f"  {one_line(str(about))}")
        if choices := next((schema[key] for key in ("enum", "oneOf", "items") if key in schema), None):
            warn(f"  {preview(choices, 400)}")
        default = {name: question.defaults[name]} if name in question.defaults else {}
        shown = f" [{preview(default[name])}]" if default and not secret else ""
        while True:
            text = await self._line(f"{name} ({schema.get('type', 'any')}){shown}:", hidden=secret)
            try:
                value = parse_assignments(question.schema, [f"{name}={text}"]) if text else default
            except DeckError as error:
                warn(str(error))
                continue
            problems = find_problems(question.schema, value)
            own = [each.message for each in problems if f"{each.pointer}/".startswith(f"{pointer(name)}/")]
            if not own:
                return value
            warn(own[0])

    async def _visit(self, server: str, question: UrlQuestion) -> Answer:
        warn(describe_visit(server, question))
        return Answer("accept" if await self._agrees("Open it yourself. Done?") else "decline")

    async def _sample(self, server: str, question: SamplingQuestion) -> Answer:
        warn(f"{server} asks for a model's answer:\n{question.as_text()}\n")
        text = await self._line("Your answer (empty refuses):")
        return Answer("accept", text=text) if text else Answer("decline")

    async def _agrees(self, prompt: str) -> bool:
        while (word := (await self._line(f"{prompt} [y/n]")).strip().lower()) not in ("y", "yes", "n", "no"):
            continue
        return word.startswith("y")

    async def _line(self, prompt: str, *, hidden: bool = False) -> str:
        with _echo(not hidden):
            click.echo(f"{one_line(prompt)} ", nl=False, err=True)
            if self._reading is None or self._reading.done():
                self._reading = _read_line(hidden)
            line = await asyncio.wrap_future(self._reading)
        if not line:
            raise EOFError
        return line.decode(sys.stdin.encoding, errors="replace").rstrip("\r\n")


def describe_visit(server: str, question: UrlQuestion) -> str:
    lines = [f"{server} asks you to open a page: {question.message}", question.url]
    lines += filter(None, [question.host and f"Host: {question.host}", question.warning])
    return "\n  ".join(lines)


def _read_line(hidden: bool) -> Future[bytes]:
    """On a daemon thread, since a read cannot be called off and must not hold up the exit."""
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            if hidden and sys.platform == "win32":
                import getpass

                line.set_result(f"{getpass.getpass('')}\n".encode(sys.stdin.encoding))
            else:
                line.set_result(os.read(sys.stdin.fileno(), 65536))
        except OSError:
            line.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return line


@contextmanager
def _echo(wanted: bool) -> Iterator[None]:
    if wanted or sys.platform == "win32":
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    quiet = [*before[:3], before[3] & ~termios.ECHO | termios.ECHONL, *before[4:]]
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
