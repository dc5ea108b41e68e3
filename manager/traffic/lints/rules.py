"""Every problem that can be found: what is said of it, and how to fix it."""

from typing import NamedTuple

from manager.base.text import one_line
from manager.traffic.records import FROM_SERVER, Problem

MOST_TOKENS = 25_000  # Claude Code's default limit on a tool's result
MOST_IMAGE_BYTES = 5 * 1024 * 1024  # of base64: the Claude API's limit on one image


class Rule(NamedTuple):
    kind: str
    sentence: str  # opens with the side at fault
    fix: str


_TO_STDERR = (
    "Log to stderr: print(..., file=sys.stderr) in Python, console.error in Node. "
    "Only MCP messages may go to stdout."
)
_OWN_ID = "Answer each request once, with its id unchanged in value and type. Never answer a notification."

RULES = {
    "stdout": Rule("not-mcp", "The server printed {what} on stdout, which is not MCP.", _TO_STDERR),
    "stream": Rule(
        "not-mcp",
        "The server sent {what}, which is not MCP.",
        "Put one JSON-RPC message in each event's data. To keep a stream open, send a comment line.",
    ),
    "stdout-flood": Rule(
        "not-mcp",
        "The server printed over {most:,} lines on stdout that are not MCP; the rest are not marked.",
        _TO_STDERR,
    ),
    "stdin": Rule(
        "not-mcp",
        "The client wrote {what} to the server's stdin, which is not MCP.",
        "Write only JSON-RPC messages there, one on each line.",
    ),
    "json": Rule(
        "malformed",
        "The {side} sent a message that is not valid JSON: {why}.",
        "Write each message with a JSON library, whole and on one line, with no NaN or Infinity.",
    ),
    "version": Rule(
        "malformed", 'The {side} sent a message without "jsonrpc": "2.0".', "Add it to every message."
    ),
    "both": Rule(
        "malformed",
        'The {side} sent a response with both "result" and "error".',
        "Send one and leave the other out, even if it is null.",
    ),
    "neither": Rule(
        "malformed",
        'The {side} sent a message with no "method", "result" or "error".',
        'Answer with "result": {{}} when there is nothing to return.',
    ),
    "id": Rule(
        "malformed",
        "The {side} sent a message whose id is {id}.",
        "Give a request and its result a string or an integer as id. A notification has no id at all.",
    ),
    "method": Rule(
        "malformed", 'The {side} sent a "method" that is not a name.', "Send the method's name as a string."
    ),
    "params": Rule(
        "malformed",
        'The {side} sent "params" that are not an object.',
        'Send an object, or leave "params" out.',
    ),
    "error": Rule(
        "malformed",
        'The {side} sent an "error" that lacks an integer "code" or a string "message".',
        'Send it as {{"code": -32603, "message": "what went wrong"}}.',
    ),
    "batch": Rule(
        "malformed",
        "The {side} sent a batch, which only revision 2025-03-26 allows.",
        "Send each message on a line of its own.",
    ),
    "bad-batch": Rule(
        "malformed",
        "The {side} sent a batch that holds a malformed message.",
        "Send each message on a line of its own.",
    ),
    "unknown-id": Rule("unknown-id", "The {side} answered id {id}, which no request had.", _OWN_ID),
    "answered-twice": Rule("repeated-id", "The {side} answered id {id} a second time.", _OWN_ID),
    "reused-id": Rule(
        "repeated-id",
        "The {side} gave id {id} to a second request.",
        "Give every request a new id, such as the next of a counter.",
    ),
    "unanswered": Rule(
        "unanswered",
        "The {side} never answered {method} before the run ended.",
        "Answer every request, with an error if it fails. After a crash, look at the last lines of stderr.",
    ),
    "own-capability": Rule(
        "undeclared-capability",
        "The {side} {did} {method} without declaring the capability {capability}.",
        "Declare {capability} in the {side}'s capabilities: the {other} may use only what is declared.",
    ),
    "other-capability": Rule(
        "undeclared-capability",
        "The {side} used {method}, but the {other} did not declare the capability {capability}.",
        "Look for {capability} in the {other}'s capabilities first, and do without it if it is absent.",
    ),
    "stateless-request": Rule(
        "undeclared-capability",
        "The server sent the request {method}, but in the stateless protocol a server sends none.",
        'Return an "input_required" result that holds the request in "inputRequests".',
    ),
    "tool-name": Rule(
        "tool-name",
        "The server lists a tool whose name {why}.",
        "Use 1 to 128 of the characters A-Z, a-z, 0-9, underscore, hyphen and dot.",
    ),
    "tool-twice": Rule(
        "tool-name",
        'The server lists the tool "{tool}" more than once.',
        "Give each tool a name of its own: a client can call only one of them.",
    ),
    "schema-root": Rule(
        "invalid-schema",
        'The server\'s tool "{tool}" has no {member} with "type": "object".',
        'Give it one; {{"type": "object"}} is enough. The official SDKs refuse the whole list otherwise.',
    ),
    "schema": Rule(
        "invalid-schema",
        'The server\'s tool "{tool}" has an invalid {member}, at {why}.',
        "Correct the schema at that place, or name its dialect in $schema.",
    ),
    "shape": Rule(
        "invalid-result",
        "The {side}'s result of {method} has the wrong shape: {why}",
        "Return the members that the specification gives for {method}.",
    ),
    "output": Rule(
        "output-schema",
        'The server\'s result of "{tool}" does not fit its outputSchema: {why}',
        'Return "structuredContent" that fits the schema, or correct the schema.',
    ),
    "large-text": Rule(
        "too-large",
        f'The server\'s result of "{{tool}}" is about {{tokens}} tokens; Claude Code takes {MOST_TOKENS:,}.',
        "Return less: add paging or a filter, or return a resource link.",
    ),
    "large-image": Rule(
        "too-large",
        'The server\'s result of "{tool}" holds an image of {size} as base64; the Claude API takes 5 MB.',
        "Scale the image down or compress it, or return a resource link.",
    ),
}


def problem(rule: str, record_id: int, at_fault: int = FROM_SERVER, **facts: object) -> Problem:
    """`at_fault` is the direction in which the side at fault sends."""
    side, other = ("server", "client") if at_fault == FROM_SERVER else ("client", "server")
    words = {name: _shown(fact) if isinstance(fact, str) else fact for name, fact in facts.items()}
    kind, *texts = RULES[rule]
    return Problem(record_id, kind, *(text.format(side=side, other=other, **words) for text in texts))


def _shown(fact: str) -> str:
    return one_line(fact, 300).encode(errors="replace").decode()  # half a surrogate pair cannot be stored
