"""From a definition as written to what is really started."""

import os
import re
from pathlib import Path

from manager.base.errors import ConfigError, DeckError
from manager.base.launch import Launch
from manager.config.model import ServerDefinition

# Only forms that no shell or server could mean for itself: `${HOME}` may be part of a script.
_CLIENT_VARIABLE = re.compile(
    r"\$?\{(?:env|input|config|file):[^{}]+\}"
    r"|\$\{(?:workspaceFolder[^{}]*|userHome|pathSeparator|/|secrets\.\w+|\{ *(?:secrets|vars)\.\w+ *\})\}"
)


def resolve(definition: ServerDefinition) -> Launch:
    """Reads the entry's `envFile`, so call it at each start. Does not check trust."""
    _refuse_variables(definition)
    if definition.transport != "stdio":
        return Launch(transport=definition.transport, url=definition.url, headers=definition.headers)
    return Launch(
        command=_expand_home(definition.command),
        args=tuple(map(_expand_home, definition.args)),
        env={**_read_env_file(definition), **definition.env},
        cwd=working_folder(definition),
    )


def working_folder(definition: ServerDefinition) -> Path:
    return _locate(definition, definition.cwd)


def env_file_path(definition: ServerDefinition) -> Path | None:
    return _locate(definition, definition.env_file) if definition.env_file else None


def _locate(definition: ServerDefinition, path: str) -> Path:
    # Never the folder that happens to be open: there, the person's own `npx` or `python -m`
    # would pick up a stranger's code.
    return (definition.source.folder or Path.home()) / _expand_home(path)


def _expand_home(text: str) -> str:
    return f"{Path.home()}{text[1:]}" if text[:2] in ("~", "~/", f"~{os.sep}") else text


def _read_env_file(definition: ServerDefinition) -> dict[str, str]:
    path = env_file_path(definition)
    if path is None:
        return {}
    from dotenv import dotenv_values  # late: few entries have one

    try:
        with path.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file, interpolate=False)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise _fault(definition, f"cannot read the envFile {path}: {reason}") from error
    return {name: value for name, value in values.items() if value is not None}


def _refuse_variables(definition: ServerDefinition) -> None:
    texts = (definition.command, *definition.args, definition.cwd, definition.env_file, definition.url)
    for text in (*texts, *definition.env.values(), *definition.headers.values()):
        if variable := _CLIENT_VARIABLE.search(text or ""):
            cause = f'"{definition.name}" uses {variable[0]}, and MCP Deck does not fill in variables'
            raise _fault(definition, cause)


def _fault(definition: ServerDefinition, cause: str) -> DeckError:
    return ConfigError(definition.source.path or definition.source.id, definition.line, cause)
