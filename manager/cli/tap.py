"""`mcp-deck tap`: stand between another client and its stdio server. Every import here delays that server."""

import argparse

from manager.process.relay import relay
from manager.process.relay_feed import Feed


def main(arguments: list[str]) -> None:
    """Ends this process as the server ends."""
    options = _parse(arguments)
    relay(options.command, Feed("manager.cli.tap_recorder", vars(options)))


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mcp-deck tap",
        usage="%(prog)s --name NAME [OPTIONS] -- COMMAND...",
        description="Run a stdio server for another client, and record all that passes between them.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--name", required=True, help="the server's name in the traffic")
    add("--key", help="the server that the window files the traffic under (default: tap:NAME)")
    add("--secret-env", action="append", default=[], metavar="VAR", help="mask this variable's value")
    add(
        "--secret-arg",
        action="append",
        default=[],
        type=int,
        metavar="INDEX",
        help="mask this word of COMMAND, counting from 0",
    )
    add("--home", metavar="DIR", help="stands for MCP_DECK_HOME; or SETTINGS:DATA, two mcp-deck folders")
    add("command", nargs=argparse.REMAINDER, metavar="COMMAND", help="the server's program and arguments")
    options = parser.parse_args(arguments)
    if options.command[:1] == ["--"]:
        del options.command[0]
    if not options.command or not options.command[0]:
        parser.error("the server's command must follow --")
    # An entry that was edited by hand may have lost a word, and its client must still work.
    options.secret_arg = [index for index in options.secret_arg if 0 <= index < len(options.command)]
    options.key = options.key or f"tap:{options.name}"
    return options
