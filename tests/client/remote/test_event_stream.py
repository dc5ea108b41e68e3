from hypothesis import given
from hypothesis import strategies as st

from manager.client.remote.events import EventStream

texts = st.lists(st.text('ab é😀:"', min_size=1))


@given(texts, st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 40))
def test_events_are_the_same_however_they_are_cut(sent, end, size):
    events = [f"data: {text}{end}: ping{end}id: {n}{end}{end}" for n, text in enumerate(sent)]
    body = ("\ufeff" + "".join(events) + f"id: cut{end}data: cut{end}").encode()
    stream = EventStream()
    found = [text for start in range(0, len(body), size) for text in stream.feed(body[start : start + size])]
    assert [text.decode() for text in found] == sent
    assert stream.last_id == (str(len(sent) - 1) if sent else "")


def test_the_lines_of_one_event_are_joined_and_other_kinds_are_not_messages():
    stream = EventStream()
    body = b"data:{\ndata:}\n\nevent: ping\ndata: 1\n\nretry: x\nretry: 25\n\nevent: endpoint\ndata: /m\n\n"
    assert stream.feed(body) == [b"{ }"]
    assert (stream.retry_milliseconds, stream.endpoint) == (25, "/m")
