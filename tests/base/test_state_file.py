import asyncio
import stat

import pytest

from manager.base.errors import DeckError
from manager.base.state_file import StateFile


async def test_edits_made_at_once_are_all_kept_in_a_private_file(tmp_path):
    path = tmp_path / "new" / "state.json"

    def add(key):
        with StateFile(path).edit() as data:
            data[key] = True

    await asyncio.gather(*(asyncio.to_thread(add, key) for key in "abcdef"))
    assert sorted(StateFile(path).read()) == list("abcdef")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(("content", "word"), [('{"version": 9, "data": {}}', "newer"), ("{", "damaged")])
def test_a_file_that_we_cannot_read_is_left_untouched(tmp_path, content, word):
    path = tmp_path / "state.json"
    path.write_text(content)
    with pytest.raises(DeckError, match=word), StateFile(path).edit():
        pass
    assert path.read_text() == content
