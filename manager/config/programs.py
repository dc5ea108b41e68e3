"""What the words of a command line stand for."""

import re
from collections.abc import Sequence

_URL = re.compile(r"https?://", re.I)
_DOCKER_SWITCHES = re.compile(
    r"-[ditPq]+|--(?:rm|interactive|tty|detach|init|privileged|read-only|quiet|publish-all|no-healthcheck"
    r"|oom-kill-disable|sig-proxy|disable-content-trust|use-api-socket)"
)
_RUNNERS = re.compile(
    r"npx|bunx|pnpx|uvx|uv|pipx|npm|pnpm|yarn|node|bun|deno|tsx|ts-node|python[\d.]*|py|java|dotnet|go|cargo"
    r"|ruby|php|cmd|wsl|sh|bash|poetry|(?:fast)?mcp|run|exec|dlx|tool|/c|mcp-remote(?:@.*)?"
)
_RUNNER_OPTIONS = ("--from", "--with", "--python", "-p", "--package", "--env-file", "--index-url", "--spec")
_SAYS_NOTHING = re.compile(
    r"|\.+|~|mcp|servers?|main|index|app|cli|src|dist|build|bin|lib|out|api|www|sse|run|modelcontextprotocol"
)


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def program_name(command: str) -> str:
    """`C:\\node\\NPX.cmd` is `npx`."""
    return re.sub(r"\.(?:exe|cmd|bat)$", "", re.split(r"[/\\]", command)[-1].lower())


def docker_run(command: str, args: Sequence[str]) -> tuple[list[str], str] | None:
    """The options and the image, if this is `docker run`."""
    if program_name(command) not in ("docker", "podman", "nerdctl"):
        return None
    words = list(args[1:] if args[:1] and args[0] == "container" else args)
    if words[:1] != ["run"]:
        return None
    options: list[str] = []
    remaining = iter(words[1:])
    for word in remaining:
        if not word.startswith("-"):
            return options, word
        options.append(word)
        holds_value = "=" in word or (len(word) > 2 and word[1] != "-" and word[1] not in "dit")
        if not holds_value and not _DOCKER_SWITCHES.fullmatch(word):
            next(remaining, None)
    return options, ""


def suggested_name(command: str, args: Sequence[str], url: str = "") -> str:
    """From the package, image, script or host: the last part that says something."""
    for subject in [url] if url else _subjects(command, args):
        for part in reversed(_parts(subject)):
            name = re.sub(r"^(?:mcp[-_])?(?:server[-_])?|(?:[-_]mcp)?(?:[-_]server)?$", "", part, flags=re.I)
            name = re.sub(r"[^\w-]+", "-", name).strip("-_")[:60]
            if not _SAYS_NOTHING.fullmatch(name.lower()):
                return name
    return "server"


def _subjects(command: str, args: Sequence[str]) -> list[str]:
    if docker := docker_run(command, args):
        return [docker[1]]
    if not _RUNNERS.fullmatch(program_name(command)):
        return [command]
    folders, remaining = [], iter(args)
    for word in remaining:
        if word in ("--directory", "--project"):
            folders.append(next(remaining, ""))
        elif word in _RUNNER_OPTIONS:
            next(remaining, None)
        elif not word.startswith("-") and not _RUNNERS.fullmatch(word):
            return [word, *folders]
    return folders


def _parts(subject: str) -> list[str]:
    if is_url(subject):
        host = re.split(r"[/?#]", subject.partition("//")[2])[0].rpartition("@")[2]
        labels = re.sub(r":\d*$", "", host).split(".")
        return [host] if labels[-1].isdigit() or len(labels) == 1 else labels[:-1]
    plain = re.sub(r"\$\{[^{}]*\}|^[A-Za-z]:(?=[/\\])|^(?:npm|jsr):", "", subject[-1000:])
    parts = (re.split(r"[@:=\[]", part.lstrip("@"))[0] for part in re.split(r"[/\\]", plain))
    return [re.sub(r"\.(?:py|[cm]?[jt]s|jar|exe|cmd|bat|sh|dll|git|server)$", "", part) for part in parts]
