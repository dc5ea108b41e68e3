from hypothesis import given
from hypothesis import strategies as st

from manager.ui.traffic.time_scale import TimeScale


def test_a_day_between_two_calls_does_not_hide_them():
    scale = TimeScale([(0, 1), (86_400, 86_403)], 414)
    assert [scale.x(time) for time in (0, 1, 86_400, 86_403)] == [0, 100, 114, 414]


@given(st.lists(st.tuples(st.floats(1e9, 2e9), st.floats(0, 1e4)), max_size=40))
def test_times_keep_their_order_and_fit(calls):
    spans = [(start, start + seconds) for start, seconds in calls]
    scale = TimeScale(spans, 300)
    places = [scale.x(time) for time in sorted(time for span in spans for time in span)]
    assert places == sorted(places) and all(0 <= x <= 300.001 for x in places)
