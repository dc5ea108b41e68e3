from hypothesis import given
from hypothesis import strategies as st

from manager.ui.traffic.id_list import IdList, compact

GAPS = st.lists(st.sampled_from([1, 1, 1, 3]), min_size=1, max_size=5)


@given(st.lists(st.tuples(GAPS | st.integers(0, 12), st.booleans()), max_size=12))
def test_it_holds_what_a_plain_list_would(steps):
    ids, plain = IdList(), []
    for step, at_end in steps:
        if isinstance(step, list):
            last = (plain[-1] if at_end else plain[0] - sum(step) - 1) if plain else 0
            batch = [last := last + gap for gap in step]
            (ids.extend if at_end else ids.prepend)(compact(batch))
            plain = sorted(plain + batch)
        else:
            count = min(step, len(plain))
            (ids.keep_first if at_end else ids.drop_first)(count)
            plain = plain[:count] if at_end else plain[count:]
        assert [ids[row] for row in range(len(ids))] == plain
        assert [ids.row_of(number) for number in plain] == list(range(len(plain)))
        if len(plain) > 2:
            assert [n for batch in ids.batches(range(1, len(plain) - 1)) for n in batch] == plain[1:-1]
