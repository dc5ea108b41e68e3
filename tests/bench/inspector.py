"""One run of a case on the MCP Inspector, through the driver that comes with the test data."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.bench.cases import RunError, Sample

LEAST_NODE = 22
INSTALL = 'npm install --prefix "$PEER_DIR" @modelcontextprotocol/inspector@2.19.0 playwright-core'


def missing():
    """What must be done before the Inspector can run."""
    steps = []
    if _node_version() < LEAST_NODE:
        steps.append(f"put Node {LEAST_NODE} or later (nodejs.org) on PATH")
    if not shutil.which("chromium"):
        steps.append("put chromium on PATH (Debian: sudo apt-get install chromium)")
    folder = os.environ.get("PEER_DIR")
    if not folder or not Path(folder, "node_modules/@modelcontextprotocol/inspector").is_dir():
        steps.append(f"set PEER_DIR to a folder outside the checkout, and run: {INSTALL}")
    return steps


def measure(case, driver, limit):
    env = os.environ | {"PYTHON": sys.executable, "LIMIT_S": str(limit)}
    done = subprocess.run(["node", driver, case.name], env=env, capture_output=True, text=True)
    if not done.stdout:
        raise RunError(f"its driver ended with {done.returncode}: {' '.join(done.stderr.split())[:200]}")
    report = json.loads(done.stdout)
    if "error" in report:
        raise RunError(report["error"])
    return Sample(report["mib"]) if "mib" in report else Sample(report["ms"], report["stall_ms"])


def _node_version():
    if not shutil.which("node"):
        return 0
    return int(subprocess.check_output(["node", "--version"], text=True).lstrip("v").partition(".")[0])
