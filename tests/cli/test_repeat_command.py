import json

import pytest

from tests.support import plain_server, run_deck, write_config


@pytest.mark.parametrize(
    ("words", "status", "calls", "errors"),
    [
        (["echo", "count=1", "--concurrency", 4], 0, 30, {}),
        (["fail"], 1, 30, {"tool error": 30}),
        (["refuse"], 1, 30, {"protocol error -32602": 30}),
        (["crash"], 3, 1, {"no answer": 1}),
        (["hang", "--timeout", 3], 3, 0, {}),
    ],
)
def test_repeat_counts_calls_and_errors(tmp_path, words, status, calls, errors):
    config = write_config(tmp_path / "mcp.json", demo=plain_server())
    done = run_deck("repeat", "demo", *words, "--times", 30, "--json", "--config", config)
    figures = json.loads(done.stdout)
    assert (done.returncode, figures["calls"], figures["errors"]) == (status, calls, errors)
    assert list(figures["latency_ms"]) == ([] if status == 3 else ["min", "p50", "p95", "p99", "max"])
