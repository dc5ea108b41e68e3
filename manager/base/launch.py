"""What it takes to reach a server, with every variable already filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Transport = Literal["stdio", "http", "sse"]


@dataclass(frozen=True, kw_only=True, repr=False)  # no repr: it holds secrets
class Launch:
    transport: Transport = "stdio"
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str | None] = field(default_factory=dict)  # over the person's; None removes
    cwd: Path | None = None
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    ca_file: Path | None = None  # certificates to trust besides the system's
    secrets: Mapping[str, str] = field(default_factory=dict)  # name -> value, of every known secret
    notes: tuple[str, ...] = ()  # for the person: what was filled in otherwise than they may expect
    origins: Mapping[str, str] = field(default_factory=dict)  # variable or header -> "keychain", "envFile"...
