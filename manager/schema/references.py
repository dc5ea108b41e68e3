"""Where a `$ref` leads within its own document. Nothing is fetched."""

from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_DATA = ("const", "enum", "default", "examples")


class References:
    """Unlike the validator's resolver, it takes a malformed document and needs no slow import."""

    def __init__(self, root: object) -> None:
        self._root = root
        self._named: dict[str, object] = {"": root}

    def target(self, node: dict[str, Any], keyword: str) -> object:
        """None if it leads nowhere."""
        reference = node[keyword]
        if not isinstance(reference, str):
            return None
        address, fragment = _join(self._bases.get(id(node), ""), reference)
        if fragment and not fragment.startswith("/"):
            return self._named.get(f"{address}#{fragment}")
        found = _follow(self._named.get(address), fragment)
        # Generators nest a schema that has an `$id`, and go on pointing from the top.
        return _follow(self._root, fragment) if found is None and reference.startswith("#") else found

    @cached_property
    def _bases(self) -> dict[int, str]:
        """The address in force at each schema. Also notes every `$id` and anchor."""
        bases: dict[int, str] = {}
        waiting = [(self._root, "")]
        while waiting:
            node, base = waiting.pop()
            if isinstance(node, list):
                waiting += [(part, base) for part in node]
            elif isinstance(node, dict):
                anchors = [node.get("$anchor"), node.get("$dynamicAnchor")]
                if isinstance(node.get("$id"), str):
                    base, fragment = _join(base, node["$id"])
                    self._named.setdefault(base, node)
                    anchors.append(fragment)
                for anchor in filter(None, anchors):
                    self._named.setdefault(f"{base}#{anchor}", node)
                bases[id(node)] = base
                for key, part in node.items():
                    if isinstance(part, dict) and key in _NAMED_SCHEMAS:
                        waiting.append((list(part.values()), base))
                    elif isinstance(part, dict | list) and key not in _DATA:
                        waiting.append((part, base))
        return bases


def _join(base: str, reference: str) -> tuple[str, str]:
    if reference.startswith("#"):
        return base, unquote(reference[1:])
    with suppress(ValueError):
        address, fragment = urldefrag(urljoin(base, reference))
        return address, unquote(fragment)
    return reference, ""


def _follow(node: object, pointer: str) -> object:
    for token in pointer.split("/")[1:]:
        if isinstance(node, dict):
            node = node.get(token.replace("~1", "/").replace("~0", "~"))
        elif isinstance(node, list) and token.isdecimal() and len(token) < 10 and int(token) < len(node):
            node = node[int(token)]
        else:
            return None
    return node
