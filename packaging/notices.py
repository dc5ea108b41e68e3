"""The licence notices of all that the self-contained app holds."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, packages_distributions, version
from pathlib import Path
from string import Template

HERE = Path(__file__).parent


def distributions(modules: Iterable[str]) -> list[Distribution]:
    owners = packages_distributions()
    names = {name for module in modules for name in owners.get(module.partition(".")[0], ())}
    return [distribution(name) for name in sorted(names - {"mcp-deck"}, key=str.lower)]


def write(folder: Path, packages: Iterable[Distribution], binaries: Iterable[str]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "licences", folder)
    shutil.copy(HERE.parent / "LICENSE", folder / "MCP-Deck.txt")
    places = (Path(place, "LICENSE.txt") for place in (sysconfig.get_path("stdlib"), sys.base_prefix))
    if python := next(filter(Path.exists, places), None):
        shutil.copy(python, folder / "Python.txt")
    for name in _debian_packages(binaries):
        shutil.copy(Path("/usr/share/doc", name, "copyright"), folder / f"{name}.txt")
    notice = folder / "NOTICE.txt"
    rows = "\n".join(f"  {package.name} {package.version}: {_licence(package)}" for package in packages)
    text = Template(notice.read_text(encoding="utf-8"))
    notice.write_text(text.substitute(qt=version("PySide6-Essentials"), packages=rows), encoding="utf-8")
    return folder


def _licence(package: Distribution) -> str:
    fields = package.metadata
    classified = [each for each in fields.get_all("Classifier", []) if each.startswith("License ::")]
    stated = fields.get("License-Expression") or ", ".join(each.rpartition(":: ")[2] for each in classified)
    return stated or (fields.get("License") or "see its folder").splitlines()[0]


def _debian_packages(binaries: Iterable[str]) -> set[str]:
    system = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib", "/usr/lib"))]
    if not system or not shutil.which("dpkg-query"):
        return set()
    listing = subprocess.run(["dpkg-query", "--search", *system], capture_output=True, text=True).stdout
    names = {line.partition(":")[0] for line in listing.splitlines()}
    return {name for name in names if Path("/usr/share/doc", name, "copyright").exists()}
