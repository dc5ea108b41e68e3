"""Stands in for the app, on plain asyncio: runs its arguments as a server until it is killed."""

import asyncio
import os
import sys

from manager.base.launch import Launch
from manager.process.server_process import ServerProcess


def show(chunk):
    os.write(1, chunk)


async def main():
    server = await ServerProcess.spawn(Launch(command=sys.argv[1], args=tuple(sys.argv[2:])), show, show)
    await asyncio.to_thread(sys.stdin.readline)
    await server.stop()


asyncio.run(main())
