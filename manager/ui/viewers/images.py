"""Decoding a picture that someone else made, on any thread."""

from xml.etree import ElementTree

import shiboken6
from PySide6.QtCore import QBuffer, QByteArray
from PySide6.QtGui import QImage, QImageReader

from manager.base.errors import DeckError
from manager.base.text import size

MOST_PIXELS = 50_000_000
MOST_SVG_BYTES = 1_000_000
MOST_SVG_PIXELS = 8_000_000
FORMATS = ("png", "jpeg", "gif", "webp", "bmp", "ico", "tiff", "svg")

_HARMLESS_LINKS = ("#", "data:image/png;base64,iVBORw0KGgo", "data:image/jpeg;base64,/9j/")


def decode(data: bytes) -> QImage:
    """The format comes from the bytes, not from what they are said to be."""
    is_svg = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    source = QBuffer()
    source.setData(QByteArray(_self_contained(data) if is_svg else data))
    source.open(QBuffer.OpenModeFlag.ReadOnly)
    name = "svg" if is_svg else bytes(QImageReader.imageFormat(source).data()).decode()
    if name not in FORMATS or (name == "svg" and not is_svg):
        raise DeckError("This is not an image that can be shown here. Save it to open it elsewhere.")
    reader = QImageReader(source, name.encode())
    try:
        return _read(reader, name)
    finally:
        shiboken6.delete(reader)  # before the buffer, which the TIFF plugin touches as it goes


def _read(reader: QImageReader, name: str) -> QImage:
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    width, height = reader.size().width(), reader.size().height()
    most = MOST_SVG_PIXELS if name == "svg" else MOST_PIXELS
    if width * height > most:
        raise DeckError(
            f"At {width:,} × {height:,} it is over the limit of {most:,} pixels. Save it instead."
        )
    image = reader.read()
    if image.isNull():
        raise DeckError(f"The {name.upper()} image is damaged.")
    return image


def _self_contained(svg: bytes) -> bytes:
    """Without links to other files, which Qt would read."""
    if len(svg) > MOST_SVG_BYTES:
        raise DeckError(f"An SVG image over {size(MOST_SVG_BYTES)} is not drawn. Save it instead.")
    try:
        root = ElementTree.fromstring(svg)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            for name in [name for name in element.attrib if name.endswith("href")]:
                if (link := element.attrib.pop(name)).startswith(_HARMLESS_LINKS):
                    element.set("xlink:href", link)
            if element.tag in ("image", "feImage") and "xlink:href" not in element.attrib:
                element.tag = "desc"  # not drawn
        root.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
        return ElementTree.tostring(root)
    except (ElementTree.ParseError, RecursionError, LookupError, ValueError) as error:
        raise DeckError(f"The SVG image is damaged: {error}.") from None
