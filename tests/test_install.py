"""The app runs the same when it is installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

pytestmark = [pytest.mark.peers, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[1]
OWN_ENVIRONMENT = dict(os.environ)  # before a test gets its home: installers need their settings
SHOW_THEME = """
import json
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication
from manager.base.folders import RESOURCES
from manager.ui import theme

app = QApplication()
theme.apply(app, dark=True)
fonts = [name for number in range(9) for name in QFontDatabase.applicationFontFamilies(number)]
print(json.dumps({"resources": str(RESOURCES), "fonts": fonts, "sheet": app.styleSheet()}))
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*args):
    run(find_uv_bin(), *args, env=OWN_ENVIRONMENT)


def built_wheel(folder):
    uv("build", "--python", sys.executable, "--out-dir", folder, CHECKOUT)  # by way of the sdist
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not shutil.which("git") or not (CHECKOUT / ".git").exists():
        pytest.skip("not a git checkout")
    run("git", "clone", "--quiet", CHECKOUT, folder)
    return f"git+{folder.as_uri()}"


def resource_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in files}


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_calls_the_example_and_has_its_resources(source, tmp_path, home):
    venv = tmp_path / "my tools"
    scripts = venv / ("Scripts" if sys.platform == "win32" else "bin")
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, source(tmp_path / "source"))

    shown = json.loads(run(scripts / "python", "-c", SHOW_THEME, cwd=home))
    resources = Path(shown["resources"])
    assert resources.resolve().is_relative_to(venv.resolve())
    assert resource_files(resources) == resource_files(CHECKOUT / "resources")
    assert {"Inter", "JetBrains Mono"} <= set(shown["fonts"])
    assert (resources / "icons").as_posix() in shown["sheet"]

    assert run(scripts / "mcp-deck", "call", "calculator", "add", "a=2", "b=3", cwd=home).strip() == "5"
