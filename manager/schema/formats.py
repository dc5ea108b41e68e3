"""What a string is for, going by its schema and, failing that, its name."""

import re
from typing import Literal

from manager.base.secret_names import is_secret_name
from manager.schema.fields import Field, TextField

Purpose = Literal[
    "", "date", "time", "date-time", "path", "file", "folder", "base64", "base64url", "data-url", "password"
]

_BY_FORMAT: dict[str, Purpose] = {
    "date": "date",
    "time": "time",
    "date-time": "date-time",
    "path": "path",
    "file-path": "file",
    "directory-path": "folder",
    "byte": "base64",
    "base64": "base64",
    "base64url": "base64url",
    "data-url": "data-url",
    "password": "password",
}
_BY_LAST_WORD: dict[str, Purpose] = {
    **dict.fromkeys(("path", "paths", "filepath"), "path"),
    **dict.fromkeys(("file", "files", "filename"), "file"),
    **dict.fromkeys(("dir", "directory", "directories", "folder", "cwd"), "folder"),
    **dict.fromkeys(("base64", "b64"), "base64"),
}
_WORD = re.compile("[A-Z]?[a-z0-9]+|[A-Z0-9]+")
SHAPES = {
    "date": "YYYY-MM-DD",
    "time": "hh:mm:ssZ",
    "date-time": "YYYY-MM-DDThh:mm:ssZ",
    "duration": "P1DT2H30M",
    "uri": "https://…",
    "email": "name@host",
}


def purpose(field: Field, name: str) -> Purpose:
    if not isinstance(field, TextField):
        return ""
    if stated := _BY_FORMAT.get(field.text_at("format")) or _BY_FORMAT.get(field.text_at("contentEncoding")):
        return stated
    words = _WORD.findall(name[-100:])
    if words and (named := _BY_LAST_WORD.get(words[-1].lower())):
        return named
    return "password" if field.schema.get("writeOnly") is True or is_secret_name(name) else ""


def shape(field: Field) -> str:
    """How its format is written, if it has a known one."""
    return SHAPES.get(field.text_at("format"), "")
