"""What an entry needs that a GitHub-hosted runner lacks. Judged by its text: no name is looked up."""

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from manager.base.errors import ConfigError
from manager.base.masking import MASK
from manager.base.text import one_line
from manager.config.cloud.credentials import masked_texts
from manager.config.cloud.levels import Flaw
from manager.config.disk import stamp_of
from manager.config.editing.secrets import field_label
from manager.config.launch_checks import launch_findings, place_of
from manager.config.model import ServerDefinition
from manager.config.programs import docker_run, program_name
from manager.config.reader import file_text

SETUP_STEPS = ".github/workflows/copilot-setup-steps.yml"

_PRESENT = (
    r"node|np[mx]|yarn|python3?|pip[3x]?|docker|podman|java|mvn|gradle|go|dotnet|cargo|ruby|php|perl"
    r"|(?:ba)?sh|env|pwsh|git|gh|az|aws|curl"
)
# A program, and the word by which the setup steps would install it.
_ABSENT = {
    **{name: name for name in ("uv", "bun", "deno", "pnpm", "poetry", "pdm", "pixi", "mise", "nix")},
    "uvx": "uv",
    "bunx": "bun",
    "pnpx": "pnpm",
    **dict.fromkeys(("cmd", "powershell", "wsl", "py"), "windows"),
}
_SIGN_IN_HOSTS = (
    *("mcp.notion.com", "mcp.linear.app", "mcp.sentry.dev", "mcp.atlassian.com", "mcp.figma.com"),
    *("mcp.asana.com", "mcp.vercel.com", "mcp.stripe.com"),
)
_HOST = r"(\[[\da-fA-F:.]+\]|[\w.-]++)"
_URL_HOST = rf"(?<!file)(?<!sqlite)://(?:[^/\s]{{0,512}}@)?+{_HOST}(?![$\{{])"
_NAMED_HOST = rf"(?i)(?:host(?:name)?|server(?=[ =][^;]*;)|addr(?:ess)?|endpoint)[= ]{_HOST}(?=$|[;, ]|:\d)"
_INTRANET = (
    r"(?:^|\.)(?:localhost|local|localdomain|internal|intranet|lan|corp|home|home\.arpa|svc|ts\.net)$"
    r"|(?:^|\.)(?:internal|intranet|corp)\.[^.]+\.[^.]"
)
_PATH = r"""(?:^|(?<=[=\s,;"'])|(?<=file://)|(?<=sqlite:///))(?:~(?=[/\\]|$)|[A-Za-z]:(?=\\|/(?!/))|\.\.(?=[/\\])|/(?!/))[^\s:;,"']*"""
_ON_EVERY_RUNNER = r"/(?:tmp/?$|$|(?:usr/)?s?bin/|usr/(?:lib|share)/|etc/|dev/|var/run/|home/runner(?:/|$))"
_PERSONAL = r"[^/]|/(?:home|Users|Volumes|Applications|mnt/[a-z]|opt/homebrew)/"


def setup_steps(folder: Path | None) -> str:
    """Without comments; empty if there are none."""
    for path in (folder / SETUP_STEPS, (folder / SETUP_STEPS).with_suffix(".yaml")) if folder else ():
        with suppress(ConfigError):
            if (stamp := stamp_of(path)) and stamp.is_file:
                return re.sub(r"(?<!\S)#.*", "", file_text(path))
    return ""


def runner_flaws(server: ServerDefinition, steps: str) -> Iterator[Flaw]:
    texts = {field: text for field, text in masked_texts(server).items() if field not in ("cwd", "envFile")}
    yield from _addresses(texts)
    if any(server.sign_in_keys) or (lacks_credentials(server) and _hosts(server.url) & {*_SIGN_IN_HOSTS}):
        yield sign_in_flaw()
    if server.transport != "stdio":
        if not re.match(r"(?i)https?://|\$", server.url):
            yield Flaw(
                ("url",), "The URL does not start with http:// or https://.", "Give the whole address."
            )
        return
    yield from _paths(server, texts, steps)
    args = [texts[f"args[{index}]"] for index in range(len(server.args))]
    for each in launch_findings(
        texts["command"], args, None, {key: texts.get(f"env.{key}") for key in server.env}
    ):
        if not each.kind.endswith("-missing"):
            yield Flaw(each.place, each.cause, each.fix)
    if server.tap:
        fix = 'Remove the words up to "--".'
        yield Flaw(("command",), "It starts through MCP Deck's tap, which the runner lacks.", fix)
    program = program_name(server.command)
    if program in _ABSENT and not _mentions(steps, _ABSENT[program]):
        fix = f"Install {_ABSENT[program]} in {SETUP_STEPS}."
        if _ABSENT[program] == "windows":
            fix = "The runner is Linux: start the server's own program directly."
        yield Flaw(("command",), f"The runner does not have {program}.", fix)


def unknown_program(server: ServerDefinition, steps: str) -> str | None:
    """One that the runner is known neither to have nor to lack."""
    program = program_name(server.command)
    if not re.fullmatch(r"[\w.-]+", server.command) or program in _ABSENT or re.fullmatch(_PRESENT, program):
        return None
    return None if _mentions(steps, program) else program


def lacks_credentials(server: ServerDefinition) -> bool:
    """Whether it is remote and sends nothing that could stand in for a sign-in."""
    names = " ".join(server.headers)
    return server.transport != "stdio" and not re.search(
        "(?i)auth|key|token", f"{names} {server.url.partition('?')[2]}"
    )


def sign_in_flaw() -> Flaw:
    fix = 'Send a token instead: "headers": {"Authorization": "Bearer $COPILOT_MCP_TOKEN"}.'
    return Flaw(("url",), "It needs an OAuth sign-in, which the cloud agent cannot do.", fix)


def _mentions(steps: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z])", steps))


def _hosts(text: str) -> set[str]:
    found = (*re.findall(_URL_HOST, text), *re.findall(_NAMED_HOST, text))
    return {host.strip("[]").rstrip(".").lower() for host in found}


def _addresses(texts: dict[str, str]) -> Iterator[Flaw]:
    before = ""
    for field, text in texts.items():
        name, before = field.partition(".")[2] or (before if before.startswith("--") else ""), text
        if re.search(
            "(?i)origin|allowed|no_proxy|bind|listen",
            f"{name} {text.partition('=')[0][:40] if text[:2] == '--' else ''}",
        ):
            continue  # not an address that it connects to
        for host in sorted(filter(_is_private, _hosts(f"{name}={text}"))):
            message = (
                f"{one_line(host)}, in {field_label(field)}, is a private address, out of the runner's reach."
            )
            fix = f"Use a public address, start the service in {SETUP_STEPS}, or use a self-hosted runner."
            yield Flaw(place_of(field), message, fix, "error" if field == "url" else "warning")


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return (
            bool(host)
            and host not in ("true", "false")
            and ("." not in host or bool(re.search(_INTRANET, host)))
        )


def _paths(server: ServerDefinition, texts: dict[str, str], steps: str) -> Iterator[Flaw]:
    docker = docker_run(server.command, server.args)
    # What follows the image is a path inside the container.
    outside = server.args.index(docker[1]) if docker and docker[1] else len(server.args)
    for field, text in texts.items():
        place = place_of(field)
        if isinstance(place[-1], int) and place[-1] > outside:
            continue
        for path in re.findall(_PATH, text):
            if MASK in path or re.match(_ON_EVERY_RUNNER, path) or path in steps:
                continue
            is_here = field == "command" or os.path.exists(path)  # noqa: PTH110 (never raises)
            if is_here or re.match(_PERSONAL, path) or re.search(r"\.(?:py|[cm]?[jt]s|jar)$", path):
                message = f"The path {one_line(path)}, in {field_label(field)}, exists only on this machine."
                fix = f"Give a path from the repository's root, or install it in {SETUP_STEPS}."
                yield Flaw(place, message, fix)
                break
