"""`mcp-deck doctor`"""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from manager.base.errors import ServerError
from manager.base.text import count, duration, one_line
from manager.cli.connected import Target, with_target
from manager.cli.options import json_option
from manager.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from manager.client.diagnosis import Diagnosis
    from manager.workspace.server import Server


@click.command("doctor")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """Start a server, and say what is wrong with it and how to fix it."""

    async def examine(server: "Server") -> int:
        from manager.workspace.states import Running

        run, state = server.run, server.state
        if not (run and isinstance(state, Running)):
            raise ServerError(f"{server.name} ended as soon as it had answered.")
        tools = [tool.name for tool in await server.tools.get()]
        fault = run.stray_output()
        _report(server, fault, as_json, seconds=state.since - run.began, tools=tools)
        return 1 if fault else 0

    def explain(server: "Server", diagnosis: "Diagnosis") -> int:
        _report(server, diagnosis, as_json)
        return ServerError.exit_status

    target.run(examine, on_failure=explain)


def _report(
    server: "Server",
    diagnosis: "Diagnosis | None",
    as_json: bool,
    *,
    seconds: float = 0,
    tools: list[str] | None = None,  # None if it did not start
) -> None:
    from manager.workspace.facts import Fact, facts_of

    facts = facts_of(server)
    if as_json:
        by_name: dict[str, list[str]] = {}
        key = ""
        for name, value, remark in facts:
            key = name.lower().replace(" ", "_") or key
            by_name.setdefault(key, []).append(f"{value} {remark}".strip())
        say_json(
            {
                "name": server.name,
                "started": tools is not None,
                "seconds": None if tools is None else round(seconds, 3),
                "tools": tools,
                "diagnosis": diagnosis and asdict(diagnosis),
                "facts": {key: "\n".join(lines) for key, lines in by_name.items()},
            }
        )
        return
    if tools is not None:
        say(f"{server.name}: started in {duration(seconds)} and offers {count(len(tools), 'tool')}\n")
        if tools:
            facts.insert(0, Fact("Tools", one_line(", ".join(tools), 500)))
    elif diagnosis:
        say(f"{server.name}: {diagnosis.summary}\n")
    if diagnosis:
        say(f"{diagnosis}\n")
    say_table([(name, f"{value} {remark}".strip()) for name, value, remark in facts])
