"""Taking a block out of the window: to the clipboard, a file or the system's player."""

import asyncio
import tempfile
from functools import cache
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from manager.base.errors import DeckError
from manager.base.files import write_atomically
from manager.base.scratch import ScratchFolder
from manager.ui.dialogs import choose_path
from manager.workspace import result_data
from manager.workspace.results import Block


async def save(parent: QWidget, block: Block) -> None:
    data = await asyncio.to_thread(result_data.whole, block)
    if path := await choose_path(parent, "Save", Path.home() / result_data.file_name(block), kind="save"):
        await _write(path, data)


async def play(block: Block) -> None:
    suffix = result_data.AUDIO_SUFFIXES[result_data.media_type(block)]
    path = Path(tempfile.mkdtemp(dir=_private_folder().path)) / f"audio{suffix}"
    await _write(path, await asyncio.to_thread(result_data.whole, block))
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        raise DeckError(f"No program was found that plays {suffix} files. Save the audio instead.")


async def _write(path: Path, data: bytes) -> None:
    try:
        await asyncio.to_thread(write_atomically, path, data)
    except OSError as error:
        raise DeckError(f"Could not save {path}: {error.strerror}.") from None


@cache
def _private_folder() -> ScratchFolder:
    return ScratchFolder()
