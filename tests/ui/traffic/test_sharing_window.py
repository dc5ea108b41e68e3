import asyncio
import threading

import pytest
from PySide6.QtWidgets import QFileDialog, QWidget

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.traffic import sharing as files
from manager.traffic.records import Query
from manager.traffic.store import TrafficStore
from manager.ui.dialogs import Dialog
from manager.ui.toast import Toast
from manager.ui.traffic import sharing
from tests.support import until


@pytest.fixture
def store():
    store = TrafficStore()
    store.recorder("key", "demo", Masker()).stderr(b"one\ntwo\nthree\n")
    store.flush()
    yield store
    store.close()


@pytest.fixture
def parent():
    parent = QWidget()
    parent.show()
    yield parent
    parent.close()
    parent.deleteLater()


def showing(parent, kind):
    return next((each for each in parent.findChildren(kind) if each.isVisible()), None)


async def choosing(parent, path, work):
    task = asyncio.ensure_future(work)
    await until(lambda: showing(parent, QFileDialog))
    dialog = showing(parent, QFileDialog)
    dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
    dialog.accept()
    return task


async def test_an_export_opens_in_a_window_of_its_own(parent, store, tmp_path):
    path = tmp_path / "out.jsonl"
    await (await choosing(parent, path, sharing.export(parent, store, Query(text="-two"), [])))
    assert "Exported 2 records" in parent.findChild(Toast).accessibleName()
    before = set(tmp_path.iterdir())
    window = await (await choosing(parent, path, sharing.open_file(parent)))
    await until(lambda: window.dock.model.rowCount() == 2)
    assert window.isWindow()
    assert "out.jsonl (read-only)" in window.windowTitle()
    folder = window.store.path.parent
    assert folder.exists()
    window.close()
    assert (folder.exists(), set(tmp_path.iterdir())) == (False, before)


async def test_a_file_that_is_no_export_opens_no_window(parent, tmp_path):
    (tmp_path / "x.jsonl").write_text("{}")
    with pytest.raises(DeckError, match=r"x\.jsonl:1: "):
        await (await choosing(parent, tmp_path / "x.jsonl", sharing.open_file(parent)))
    assert not parent.findChild(sharing.ExportWindow)


async def test_a_slow_export_can_be_cancelled(parent, store, tmp_path, monkeypatch):
    go_on, json_lines = threading.Event(), files.json_lines
    monkeypatch.setattr(files, "json_lines", lambda *args: go_on.wait(30) and json_lines(*args))
    task = await choosing(parent, tmp_path / "out.jsonl", sharing.export(parent, store, [1, 2], []))
    await until(lambda: showing(parent, Dialog))
    showing(parent, Dialog).cancel_button.click()
    go_on.set()
    await task
    assert (list(tmp_path.iterdir()), parent.findChild(Toast)) == ([], None)
