import os
import subprocess
import sys
import tempfile
from pathlib import Path

from manager.base.scratch import ScratchFolder, sweep

HOLD = "from manager.base.scratch import *; it = ScratchFolder(); print(it.path, flush=True); input()"


def test_a_killed_process_s_folder_is_swept_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ours = ScratchFolder()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLD], **pipes) as other:
        theirs = Path(other.stdout.readline().strip())
        sweep()
        assert set(tmp_path.iterdir()) == {ours.path, theirs}
        other.kill()
    sweep()
    assert list(tmp_path.iterdir()) == [ours.path]
    ours.remove()
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_could_not_be_deleted_is_swept_later(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder, unlink = ScratchFolder(), os.unlink
    (folder.path / "open.pdf").touch()

    def refuse(path, **options):
        if Path(path).name == "open.pdf":
            raise PermissionError
        unlink(path, **options)

    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", refuse)
        folder.remove()
    assert (folder.path / "open.pdf").exists()
    sweep()
    assert list(tmp_path.iterdir()) == []
