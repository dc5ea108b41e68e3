"""A config file as it is now, and the text that it would have after some steps."""

import codecs
import importlib
import json
from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from manager.base.errors import ConfigError, DeckError
from manager.base.limits import MAX_CONFIG_BYTES
from manager.base.text import size
from manager.config import formats
from manager.config.document import Lines, TextError
from manager.config.editing.values import InexactError, Keys, Step, taken, value_at

# Imported when needed, as the readers are.
_WRITERS = {"JSON": "jsonc_writer", "TOML": "toml_writer", "YAML": "yaml_writer"}


def read_bytes(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        if path.exists() and not path.is_file():
            raise DeckError(f"{path} is not a regular file, so it cannot be edited.")
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise DeckError(f"Cannot read {path}: {error.strerror}. It was left as it is.") from None
    if len(data) > MAX_CONFIG_BYTES:
        raise DeckError(f"{path} is larger than the limit of {size(MAX_CONFIG_BYTES)}.")
    return data


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = read_bytes(path)
        data = self.data or b""
        self._encoding = json.detect_encoding(data)
        try:
            text = data.decode(self._encoding)
        except UnicodeDecodeError:
            raise ConfigError(path, 1, "the text is not valid UTF-8 or UTF-16: save it as UTF-8") from None
        self._only_cr = "\n" not in text and "\r" in text
        self.text = text.replace("\r", "\n") if self._only_cr else text
        self._is_toml = path.suffix == ".toml"  # its instructions may hold a Markdown fence
        self._shape: dict[str, Any] = {}
        self.root: object = None

    def load(self, paths: Iterable[Keys]) -> None:
        """Checks all of the text, and decodes the values at `paths`."""
        paths = sorted(paths, key=len, reverse=True)
        for path in filter(None, paths):
            reduce(lambda shape, key: shape.setdefault(key, {}), path[:-1], self._shape)[path[-1]] = True
        if () in paths:
            self._shape.clear()
        try:
            self.root = self._parse(self.text)
        except TextError as error:
            raise self.fault(error) from None

    def fault(self, error: TextError) -> ConfigError:
        return ConfigError(self.path, Lines(self.text).at(error.offset), error.cause)

    def get(self, path: Keys) -> Any:
        return value_at(self.root, path)

    def get_from(self, text: str, path: Keys) -> Any:
        """What `get` would give if the file held `text`."""
        return value_at(self._parse(text), path)

    def rewritten(self, steps: Sequence[Step], guesses: Iterable[str] = ()) -> str:
        """The text after the steps, proved by reading it back. A guess that reads right is preferred."""
        if not steps:
            return self.text
        try:
            intended: object = reduce(taken, steps, self.root)
            for guess in guesses:
                if self._says(guess, intended):
                    return guess
            text = self._written(intended)
            if not self._says(text, intended):
                raise InexactError("the result would not read back as intended")
        except InexactError as error:
            raise DeckError(f"Cannot make this change in {self.path}: {error}. Edit it by hand.") from None
        return text

    def encode(self, text: str) -> bytes:
        """In the file's own encoding, byte order and line ends."""
        text = text.replace("\n", "\r") if self._only_cr else text
        encoding: str = self._encoding
        if encoding in ("utf-16", "utf-32"):
            little = (self.data or b"").startswith(codecs.BOM_LE)
            encoding, text = f"{encoding}-{'le' if little else 'be'}", f"\ufeff{text}"
        try:
            data = text.encode(encoding)
        except UnicodeEncodeError:
            raise DeckError("The entry holds a character that is not valid Unicode.") from None
        if len(data) > MAX_CONFIG_BYTES:
            raise DeckError(f"{self.path} would be larger than the limit of {size(MAX_CONFIG_BYTES)}.")
        return data

    def _written(self, intended: object) -> str:
        text, old = self.text, self.root
        newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
        if self.path.suffix == ".md" and not old and formats.locate(text)[:2] == ("TOML", 0):
            # Blank, or only headings, which read as TOML's comments.
            text = f"---{newline}---{newline}{text if text.strip() else ''}"
        syntax, start, end = ("TOML", 0, len(text)) if self._is_toml else formats.locate(text)
        if syntax == "link":
            raise InexactError("it holds an install link, not a config")
        if syntax == "TOML" and not text[start:end].strip() and not self._is_toml:
            syntax, old = "JSON", None  # a blank text is valid in every syntax
        writer = importlib.import_module(f"{__package__}.{_WRITERS[syntax]}")
        return str(writer.rewrite(text, start, end, old, intended, newline))

    def _says(self, text: str, intended: object) -> bool:
        try:
            return _without_empty(self._parse(text)) == _without_empty(intended)
        except TextError:
            return False

    def _parse(self, text: str) -> object:
        if self._is_toml:
            from manager.config import toml_text

            return toml_text.parse(text, 0, len(text))
        return formats.parse(text, self._shape or True)


def _without_empty(root: object) -> object:
    """In TOML a map of servers is only implied by its tables, and goes with the last of them."""
    return {key: value for key, value in root.items() if value != {}} if isinstance(root, dict) else root
