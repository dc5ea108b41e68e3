"""python -m tests.soak [--minutes 10] [--servers 50] [--seed 1]"""

import argparse
import faulthandler
import os
import sys
import tempfile
from pathlib import Path

GRACE_SECONDS = 240  # for the warm-up's tour and the last stops; past it the run counts as hung


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--servers", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    seconds = options.minutes * 60
    faulthandler.enable()
    faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True)
    with tempfile.TemporaryDirectory(prefix="soak-") as home:
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            del os.environ[name]
        os.environ.update(HOME=home, USERPROFILE=home, MCP_DECK_HOME=str(Path(home, "deck")))
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        os.environ["QT_QPA_PLATFORM"] = os.environ.get("MCP_DECK_TEST_PLATFORM", "offscreen")
        from tests.soak.soak import soak

        faults = soak(Path(home), seconds, options.servers, options.seed)
    print("\n".join(f"FAILED: {fault}" for fault in faults) or "Passed")
    return 1 if faults else 0


sys.exit(main())
