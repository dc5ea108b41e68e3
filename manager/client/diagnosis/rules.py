"""The causes that a server's own output gives away. The first rule that matches wins."""

from manager.client.diagnosis.matching import Fix, Rule
from manager.client.diagnosis.node_rules import NODE
from manager.client.diagnosis.python_rules import PYTHON

_VARIABLE = r"(?P<name>[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)"
_NOT_A_WARNING = r"^(?!.*(?i:warn|default|optional|disabl|skipp|fall(?:ing)? ?back))"
_CHECK_PATH = "Correct the path in the entry. A relative path starts from the folder shown below."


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


EXITED = (
    *PYTHON,
    *NODE,
    _missing_file(r"can't open file '(?P<path>.+)': \[Errno 2\]"),
    _missing_file(r"Cannot find module '(?P<path>(?:/|[A-Za-z]:\\)[^']+)'$"),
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

# These say less, so a fault in the entry outranks them.
BROAD = (
    Rule(
        "dependency-conflict",
        r"No solution found when resolving|npm (?:error|ERR!) code ERESOLVE",
        "The server's dependencies cannot be resolved",
        Fix("The output names the requirements that cannot be met. Change one, or try another version."),
    ),
    Rule(
        "bad-arguments",
        r"^(?:\S+: error|[Ee]rror): (?:the following arguments are required|unrecognized (?:arg|subcommand)"
        r"|unexpected argument|unknown (?:option|command)|No such (?:option|command)|Missing (?:option|arg))"
        r"|^Unknown option:|: bad option: ",
        "The program does not accept the entry's arguments",
        Fix("Correct them by its message below. Each option and each value is an item of its own in `args`."),
    ),
    Rule(
        "program-not-found",
        r"^(?:\S*/)?(?:ba)?sh: (?:(?:line )?\d+: )?(?P<name>[^\s:]+): (?:command )?not found",
        "A script runs {name}, which was not found",
        Fix("Install the server's dependencies as its README says, or add the program's folder to PATH."),
    ),
    Rule(
        "port-in-use",
        r"(?i)address already in use|\[WinError 10048\]",
        "A port that the server opens is already in use",
        Fix(
            "Stop the other copy of it, which another client may have started, or change the port.",
            alternative="If it serves MCP on that port, give the entry its URL in place of a command.",
        ),
    ),
    Rule(
        "file-missing",
        r"^(?:FileNotFoundError: \[Errno 2\] .*:|Error: ENOENT: .*, \w+) '(?P<path>[^']+)'$",
        "The server needs {path}, which was not found",
        Fix("A relative path starts from the folder shown below. To change that, set the entry's `cwd`."),
    ),
    Rule(
        "exception",
        r"^(?P<error>[\w.]*(?:Error|Exception)(?: \[\w+\])?(?:: .{1,150}|$))",
        "The server's last error is {error}",
        Fix("The output below shows where in its code."),
        needs=r'^\s+File ".+", line \d|^\s+at .+:\d+:\d+\)?(?: \{)?$',
    ),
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
