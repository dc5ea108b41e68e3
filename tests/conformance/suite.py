"""Runs scenarios of the official conformance suite against the driver.

    python -m tests.conformance.suite REVISION [SCENARIO]...

Without a scenario it runs those that the revision requires. MCP_DECK_TEST_DATA names the folder that
holds loopback.cjs. The suite is installed into the user's cache folder on first use.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tests.peers.node import installed, on_loopback

PACKAGE, VERSION = "@modelcontextprotocol/conformance", "0.2.0-alpha.12"
HERE = Path(__file__).parent
DRIVER_SECONDS = 90


@dataclass(frozen=True)
class Verdict:
    scenario: str
    passed: bool
    output: str


class Suite:
    def __init__(self, shared):
        self.folder = installed(PACKAGE, VERSION)
        self.environment = os.environ | on_loopback(shared) | {"NO_COLOR": "1"}

    def required(self, revision):
        return yaml.safe_load((self.folder / "requirements" / f"{revision}.yaml").read_text())["client"]

    def run(self, revision, scenario):
        """One at a time: the suite's own batch mode starts all drivers at once, and ignores their crashes."""
        with TemporaryDirectory() as results:
            command = ["node", "--import", (HERE / "older_node.mjs").as_uri(), self.folder / "dist/index.js"]
            command += ["client", "--command", shlex.join([sys.executable, "-m", "tests.conformance.driver"])]
            command += ["--scenario", scenario, "--spec-version", revision, "--force"]
            command += ["--timeout", str(DRIVER_SECONDS * 1000), "--output-dir", results]
            ended = subprocess.run(
                command,
                cwd=HERE.parent.parent,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                timeout=2 * DRIVER_SECONDS,
            )
            checks = [c for file in Path(results).rglob("checks.json") for c in json.loads(file.read_text())]
        proved = any(check["status"] == "SUCCESS" for check in checks)
        # Where a scenario expects the client to give up, the suite takes a crash for that.
        crashed = "Traceback (most recent call last)" in ended.stdout
        return Verdict(scenario, ended.returncode == 0 and proved and not crashed, ended.stdout)


def main(revision, *scenarios):
    suite = Suite(Path(os.environ["MCP_DECK_TEST_DATA"]).resolve())
    failures = 0
    with ThreadPoolExecutor(2) as pool:
        for verdict in pool.map(
            lambda name: suite.run(revision, name), scenarios or suite.required(revision)
        ):
            if len(scenarios) == 1:
                print(verdict.output)
            print("passed" if verdict.passed else "FAILED", verdict.scenario, flush=True)
            failures += not verdict.passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
