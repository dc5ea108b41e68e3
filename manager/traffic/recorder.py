"""Records one run of a server, and finds the messages in its pipes. Used from one thread."""

import time
from collections import deque
from collections.abc import Callable, Sequence

from manager.base.errors import ServerError
from manager.base.limits import MAX_MESSAGE_BYTES
from manager.base.text import count, size
from manager.traffic.capture import Capture, Run, ending
from manager.traffic.learning import learn_from
from manager.traffic.lines import LineSplitter
from manager.traffic.message import Line, MalformedAnswer, Message, parse, parse_clean, refuse_unversioned
from manager.traffic.records import EVENT, FROM_SERVER, NO_DIRECTION, STDERR, STDOUT, TO_SERVER
from manager.traffic.writer import Writer

TAIL_LINES = 40
NOISE_LINES = 5
_SHOWN_LENGTH = 2000
_KEPT_BYTES = 32_000  # far more than is shown, so that no secret is cut before it is masked


class MessageTooLarge(ServerError):
    """The rest of that line is skipped; later lines are read as usual."""


class Recorder:
    def __init__(self, writer: Writer, run: Run) -> None:
        self.clock: Callable[[], float] = time.time  # a tap gives the time at which it read a chunk
        self._writer = writer
        self._run = run
        self._limit = MAX_MESSAGE_BYTES
        self._stdin = LineSplitter(self._limit)
        self._stdout = LineSplitter(self._limit)
        self._stderr = LineSplitter(self._limit)
        self._tail: deque[Line] = deque(maxlen=TAIL_LINES)
        self._noise: list[Line] = []

    @property
    def is_behind(self) -> bool:
        """True while a flood outruns the disk: pause reading. A locked store never asks for a pause."""
        return self._writer.is_behind

    def to_server(self, chunk: bytes, extra: bytes | None = None) -> list[Message]:
        """`extra` is JSON about the lines that the chunk ends. It is masked like them."""
        lines, is_too_long = self._stdin.feed(chunk)
        if is_too_long:
            self._note_too_long("stdin")
        return self._record_protocol(lines, TO_SERVER, extra)

    def from_server(self, chunk: bytes, extra: bytes | None = None) -> list[Message]:
        """An answer that cannot be read is recorded as noise and returned as an error for its id."""
        lines, is_too_long = self._stdout.feed(chunk)
        messages = self._record_protocol(lines, FROM_SERVER, extra)
        if is_too_long:
            self._note_too_long("stdout")
            raise self.too_large()
        return messages

    def sent(self, text: bytes, extra: bytes) -> None:
        """A whole message that did not pass through a pipe."""
        self._record_protocol([text], TO_SERVER, extra)

    def received(self, texts: list[Line], extra: bytes) -> list[Message]:
        """Whole messages, each on one line and in valid UTF-8. Several streams may take turns."""
        return self._record_protocol(texts, FROM_SERVER, extra)

    def too_large(self) -> MessageTooLarge:
        return MessageTooLarge(f"The server sent a message over the limit of {size(self._limit)}.")

    def stderr(self, chunk: bytes) -> None:
        lines, is_too_long = self._stderr.feed(chunk)
        if is_too_long:
            self._note_too_long("stderr")
        self._record_stderr(lines)

    def event(self, name: str, detail: str = "", *, error: bool = False, extra: bytes | None = None) -> None:
        text = self._run.masker.mask(f"{name} {detail}".rstrip())  # before a secret's lines are joined
        line = " ".join(text.splitlines()).encode(errors="replace")
        self._writer.put(
            Capture(self._run, self.clock(), EVENT, NO_DIRECTION, [line], (), name, error, extra)
        )

    def close(self) -> None:
        """Ends the run. Events may still follow."""
        self.finish_lines()
        self._writer.put(ending(self._run))

    def finish_lines(self) -> None:
        """Records the lines that had no end."""
        self._record_protocol(self._stdin.finish(), TO_SERVER)
        self._record_protocol(self._stdout.finish(), FROM_SERVER)
        self._record_stderr(self._stderr.finish())

    def stderr_tail(self) -> list[str]:
        unfinished = self._stderr.unfinished[:_KEPT_BYTES]
        return self._shown([*self._tail, unfinished] if unfinished else [*self._tail])[-TAIL_LINES:]

    def stdout_noise(self) -> list[str]:
        """The first lines on stdout that were neither MCP nor blank, the latest, and a waiting prompt."""
        prompt = self._stdout.unfinished[:_KEPT_BYTES]
        waiting = bool(prompt.strip()) and not prompt.lstrip().startswith((b"{", b"["))
        return self._shown([*self._noise, prompt] if waiting else self._noise)

    def _record_stderr(self, lines: list[Line]) -> None:
        if lines:
            self._tail.extend(line[:_KEPT_BYTES] for line in lines[-TAIL_LINES:])
            self._writer.put(Capture(self._run, self.clock(), STDERR, FROM_SERVER, lines))

    def _record_protocol(
        self, lines: list[Line], direction: int, extra: bytes | None = None
    ) -> list[Message]:
        if not lines:
            return []
        now = self.clock()
        by_line: Sequence[Message | None]
        if messages := parse_clean(lines):
            by_line = tuple(messages)
        else:
            lines, by_line, messages = self._sort_out(lines, direction)
        if direction == TO_SERVER:
            for line, message in zip(lines, by_line, strict=True):
                learn_from(self._run.masker, line, message)
        self._writer.put(Capture(self._run, now, STDOUT, direction, lines, by_line, extra=extra))
        return messages

    def _sort_out(
        self, lines: list[Line], direction: int
    ) -> tuple[list[Line], list[Message | None], list[Message]]:
        """The texts to record, the message of each, and the messages to pass on."""
        texts: list[Line] = []
        by_line: list[Message | None] = []
        messages: list[Message] = []
        for line in lines:
            try:
                found = parse(line) if line.find(b'"jsonrpc"') >= 0 else ()
                if not found:
                    refuse_unversioned(line)
            except MalformedAnswer as answer:
                found = ()
                messages.append(answer.stand_in)
            if found and found[0][0] is not line:
                sender = "server" if direction == FROM_SERVER else "client"
                self.event("batch", f"of {count(len(found), 'message')} from the {sender}")
            for text, message in found:
                texts.append(text)
                by_line.append(message)
                messages.append(message)
            if not found:
                texts.append(line)
                by_line.append(None)
                if direction == FROM_SERVER and line[:100].strip():
                    self._noise[NOISE_LINES - 1 :] = [line[:_KEPT_BYTES]]
        return texts, by_line, messages

    def _note_too_long(self, pipe: str) -> None:
        self.event("refused", f"a line on {pipe} over {size(self._limit)}", error=True)

    def _shown(self, lines: list[Line]) -> list[str]:
        text = self._run.masker.mask(b"\n".join(lines).decode(errors="replace"))
        return [line[:_SHOWN_LENGTH] for line in text.split("\n")] if lines else []
