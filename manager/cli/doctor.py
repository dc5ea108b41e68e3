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
    from manager.workspace.problems.checkup import Checkup
    from manager.workspace.server import Server

SHOWN_PER_FIX = 10


@click.command("doctor")
@with_target
@json_option
def command(target: Target, as_json: bool) -> None:
    """Start a server, and say what is wrong with it and how to fix it."""

    async def examine(server: "Server") -> int:
        from manager.workspace.problems.checkup import check_up
        from manager.workspace.states import Running

        run, state = server.run, server.state
        if not (run and isinstance(state, Running)):
            raise ServerError(f"{server.name} ended as soon as it had answered.")
        checkup = await check_up(server, run)
        tools = [run.masker.mask(tool.name) for tool in server.tools.items or ()]
        _report(server, None, as_json, seconds=state.since - run.began, tools=tools, checkup=checkup)
        return 1 if checkup.problems or checkup.refusals else 0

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
    checkup: "Checkup | None" = None,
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
                "problems": [
                    {"record": record, "kind": kind, "sentence": sentence, "fix": fix}
                    for record, kind, sentence, fix in (checkup.problems if checkup else ())
                ],
                "refusals": checkup.refusals if checkup else [],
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
    if checkup:
        _say_problems(checkup)
    say_table([(name, f"{value} {remark}".strip()) for name, value, remark in facts])


def _say_problems(checkup: "Checkup") -> None:
    total = len(checkup.problems) + len(checkup.refusals)
    say(f"{count(total, 'problem')}:\n" if total else "No problems in its start and its lists.\n")
    for refusal in checkup.refusals:
        say(f"  {refusal}\n")
    by_fix: dict[str, list[str]] = {}
    for problem in checkup.problems:
        by_fix.setdefault(problem.fix, []).append(problem.sentence)
    for fix, sentences in by_fix.items():
        for sentence in sentences[:SHOWN_PER_FIX]:
            say(f"  {sentence}")
        if len(sentences) > SHOWN_PER_FIX:
            say(f"  And {len(sentences) - SHOWN_PER_FIX:,} more, which --json lists.")
        say(f"  Fix: {fix}\n")
