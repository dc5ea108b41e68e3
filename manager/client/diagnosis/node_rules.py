"""What Node.js and npm print when a server does not start. The first rule that matches wins."""

from manager.client.diagnosis.matching import Fix, Rule

_PACKAGE = r"(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)"
_ABSOLUTE = r"(?:/|[A-Za-z]:\\)[^']+"


def _old_node(pattern: str, why: str, needs: str = "", *, warning: bool = False) -> Rule:
    fix = Fix(
        f"{why} Install a current Node.js, and put its folder first on PATH.",
        alternative="With nvm, fnm or Volta, the default version counts, not that of an open terminal.",
    )
    return Rule("node-too-old", pattern, "This Node.js is too old for the server", fix, {}, needs, warning)


NODE = (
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
    Rule(
        "script-missing",
        rf"Cannot find module '(?P<path>{_ABSOLUTE}[/\\](?:dist|build)[/\\][^']+)'$",
        "The file {path} does not exist",
        Fix(
            "Correct the path.", alternative="If it is right, build the server, usually with `npm run build`."
        ),
    ),
    Rule(
        "missing-node-module",
        rf"Cannot find module '(?P<path>\.\.?[/\\][^']+|{_ABSOLUTE}(?=' imported from))'",
        "The server imports {path}, which does not exist",
        Fix(
            "Build the server if it has a build step, or correct the import.",
            alternative="An `import` needs the file's extension, as in `./tools.js`.",
        ),
    ),
    Rule(  # the name may be an alias or a slip, and a package of that name a stranger's
        "missing-node-module",
        rf"Cannot find (?:module|package) '{_PACKAGE}(?:/[^']*)?'",
        "The Node module {name} is not installed",
        Fix(
            "To install what the server depends on, run this in its folder:",
            "npm install",
            "If its `package.json` does not list the module, check the import against the server's README.",
        ),
        {"npx": Fix("The package lacks one of its dependencies. Try another version of it.")},
    ),
    _old_node(
        r"EBADENGINE\s+required: \{ node: '(?P<version>[^']+)'",
        "One of its packages asks for version `{version}`.",
        needs=r"^(?:Syntax|Reference|Type)Error: ",
        warning=True,
    ),
    Rule(
        "module-system",
        r"^SyntaxError: Cannot use import statement outside a module",
        "The server uses import, but Node.js reads it as CommonJS",
        Fix('Set `"type": "module"` in its `package.json`, or end the name of the file in `.mjs`.'),
    ),
    Rule(
        "module-system",
        r"^ReferenceError: (?P<name>\w+) is not defined in ES module scope",
        "The server uses {name}, but Node.js reads it as an ES module",
        Fix("Use `import` and `import.meta` in its place, or end the name of the file in `.cjs`."),
    ),
    Rule(
        "typescript",
        r'\[ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX\]|Unknown file extension "\.[cm]?ts"',
        "This Node.js cannot run the server's TypeScript",
        Fix("Build the server, and name the built `.js` file in the entry. Or start it with `tsx`."),
    ),
    Rule(
        "nothing-to-run",
        r"npm (?:error|ERR!) could not determine executable to run",
        "npx finds no program to run in this package",
        Fix("Check its name against the server's README. If it is yours, give its `package.json` a `bin`."),
    ),
    Rule(
        "nothing-to-run",
        r'npm (?:error|ERR!) Missing script: "?(?P<name>[^"]+)',
        "The package.json has no script named {name}",
        Fix("Correct the name, or set the entry's `cwd` to the server's folder."),
    ),
    Rule(
        "broken-project",
        r"npm (?:error|ERR!) enoent .*open '(?P<path>.+package\.json)'",
        "npm finds no {path}",
        Fix("Set the entry's `cwd` to the server's folder."),
    ),
)
