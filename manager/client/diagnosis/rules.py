"""The causes that a server's own output gives away. The first rule that matches wins."""

import sys

from manager.client.diagnosis.matching import Fix, Rule

_VARIABLE = r"(?P<name>[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)"
_NODE_PACKAGE = r"(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)"
_NOT_A_WARNING = r"^(?!.*(?i:warn|default|optional|disabl|skipp|fall(?:ing)? ?back))"
_CHECK_PATH = "Correct the path in the entry. A relative path starts from the folder shown below."


def _installing(
    kind: str, pattern: str, cause: str, *, why: str, package: str, other: str, needs: str = ""
) -> Rule:
    """A rule whose fix is a Python package, given as one shell word."""
    bare = package.strip('"')
    arguments = f'"--with", "{bare}"'
    fixes = {
        "uv": ("run this in the server's folder", f"uv add {package}"),
        "uvx": ("put these before the package's name in the entry's arguments", arguments),
        "uv-with": ("put these after `run` in the entry's arguments", arguments),
        "uv-python": ("run", f"uv pip install --python {{program:shell}} {package}"),
        "python": ("run", f"{{program:shell}} -m pip install {package}"),
    }
    by_launcher = {name: Fix(f"{why} {how}:", command, other) for name, (how, command) in fixes.items()}
    elsewhere = Fix(f"{why} run this in the server's Python environment:", f"pip install {package}", other)
    return Rule(kind, pattern, cause, elsewhere, by_launcher, needs)


def _old_python(pattern: str, version: str, needs: str = "") -> Rule:
    with_uv = Fix(
        f"It needs Python {version} or later. Put these among uv's options in the entry's arguments:",
        '"--python", "3.13"' if "{" not in version else f'"--python", "{version}"',
    )
    fix = Fix(f"It needs Python {version} or later. Give a newer Python's full path as the entry's command.")
    launchers = dict.fromkeys(("uv", "uv-with", "uvx"), with_uv)
    return Rule("python-too-old", pattern, "This Python is too old for the server", fix, launchers, needs)


def _old_node(pattern: str, why: str, needs: str = "", *, warning: bool = False) -> Rule:
    fix = Fix(
        f"{why} Install a current Node.js, and put its folder first on PATH.",
        alternative="With nvm, fnm or Volta, the default version counts, not that of an open terminal.",
    )
    return Rule("node-too-old", pattern, "This Node.js is too old for the server", fix, {}, needs, warning)


def _missing_variable(pattern: str, needs: str = "") -> Rule:
    fix = Fix(
        "Add it to the entry's environment, with every other variable that the evidence names.",
        alternative="A variable that you export in a terminal reaches only programs started from it.",
    )
    return Rule("missing-variable", pattern, "The server needs the variable {name}", fix, needs=needs)


def _missing_file(pattern: str) -> Rule:
    return Rule("script-missing", pattern, "The file {path} does not exist", Fix(_CHECK_PATH))


def _unknown_package(pattern: str) -> Rule:
    fix = Fix(
        "Check its name and version against the server's README.",
        alternative="If it is private, sign in to its registry. npx runs npm packages, uvx Python ones.",
    )
    return Rule("unknown-package", pattern, "The registry has no package {name}", fix)


_FOR_MCP_1 = "This server is written for mcp 1.x, but mcp 2.x is installed"

EXITED = (
    _installing(
        "mcp-1-under-2",
        r"No module named 'mcp\.server\.fastmcp[.']|cannot import name 'FastMCP' from 'mcp\.server'",
        _FOR_MCP_1,
        why="It imports `mcp.server.fastmcp`, which version 2 renamed. To keep the code as it is,",
        package='"mcp<2"',
        other="Or import `MCPServer` from `mcp.server.mcpserver` instead.",
    ),
    _installing(
        "mcp-1-under-2",
        r"(?:cannot import name|'Server' object has no attribute) "
        r"'(?P<name>McpError(?=' from 'mcp)|(?:list_(?:tools|prompts|resources)|call_tool)(?='$))",
        _FOR_MCP_1,
        why="It uses `{name}`, which version 2 no longer has. To keep the code as it is,",
        package='"mcp<2"',
        other="Or move the server to version 2, by the SDK's migration guide.",
    ),
    _installing(
        "mcp-2-under-1",
        r"No module named 'mcp\.server\.mcpserver'|cannot import name 'MCPServer' from 'mcp\.server'",
        "This server is written for mcp 2.x, but mcp 1.x is installed",
        why="`MCPServer` came with version 2. To get it,",
        package='"mcp>=2"',
        other="",
    ),
    _installing(
        "pydantic-too-new",
        r"cannot import name '\w+' from 'pydantic\._internal",
        "This version of mcp is too old for the installed pydantic",
        why="It imports a private part that pydantic has removed. To go back to a version that has it,",
        package='"pydantic<2.12"',
        other="Or update `mcp` to the last 1.x release.",
        needs=r"site-packages[/\\]mcp[/\\]",
    ),
    _old_python(r"Python version \([\d.]+\) does not satisfy Python>=(?P<version>\d+\.\d+)", "{version}"),
    _old_python(r"incompatible with the project's Python requirement: `>=(?P<version>\d+\.\d+)", "{version}"),
    _old_python(r"No module named 'tomllib'", "3.11"),
    _old_python(r"unsupported operand type\(s\) for \|: '(?:type|types\.GenericAlias)' and", "3.10"),
    _old_python(r"^SyntaxError: invalid syntax$", "3.10", needs=r"^\s+match \w[\w.]*:$"),
    _old_python(r"'type' object is not subscriptable", "3.9", needs=r"\b(?:list|dict|set|tuple)\["),
    Rule(  # a package of the same name would be a stranger's
        "missing-python-module",
        rf"ModuleNotFoundError: No module named '(?P<name>{'|'.join(sorted(sys.stdlib_module_names))})'",
        "This Python lacks the standard module {name}",
        Fix("The server needs another operating system, or another build or version of Python."),
    ),
    _installing(
        "missing-python-module",
        r"ModuleNotFoundError: No module named '(?P<name>[A-Za-z]\w*)'",
        "The Python module {name} is not installed",
        why="If it comes from the package `{name:package}`,",
        package="{name:package}",
        other="If it is installed, or is the server's own, the entry has the wrong Python or folder.",
    ),
    Rule(
        "missing-python-module",
        r"python[\w.]*: (?:.*ModuleNotFoundError: )?No module named '?(?P<name>[\w.]+)",
        "The Python module {name} is not installed",
        Fix("Install the server for `{program}`, or give the Python that has it as the entry's command."),
    ),
    _old_node(r"Cannot find module '(?P<name>node:[\w/]+)'", "It lacks the built-in module `{name}`."),
    _old_node(
        r"ReferenceError: (?P<name>fetch|Headers|Request|Response|Blob|File|AbortController|structuredClone"
        r"|(?:Transform|Readable|Writable)Stream) is not defined",
        "It lacks `{name}`, which newer versions have built in.",
    ),
    _old_node(
        r"SyntaxError: Unexpected token '?(?:[.?]|\?\?=|\|\|=)'?$",
        "It cannot read newer JavaScript syntax.",
        needs=r"\w\?\.\w|\w \?\?=? |\w \|\|= ",
    ),
    _missing_file(r"can't open file '(?P<path>.+)': \[Errno 2\]"),
    _missing_file(r"Cannot find module '(?P<path>(?:/|[A-Za-z]:\\)[^']+)'$"),
    Rule(
        "missing-node-module",
        r"Cannot find module '(?P<path>\.\.?[/\\][^']+|(?:/|[A-Za-z]:\\)[^']+(?=' imported from))'",
        "The server imports {path}, which does not exist",
        Fix("Build the server if it has a build step, or correct the import."),
    ),
    Rule(
        "missing-node-module",
        rf"Cannot find (?:module|package) '{_NODE_PACKAGE}(?:/[^']*)?'",
        "The Node module {name} is not installed",
        Fix(
            "To install what the server depends on, run this in its folder:",
            "npm install",
            "If its `package.json` does not list the module, run `npm install {name:shell}`.",
        ),
        {"npx": Fix("The package lacks one of its dependencies. Try another version of it.")},
    ),
    _old_node(
        r"EBADENGINE\s+required: \{ node: '(?P<version>[^']+)'",
        "One of its packages asks for version `{version}`.",
        needs=r"^(?:Syntax|Reference|Type)Error: ",
        warning=True,
    ),
    _unknown_package(
        r"npm (?:error|ERR!) 404 .*'(?P<name>[^' ]+?)(?:@\*|@latest)?' (?:is not in|could not be)"
    ),
    _unknown_package(r"No matching version found for (?P<name>\S+)\.$"),
    _unknown_package(r"Because (?P<name>[\w.-]+) was not found in the package"),
    _unknown_package(r"Because there is no version of (?P<name>\S+)"),
    Rule(
        "script-missing",
        r"Failed to spawn: `?(?P<path>[^`]+)",
        "uv found no script or program named {path}",
        Fix("Give the script's full path, or name the server's folder with `--directory` before `run`."),
        needs=r"os error 2\)|program not found",
    ),
    Rule(
        "missing-interpreter",
        r"env: [\u2018']?[\w.-]+\\r[\u2019']?: No such file or directory",
        "The script has Windows line ends, which spoil its first line",
        Fix("Save it with LF line ends, or give its interpreter as the entry's command."),
    ),
    Rule(
        "missing-interpreter",
        r"env: [\u2018']?(?P<name>[\w.-]+)[\u2019']?: No such file or directory",
        "The program needs {name}, which is not on PATH",
        Fix("Install `{name}`, or add its folder to PATH in the entry's environment."),
    ),
    Rule(
        "program-off-path",
        r"^pyenv: (?P<name>[\w.-]+): command not found",
        "{name} is installed, but not in pyenv's current version",
        Fix("Give its full path as the entry's command. This prints it:", "pyenv whence --path {name:shell}"),
        needs="exists in these Python versions",
    ),
    Rule(
        "docker-not-running",
        r"Cannot connect to the Docker daemon|failed to connect to the docker API"
        r"|docker daemon is not running",
        "Docker is not running",
        Fix("Start Docker Desktop or the Docker service. This succeeds once it is ready:", "docker info"),
    ),
    _missing_variable(r"^KeyError: '(?P<name>[A-Z][A-Z0-9_]*)'$", needs=r'environ\[|"<frozen os>"|\bos\.py"'),
    _missing_variable(
        rf"{_NOT_A_WARNING}.*?\b{_VARIABLE}\b.{{0,60}}(?i:env(?:ironment)? var\w*s?) "
        r"(?i:(?:is |are )?(?:required|missing|not set|not defined)|must be)"
    ),
    _missing_variable(
        rf"{_NOT_A_WARNING}.*?(?i:missing|please set|must set|must provide)\b(?=.*(?i:env(?:ironment)? var))"
        rf".*?\b{_VARIABLE}\b"
    ),
    _missing_variable(rf"Error: {_VARIABLE} (?:is not set|not set|is required|must be set)\.?$"),
)

_AS_HTTP = "This is an HTTP server, but its entry starts it as stdio"
_USE_URL = Fix(
    "It waits on a port and does not read its input. Give it its stdio option, often `--transport stdio`.",
    alternative="Or run it yourself, and give the entry its URL in place of a command.",
)
TO_STDERR = Fix(
    "Stdout is for MCP messages alone, one to a line. Send all else to stderr.",
    alternative="In Python use `print(..., file=sys.stderr)`; in JavaScript, `console.error(...)`.",
)

# For a start that still waits. These leave little doubt.
WAITING = (
    Rule(
        "stdout-logging",
        r'^\s*[^\s{\[].*\{\s*"(?:jsonrpc|result|id)"(?=.*"protocolVersion")',
        "The server's log on stdout has corrupted its answer",
        TO_STDERR,
    ),
    Rule(
        "http-as-stdio",
        r"Uvicorn running on https?://",
        _AS_HTTP,
        _USE_URL,
        needs=r"\bStreamableHTTP\b|with transport '(?:sse|http|streamable-http)'",
    ),
)

# A working stdio server may print these too, such as for a dashboard.
HINTS = (
    Rule(
        "http-as-stdio",
        r"(?i)\b(?:listening|running|started|serving) (?:on|at):? (?:https?://|port \d|[\w.]*:\d{2,5}\b)",
        "This looks like an HTTP server, but its entry starts it as stdio",
        _USE_URL,
    ),
    Rule(
        "waits-for-input",
        r"(?i)[(\[]y(?:es)?(?:/no?)?[)\]]:?\s*$|^(?:please )?enter\b.*:\s*$|password[^:]*:\s*$"
        r"|press (?:enter|any key)",
        "The server seems to wait for an answer from the keyboard",
        Fix(
            "Its input carries MCP, so nobody can answer. Run it once in a terminal, "
            "or give the answer by an option or a variable."
        ),
    ),
)
