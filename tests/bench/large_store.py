"""A store of many records, made through the real recorder: logs, stderr and calls of four runs in turn."""

import json
import shutil
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from manager.base.masking import Masker
from manager.traffic.store import FILE_NAME, TrafficStore

RUNS = 4
RARE_CALLS = 3  # of the tool `rare`, at the start. Their results and the last record hold the word `needle`
NO_LIMIT = 10**12  # so that all N are kept


def place(n, folder):
    """Gives the folder the store, which is made once for each size."""
    folder.mkdir(mode=0o700)
    shutil.copy(Path(_built(n).name, FILE_NAME), folder / FILE_NAME)
    settings = {"version": 1, "data": {"traffic_max_bytes": NO_LIMIT}}
    (folder / "settings.json").write_text(json.dumps(settings))


@cache
def _built(n):
    folder = tempfile.TemporaryDirectory(prefix="mcp-deck-bench-")
    fill(Path(folder.name, FILE_NAME), n)
    return folder


def fill(path, n):
    with closing(TrafficStore(path, NO_LIMIT)) as store:
        recorders = [store.recorder(f"old{run}", f"old{run}", Masker()) for run in range(RUNS)]
        _calls(recorders[0], "rare", range(RARE_CALLS), "needle")
        done = 2 * RARE_CALLS
        end = n - 1
        while done < end:
            recorder = recorders[done // 500 % RUNS]
            calls = min(50, (end - done) // 2)
            _calls(recorder, f"tool{done // 500 % 7}", range(done, done + calls), "done")
            done += 2 * calls
            logs = range(done, min(end, done + 300))
            recorder.from_server(b"".join(_LOG % number for number in logs))
            errors = range(logs.stop, min(end, logs.stop + 100))
            recorder.stderr(b"".join(b"INFO worker handled item %d\n" % number for number in errors))
            done = errors.stop
            if recorder.is_behind:
                store.flush()
        recorders[0].stderr(b"needle\n")


_LOG = b'{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"line %d"}}\n'
_CALL = b'{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"%b","arguments":{"n":1}}}\n'
_RESULT = b'{"jsonrpc":"2.0","id":%d,"result":{"content":[{"type":"text","text":"%b"}]}}\n'


def _calls(recorder, tool, ids, answer):
    recorder.to_server(b"".join(_CALL % (number, tool.encode()) for number in ids))
    recorder.from_server(b"".join(_RESULT % (number, answer.encode()) for number in ids))
