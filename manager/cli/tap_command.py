"""The tap among the other commands. It reads its arguments itself, as it must also run without click."""

import click


class _Unparsed(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.params["arguments"] = args
        return []


@click.command("tap", cls=_Unparsed)
def command(arguments: list[str]) -> None:
    """Record what another client and its server exchange."""
    from manager.cli import tap

    tap.main(arguments)
