"""Every client scenario that the official suite requires, for each revision of the protocol."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conformance.suite import Suite

pytestmark = [pytest.mark.peers, pytest.mark.timeout(1200)]


@pytest.mark.parametrize(("revision", "count"), [("2025-11-25", 18), ("2026-07-28", 32)])
def test_required_scenarios_pass(shared, package_tools, revision, count):
    suite = Suite(shared)
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda name: suite.run(revision, name), suite.required(revision)))
    failed = [verdict for verdict in verdicts if not verdict.passed]
    for verdict in failed:
        print(verdict.output)
    assert [verdict.scenario for verdict in failed] == []
    assert len(verdicts) == count


def test_workload_identity_passes_though_it_is_optional(shared, package_tools):
    verdict = Suite(shared).run("2026-07-28", "auth/wif-jwt-bearer")
    assert verdict.passed, verdict.output
