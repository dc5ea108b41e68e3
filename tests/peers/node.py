"""Node programs that listen on a port."""

import json
import subprocess
from pathlib import Path

from filelock import FileLock

CACHE = Path.home() / ".cache" / "mcp-deck-tests"


def installed(package, version):
    """The folder of a package. It is installed once, however many tests ask at the same time."""
    prefix = CACHE / "node" / f"{package.rpartition('/')[2]}-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix / "installing"):
        if not (prefix / "installed").exists():
            command = ["npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run([*command, "--loglevel", "error", f"{package}@{version}"], check=True)
            (prefix / "installed").touch()
    return prefix / "node_modules" / package


def on_loopback(shared):
    """Variables that keep a program off every interface but 127.0.0.1."""
    return {"NODE_OPTIONS": f"--require {json.dumps(str(shared / 'loopback.cjs'), ensure_ascii=False)}"}
