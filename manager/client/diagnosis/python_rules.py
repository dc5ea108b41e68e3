"""What Python and uv print when a server does not start. The first rule that matches wins."""

import sys

from manager.client.diagnosis.matching import Fix, Rule

# The only packages that are ever named. Anyone may publish one under a module's name.
_PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "git": "GitPython",
    "jwt": "PyJWT",
    "pydantic_settings": "pydantic-settings",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
} | {
    name: name
    for name in "aiohttp anyio click fastapi fastmcp httpx mcp numpy pandas pydantic requests uvicorn".split()  # noqa: SIM905
}
_MODULE = r"(?P<name>[^'\s]+)"
_NO_MODULE = "ModuleNotFoundError: No module named"
_NOT_INSTALLED = "The Python module {name} is not installed"
_OR_WRONG_PYTHON = (
    "If the server's own environment has it, use that: give its Python as the entry's command, "
    "or with uv, name the server's folder with `--directory` before `run`."
)
_FOR_MCP_1 = "This server is written for mcp 1.x, but mcp 2.x is installed"


def _ways_to_install(package: str) -> dict[str, tuple[str, str]]:
    """By launcher: where a command goes, and the command. `package` is one shell word."""
    bare = package.strip('"')
    arguments = f'"--with", "{bare}"'
    return {
        "uv": ("run this in the server's folder", f"uv add {package}"),
        "uvx": ("put these before the package's name in the entry's arguments", arguments),
        "uv-with": ("put these after `run` in the entry's arguments", arguments),
        "uv-python": ("run", f"uv pip install --python {{program:shell}} {package}"),
        "python": ("run", f"{{program:shell}} -m pip install {package}"),
        "": ("run this in the server's Python environment", f"pip install {package}"),
    }


def _installing(
    kind: str, pattern: str, cause: str, *, why: str, package: str, other: str, needs: str = ""
) -> Rule:
    ways = _ways_to_install(package).items()
    fixes = {name: Fix(f"{why} {how}:", command, other) for name, (how, command) in ways}
    return Rule(kind, pattern, cause, fixes[""], fixes, needs)


def _of_unknown_package(pattern: str, cause: str) -> Rule:
    look = "Look up its package in the server's README or requirements: the names may differ. Then"
    ways = _ways_to_install("<package>").items()
    fixes = {name: Fix(f"{look} {how}: `{command}`", "", _OR_WRONG_PYTHON) for name, (how, command) in ways}
    return Rule("missing-python-module", pattern, cause, fixes[""], fixes)


def _old_python(pattern: str, version: str, needs: str = "") -> Rule:
    with_uv = Fix(
        f"It needs Python {version} or later. Put these among uv's options in the entry's arguments:",
        '"--python", "3.13"' if "{" not in version else f'"--python", "{version}"',
    )
    fix = Fix(f"It needs Python {version} or later. Give a newer Python's full path as the entry's command.")
    launchers = dict.fromkeys(("uv", "uv-with", "uvx"), with_uv)
    return Rule("python-too-old", pattern, "This Python is too old for the server", fix, launchers, needs)


PYTHON = (
    Rule(
        "shadowed-module",
        rf"; '{_MODULE}' is not a package$",
        "Python finds a file named {name}.py in place of a package",
        Fix("If it is beside the server's script, it hides the package: rename it. Or correct the import."),
    ),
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
    *(
        _installing(
            "missing-python-module",
            rf"^{_NO_MODULE} '(?P<name>{module})'",
            _NOT_INSTALLED,
            why=f"To install the package `{package}`,",
            package=package,
            other=_OR_WRONG_PYTHON,
        )
        for module, package in _PACKAGES.items()
    ),
    Rule(
        "nothing-to-run",
        r"python[\w.]*: can't find '__main__' module in '(?P<path>.+)'",
        "{path} is a folder, not a script",
        Fix("Give the path of the server's `.py` file in it."),
    ),
    Rule(
        "nothing-to-run",
        rf"'{_MODULE}' is a package and cannot be directly executed",
        "The package {name} has no __main__.py",
        Fix("After `-m`, name the module in it that starts the server, as in `{name}.server`."),
    ),
    Rule(
        "missing-python-module",
        rf"^(?P<python>.*python[\w.]*): (?:.*ModuleNotFoundError: )?No module named '?{_MODULE}",
        _NOT_INSTALLED,
        Fix("Install the server for `{python}` as its README says.", alternative=_OR_WRONG_PYTHON),
    ),
    _of_unknown_package(
        rf"{_NO_MODULE} '(?P<parent>[^'\s]+)\.(?P<name>[^'\s]+)'",
        "The Python module {parent}.{name} is in another package or version than those installed",
    ),
    _of_unknown_package(rf"{_NO_MODULE} '{_MODULE}'", _NOT_INSTALLED),
    _of_unknown_package(  # a namespace that several packages share
        rf"cannot import name '{_MODULE}' from '(?P<parent>[^'\s]+)' \(unknown location\)",
        "The Python module {parent}.{name} is not installed",
    ),
    Rule(
        "relative-import",
        r"attempted relative import with no known parent package",
        "The server is part of a package, but is started as a script",
        Fix("Start it as `python -m package.module`, with the folder that holds the package as `cwd`."),
    ),
    Rule(
        "python-missing",
        r"No interpreter found for (?P<version>Python \S+)",
        "uv finds no {version}",
        Fix(
            "Correct `--python` in the entry or the project's `.python-version`, "
            "or get that version with `uv python install`."
        ),
    ),
    Rule(
        "nothing-to-run",
        r"^Use `uvx --from (?P<package>\S+) (?P<name>[\w.-]+)` instead",
        "The program in the package {package} is named {name}",
        Fix(
            "If that is the server, put these in place of the package's name in the entry's arguments:",
            '"--from", {package:json}, {name:json}',
        ),
    ),
    Rule(
        "nothing-to-run",
        r"Package `(?P<name>\S+)` does not provide any executables",
        "The package {name} has no program to run",
        Fix("Check its name against the server's README. If it is yours, add `[project.scripts]` to it."),
    ),
    Rule(
        "broken-project",
        r"^error: Failed to parse: `?(?P<path>[^`]+)",
        "uv cannot read {path}",
        Fix("Correct it at the line shown below."),
        warning=True,
    ),
)
