from hypothesis import given
from hypothesis import strategies as st

from manager.ui.traffic.id_list import IdList, compact

GAPS = st.lists(st.sampled_from([1, 1, 1, 3]), min_size=1, max_size=5)


@given(st.lists(GAPS | st.integers(0, 12), max_size=12))
def test_it_holds_what_a_plain_list_would(steps):
    ids, plain, last = IdList(), [], 0
    for step in steps:
        if isinstance(step, list):
            batch = [last := last + gap for gap in step]
            ids.extend(compact(batch))
            plain += batch
        elif plain:
            ids.drop_first(ids.count_below(plain[0] + step))
            plain = [number for number in plain if number >= plain[0] + step]
        assert [ids[row] for row in range(len(ids))] == plain
