"""Which capability a message needs. A capability is named by its path, such as `tools.listChanged`."""

from collections.abc import Iterator
from typing import Any

from manager.traffic.lints.envelope import Members, small

Declared = dict[str, Any]

TASKS_EXTENSION = "io.modelcontextprotocol/tasks"

# Of the side that gets the request.
_REQUESTS = {
    "tools/list": "tools",
    "tools/call": "tools",
    "prompts/list": "prompts",
    "prompts/get": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resources",
    "resources/read": "resources",
    "resources/subscribe": "resources.subscribe",
    "resources/unsubscribe": "resources.subscribe",
    "logging/setLevel": "logging",
    "completion/complete": "completions",
    "roots/list": "roots",
    "sampling/createMessage": "sampling",
    "elicitation/create": "elicitation",
    "tasks/get": "tasks",
    "tasks/result": "tasks",
    "tasks/list": "tasks.list",
    "tasks/cancel": "tasks.cancel",
}
# Of the side that sends the notification.
NOTIFICATIONS = {
    "notifications/tools/list_changed": "tools.listChanged",
    "notifications/prompts/list_changed": "prompts.listChanged",
    "notifications/resources/list_changed": "resources.listChanged",
    "notifications/resources/updated": "resources.subscribe",
    "notifications/roots/list_changed": "roots.listChanged",
    "notifications/message": "logging",
}
# Before these revisions there was nothing to declare.
_SINCE = {
    "completions": "2025-03-26",
    "tasks": "2025-11-25",
    "sampling.tools": "2025-11-25",
    "elicitation.form": "2025-11-25",
    "elicitation.url": "2025-11-25",
}
_MAY_BE_TASKS = ("tools/call", "sampling/createMessage", "elicitation/create")
STATELESS_SINCE = "2026-07-28"


def lacking_for_request(method: str, params: Members, declared: Declared | None, revision: str) -> str:
    """The first capability that the request needs and its receiver has not declared, if any."""
    if declared is None:
        return ""
    if declared.get("elicitation") == {}:  # which stands for forms alone
        declared = {**declared, "elicitation": {"form": {}}}
    if revision >= STATELESS_SINCE and method.startswith("tasks/"):
        return "" if has_tasks_extension(declared) else TASKS_EXTENSION
    needs = (need for need in _needs(method, params, revision) if revision >= _since(need))
    return next((need for need in needs if not has(declared, need)), "")


def has(declared: Declared, capability: str) -> bool:
    found: object = declared
    for name in capability.split("."):
        found = found.get(name) if isinstance(found, dict) else None
    return found is not None and found is not False


def has_tasks_extension(declared: Declared) -> bool:
    extensions = declared.get("extensions")
    return isinstance(extensions, dict) and TASKS_EXTENSION in extensions


def _since(capability: str) -> str:
    return _SINCE.get(capability) or _SINCE.get(capability.partition(".")[0], "")


def _needs(method: str, params: Members, revision: str) -> Iterator[str]:
    if method in _REQUESTS:
        yield _REQUESTS[method]
    if method == "elicitation/create":
        yield "elicitation.url" if small(params.get("mode"), str) == "url" else "elicitation.form"
    if method == "sampling/createMessage" and ("tools" in params or "toolChoice" in params):
        yield "sampling.tools"
    if method in _MAY_BE_TASKS and small(params.get("task"), dict) is not None and revision < STATELESS_SINCE:
        yield f"tasks.requests.{method.replace('/', '.')}"
