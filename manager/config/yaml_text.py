"""YAML front matter. Scalars stay as written: `on`, `1.10` and `0755` are not converted."""

import yaml

from manager.base.limits import MAX_NESTING
from manager.config.document import TOO_DEEP, Span, Table, TextError, invalid, last_written

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse(text: str, start: int, end: int) -> object:
    try:
        loader = yaml.SafeLoader(text[start:end])
        root = loader.get_single_node()
        return _Builder(loader, start).value(root, 0) if root else None
    except yaml.reader.ReaderError as error:
        raise TextError(start + error.position, "control character in YAML") from None
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text, start, end) from None
    except RecursionError:
        raise TextError(start, TOO_DEEP) from None


def _explain(error: yaml.MarkedYAMLError, text: str, start: int, end: int) -> TextError:
    at = start + (error.problem_mark.index if error.problem_mark else 0)
    context = error.context or ""
    if "quoted scalar" in context and "escape" in (error.problem or ""):
        return TextError(at, "unescaped backslash: write it as \\\\, or use single quotes")
    if "quoted scalar" in context and error.context_mark:
        return TextError(start + error.context_mark.index, "unclosed string: the closing quote is missing")
    if text.startswith("\t", at, end):
        return TextError(at, "tab used for indentation or spacing: YAML takes only spaces")
    if "simple key" in context and error.context_mark:  # noticed only on the line after
        at = start + error.context_mark.index
    return invalid("YAML", error.problem, text, min(at, last_written(text, start, end)))


class _Builder:
    def __init__(self, loader: yaml.SafeLoader, start: int) -> None:
        self._loader = loader
        self._start = start
        self._built: dict[int, object] = {}  # aliases share a value, so they cannot multiply the work

    def value(self, node: yaml.Node, depth: int) -> object:
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _CONSTANTS.get(node.value.lower(), node.value)
        if depth >= MAX_NESTING:
            raise TextError(self._start + node.start_mark.index, TOO_DEEP)
        if id(node) not in self._built:
            self._built[id(node)] = (
                self._table(node, depth + 1)
                if isinstance(node, yaml.MappingNode)
                else [self.value(item, depth + 1) for item in node.value]
            )
        return self._built[id(node)]

    def _table(self, node: yaml.MappingNode, depth: int) -> Table:
        self._loader.flatten_mapping(node)
        node.value = list({id(key): (key, value) for key, value in node.value}.values())
        table = Table()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                table.put(key.value, self.value(value, depth), Span.at(self._start + key.start_mark.index))
        return table
