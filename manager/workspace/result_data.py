"""What a block holds, as bytes and as a file."""

import binascii
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from manager.base import rawjson
from manager.base.errors import DeckError
from manager.workspace.results import Binary, Block, Link, Text, describe

# A server never chooses the extension of a file that another program will open.
AUDIO_SUFFIXES = {
    **dict.fromkeys(("audio/wav", "audio/x-wav", "audio/wave", "audio/vnd.wave"), ".wav"),
    **dict.fromkeys(("audio/mpeg", "audio/mp3"), ".mp3"),
    **dict.fromkeys(("audio/mp4", "audio/m4a", "audio/x-m4a"), ".m4a"),
    **dict.fromkeys(("audio/flac", "audio/x-flac"), ".flac"),
    **dict.fromkeys(("audio/aiff", "audio/x-aiff"), ".aiff"),
    **{f"audio/{name}": f".{name}" for name in ("ogg", "opus", "aac", "webm")},
}
_SUFFIXES = {
    **AUDIO_SUFFIXES,
    **{f"image/{name}": f".{name}" for name in ("png", "gif", "webp", "bmp", "tiff")},
    "image/jpeg": ".jpg",
    "image/svg+xml": ".svg",
    "application/json": ".json",
    "application/pdf": ".pdf",
    "application/gzip": ".gz",
    "application/zip": ".zip",
    "text/csv": ".csv",
    "text/markdown": ".md",
    "text/plain": ".txt",
}
_IMAGE_OPENINGS = (b'"iVBORw0KGgo', b'"/9j/', b'"R0lGOD')  # PNG, JPEG and GIF, in base64


class NotBase64Error(DeckError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Its data is not valid base64: {cause}.")


def media_type(block: Block) -> str:
    return block.mime.partition(";")[0].strip().lower()


def is_image(block: Binary) -> bool:
    declared = block.kind == "image" or media_type(block).startswith("image/")
    return declared or bytes(memoryview(block.value)[:12]).startswith(_IMAGE_OPENINGS)


def is_textual(block: Binary) -> bool:
    kind = media_type(block)
    return not is_image(block) and (kind.startswith("text/") or kind.endswith(("json", "xml", "yaml")))


def slices(block: Block) -> Iterator[bytes]:
    """Text without its escapes, binary data decoded, and anything else as the JSON that was sent."""
    if isinstance(block, Text):
        return rawjson.text_slices(block.value)
    return _decoded(block) if isinstance(block, Binary) else rawjson.slices(block.value)


def whole(block: Block) -> bytes:
    return b"".join(slices(block))


def said(blocks: Iterable[Block]) -> Iterator[bytes]:
    """What the unfolded blocks say, in slices. Binary data and links are only named."""
    for number, block in enumerate(block for block in blocks if not block.folded):
        yield b"\n" * (number > 0)
        if isinstance(block, Binary | Link):
            yield f"[{describe(block)}]".encode(errors="replace")
        else:
            yield from slices(block)


def file_name(block: Block) -> str:
    """A name to suggest, with no folder in it."""
    stem = PurePosixPath(block.uri.partition("?")[0][-200:]).stem
    stem = "".join(letter for letter in stem if letter.isalnum() or letter in "-_")[:60]
    other = ".txt" if isinstance(block, Text) else ".bin" if isinstance(block, Binary) else ".json"
    return (stem or "result") + _SUFFIXES.get(media_type(block), other)


def _decoded(block: Binary) -> Iterator[bytes]:
    if bytes(memoryview(block.value)[:6]) == b'"data:':
        raise NotBase64Error('it starts with "data:", which belongs in a URL')
    rest = b""
    try:
        for piece in rawjson.text_slices(block.value):
            rest += piece.translate(None, b"\r\n")
            whole = max(len(rest) - 1, 0) // 4 * 4  # holds back the last group, the only one with padding
            if b"=" in rest[:whole]:
                raise NotBase64Error("more follows the padding")
            yield binascii.a2b_base64(rest[:whole], strict_mode=True)
            rest = rest[whole:]
        if len(rest) % 4:
            raise NotBase64Error("it is cut short, or lacks its padding")
        yield binascii.a2b_base64(rest, strict_mode=True)
    except binascii.Error as error:
        raise NotBase64Error(str(error).lower()) from None
