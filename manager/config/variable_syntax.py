"""The ways to write a variable, and which of them each client fills in."""

from dataclasses import dataclass

CLOUD_PREFIX = "COPILOT_MCP_"

# A group's name is a form, and its text is the variable's name. Compiled on first use.
PATTERN = r"""(?x)
    \$\{\{\ *(?:secrets\.(?P<actions_secret>\w+)|vars\.(?P<actions_var>\w+))\ *\}\}
  | \$\{(?:
        secrets\.(?P<secret>[\w.-]+)
      | env:(?P<env>(?!-)[^{}]+)
      | input:(?P<input>(?!-)[^{}]+)
      | file:(?P<file>(?!-)[^{}]+)
      | (?P<editor>(?:config|command):(?!-)[^{}]+)
      | (?P<place>workspaceFolder(?:Basename)?(?::[^{}]+)?|workspaceRoot|userHome|pathSeparator|/)
      | (?P<braces>[A-Za-z_]\w*)(?::-(?P<default>(?:[^{}]|\{[^{}]*\})*+))?
    )\}
  | \{(?:env:(?P<open_env>[\w.-]+)|file:(?P<open_file>[^{}]+))\}
  | \$(?P<bare>[A-Za-z_][A-Za-z\d_]*+)(?!(?<=\$env):)
  | %(?P<percent>[A-Za-z_]\w{2,})%
  | \A(?P<cloud_name>COPILOT_MCP_\w+)\Z
"""
# Forms that a shell, a template or a password may hold for reasons of its own.
AMBIGUOUS = frozenset({"braces", "bare", "percent", "cloud_name"})


@dataclass(frozen=True)
class Syntax:
    forms: tuple[str, ...] = ()
    env: str = ""  # how it writes the environment variable NAME
    emptied: tuple[str, ...] = ()  # forms that are empty if unset
    empties_in_env: bool = False  # in an `env` value, every form is
    own_env_first: bool = False  # $KEY means the entry's own KEY, whatever the environment holds
    empty_takes_default: bool = True
    appends_path: bool = False  # the entry's PATH comes after the inherited one


_VS_CODE = ("env", "input", "editor", "place")
_CLOUD = ("braces", "bare", "actions_secret", "actions_var", "secret", "cloud_name")
_ANY = Syntax(
    (*_VS_CODE, *(form for form in _CLOUD if form != "bare"), "file", "open_env", "open_file"),
    "${env:NAME}",
    own_env_first=True,
)
SYNTAX = {
    "": _ANY,
    "deck": _ANY,
    "vscode": Syntax(_VS_CODE, "${env:NAME}", emptied=("env",), appends_path=True),
    "copilot-cli": Syntax(("braces", "bare"), "${NAME}", own_env_first=True, empty_takes_default=False),
    "copilot-cloud": Syntax(_CLOUD, "${NAME}", own_env_first=True, empty_takes_default=False),
    "claude-desktop": Syntax(),
    "claude-code": Syntax(("braces",), "${NAME}"),
    "cursor": Syntax(("env", "place"), "${env:NAME}"),
    "windsurf": Syntax(("env", "file"), "${env:NAME}"),
    "zed": Syntax(),
    "gemini": Syntax(("braces", "bare", "percent"), "${NAME}", empties_in_env=True),
    "codex": Syntax(("env",), "${env:NAME}"),  # stands for the keys that name a variable
    "cline": Syntax(("env",), "${env:NAME}"),
    "opencode": Syntax(("open_env", "open_file"), "{env:NAME}", emptied=("open_env",)),
}
