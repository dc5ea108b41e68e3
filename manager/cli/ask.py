"""`mcp-deck ask`"""

import click

from manager.cli.connected import Options, with_options
from manager.cli.options import json_option


@click.command("ask")
@click.argument("prompt")
@click.option("--server", "servers", multiple=True, metavar="NAME", help="Offer its tools. May be repeated.")
@click.option(
    "--tool",
    "tools",
    multiple=True,
    metavar="SERVER/TOOL",
    help="Of that server, offer only the tools named so. May be repeated.",
)
@click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="SERVER/TOOL",
    help="Run this tool without asking, for this run. May be repeated.",
)
@click.option(
    "--base-url",
    metavar="URL",
    help="An OpenAI-compatible endpoint, for this run. MCP_DECK_API_KEY may hold its key.",
)
@click.option("--model", metavar="NAME", help="The model, for this run.")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="The most replies of the model (20).")
@with_options
@json_option
def command(
    options: Options,
    prompt: str,
    servers: tuple[str, ...],
    tools: tuple[str, ...],
    allowed: tuple[str, ...],
    base_url: str | None,
    model: str | None,
    max_steps: int | None,
    as_json: bool,
) -> None:
    """Let a model answer with your servers' tools. Each call needs your approval."""
    if not prompt.strip():
        raise click.UsageError("PROMPT is empty.")
    if base_url is not None and not model:
        raise click.UsageError("--base-url needs --model.")
    from manager.cli.ask_session import Asked, converse  # late: `--help` does without asyncio
    from manager.cli.runner import run_in_workspace

    asked = Asked(prompt, servers, tools, allowed, base_url, model, max_steps, as_json)
    raise SystemExit(run_in_workspace(options, lambda workspace: converse(workspace, options, asked)))
