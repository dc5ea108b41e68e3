"""Where `mcp-deck` starts. A tap is part of another program's start, so it does not wait for click."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["tap"]:
        from manager.process.own_python import own_packages_first

        sys.path[:] = own_packages_first()
        from manager.cli import tap

        tap.main(sys.argv[2:])
    else:
        from manager.cli import main as commands

        commands.main()
