"""The parts of starting on Windows that are plain logic, and so run on any system."""

import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.launch import Launch
from manager.process import lookup
from manager.process.batch import batch_command_line
from manager.process.errors import SpawnError
from tests.process.helpers import script

PREFIX = 'cmd.exe /d /e:on /v:off /s /c "'


def test_bare_npx_is_the_cmd_file_and_not_the_shell_script(tmp_path, monkeypatch):
    monkeypatch.setattr(lookup, "WINDOWS", True)
    folder = tmp_path / "Program Files"
    script(folder / "npx")
    script(tmp_path / "npx.exe")  # the project's folder is not searched
    program = script(folder / "npx.cmd")
    command = lookup.resolve(Launch(command="npx", env={"Path": f'"{folder}"{os.pathsep}'}, cwd=tmp_path))
    assert command.program == program
    assert "Path" not in command.env


@pytest.mark.parametrize(
    ("argument", "written"),
    [
        ("@scope/name", "@scope/name"),
        ("", '""'),
        ("a & b", '"a & b"'),
        ('{"a":1}', '"{""a"":1}"'),
        ("C:\\my files\\", '"C:\\my files\\\\"'),
        ("%PATH%", '"%%cd:~,%PATH%%cd:~,%"'),
    ],
)
def test_arguments_for_a_cmd_file_in_a_folder_with_a_space(argument, written):
    line = batch_command_line(r"C:\Program Files\npx.cmd", [argument])
    assert line == rf'{PREFIX}"C:\Program Files\npx.cmd" {written}"'


def test_a_line_break_is_refused():
    with pytest.raises(SpawnError, match="Argument 2 holds a line break"):
        batch_command_line("a.cmd", ["x", "a\nb"])


def split_as_the_c_runtime(line):
    words, quoted, rest = [""], False, line
    while rest:
        if match := re.match(r'(\\*)"', rest):
            pairs, escaped = divmod(len(match[1]), 2)
            rest = rest[match.end() :]
            doubled = not escaped and quoted and rest.startswith('"')
            words[-1] += "\\" * pairs + '"' * (escaped or doubled)
            quoted ^= not (escaped or doubled)
            rest = rest[doubled:]
        elif rest[0] in " \t" and not quoted:
            words, rest = [*words, ""], rest[1:]
        else:
            words[-1], rest = words[-1] + rest[0], rest[1:]
    return words


@given(st.lists(st.text('a \t"\\&|<>^%!()=é')))
def test_any_arguments_arrive_intact_and_no_operator_is_outside_quotes(args):
    line = batch_command_line("a.cmd", args).removeprefix(PREFIX)[:-1].replace("%%cd:~,%", "\0")
    assert "%" not in line
    assert not set("".join(line.split('"')[::2])) & set("&|<>^()")
    assert split_as_the_c_runtime(line.replace("\0", "%")) == ["a.cmd", *args]
