import subprocess
import sys

from tests.soak.usage import Usage, growth
from tests.support import SERVERS


def test_a_short_soak_ends_where_it_began():
    command = [sys.executable, "-m", "tests.soak", "--minutes", "0.15", "--servers", "4"]
    done = subprocess.run(command, cwd=SERVERS.parents[1], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "Passed"), done.stdout + done.stderr
    assert all(word in done.stdout for word in ("through the form", "answered", "cancelled", "restart"))


def test_growth_of_any_measure_is_named():
    before = Usage(200, 800_000, 1000, 30, 25, 2)
    assert growth(before, before) == []
    found = growth(before, Usage(260, 900_000, 1100, 31, 26, 3))
    assert [sentence.split()[0] for sentence in found] == list(Usage._fields)
