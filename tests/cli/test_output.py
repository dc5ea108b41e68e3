import errno
import io
import sys

import pytest

from manager.base.errors import DeckError
from manager.cli.output import say
from tests.support import run_deck, write_config


def test_what_the_locale_cannot_write_is_spelled_out(tmp_path, monkeypatch):
    write_config(tmp_path / "c.json", 日本={"command": "run"})
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = run_deck("list", "--config", tmp_path / "c.json")
    assert done.returncode == 0
    assert r"\u65e5\u672c" in done.stdout


def test_a_full_disk_is_an_error_in_words(monkeypatch):
    class Full(io.StringIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(DeckError, match="No space left"):
        patch.setattr(sys, "stdout", Full())
        say("text")
