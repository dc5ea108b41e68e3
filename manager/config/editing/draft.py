"""A server as the person wants it, before it is in any file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from manager.base.launch import Transport
from manager.config.model import ServerDefinition, Source

if TYPE_CHECKING:
    from manager.config.model import InputDefinition

# The keys, in any client's dialect, that a draft holds in fields of its own.
OWN_KEYS = frozenset(
    {"type", "transportType", "transport", "command", "args", "env", "environment", "cwd", "envFile"}
    | {"url", "httpUrl", "serverUrl", "headers", "http_headers", "disabled", "enabled"}
    | {"env_vars", "env_http_headers", "bearer_token_env_var"}
)


@dataclass(frozen=True)
class Draft:
    name: str
    transport: Transport = "stdio"
    command: str = field(default="", repr=False)  # no repr for what may hold a secret
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str | None] = field(default_factory=dict, repr=False, hash=False)
    cwd: str = ""
    env_file: str = ""
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    disabled: bool = False
    inputs: "tuple[InputDefinition, ...]" = field(default=(), repr=False, hash=False)
    extra: Mapping[str, object] = field(default_factory=dict, repr=False, hash=False)  # all other keys
    client: str = ""  # the dialect that its variables and `extra` are written in

    @classmethod
    def of(cls, definition: ServerDefinition) -> Self:
        return cls(
            name=definition.name,
            transport=definition.transport,
            command=definition.command,
            args=definition.args,
            env=dict(definition.env),
            cwd=definition.cwd,
            env_file=definition.env_file,
            url=definition.url,
            headers=dict(definition.headers),
            disabled=definition.disabled,
            inputs=tuple(definition.inputs),
            extra={key: value for key, value in definition.entry.items() if key not in OWN_KEYS},
            client=definition.source.client,
        )

    def as_definition(self, source: Source) -> ServerDefinition:
        ca_file = self.extra.get("caFile")
        return ServerDefinition(
            self.name,
            source,
            transport=self.transport,
            command=self.command,
            args=self.args,
            env=self.env,
            cwd=self.cwd,
            env_file=self.env_file,
            url=self.url,
            headers=self.headers,
            ca_file=ca_file if isinstance(ca_file, str) else "",
            inputs=self.inputs,
            entry=self.extra,
        )
