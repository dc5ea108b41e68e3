"""A server's questions on the command line."""

import os
import subprocess
import sys

import pytest

from tests.asking import CURIOUS, DONE, FORM, both_eras, results, scripted, sent
from tests.support import MCP_DECK, run_deck, write_config


def call(folder, entry, *args):
    return ["call", "asker", *args, "--config", str(write_config(folder / "mcp.json", asker=entry))]


@both_eras
def test_inputs_answer_a_form_over_its_defaults(tmp_path, era):
    done = run_deck(*call(tmp_path, CURIOUS, "book", "--protocol", era, "--input", "guest=007"), input="")
    assert (done.returncode, done.stdout) == (0, "2 seats for 007\n"), done.stderr


@both_eras
def test_with_no_way_to_answer_nothing_is_declared_and_the_error_says_how(tmp_path, era):
    done = run_deck(*call(tmp_path, CURIOUS, "book", "--protocol", era), input="")
    assert done.returncode == 1
    assert "--input NAME=VALUE" in done.stderr


@pytest.mark.parametrize("options", [[], ["--input", "other=1"], ["--input", "size=big"]])
def test_a_form_that_inputs_do_not_answer_is_cancelled(tmp_path, options):
    entry = scripted(tmp_path, {"tools/call": [[FORM | {"id": "q"}]], "reply": results(DONE)})
    done = run_deck(*call(tmp_path, entry, "forbidden", *options), input="")
    assert "To answer, add --input size=VALUE." in done.stderr
    assert [reply["result"] for reply in sent()] == [{"action": "cancel"}]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("tool", "dialogue", "expected"),
    [
        ("book", [("[y/n]", "y"), ("guest (", "Ada"), ("[2]:", "0"), ("[2]:", "")], "2 seats for Ada"),
        (
            "sign_in",
            [("[y/n]", "y"), ("api_key (", "unseen-1"), ("word (", "unseen-2")],
            "unseen-1 and unseen-2",
        ),
        ("suggest", [("refuses):", "Leek")], "Today: Leek"),
        ("book", [("[y/n]", None)], ""),
    ],
)
def test_a_terminal_asks(tmp_path, tool, dialogue, expected):
    ours, theirs = os.openpty()
    command = [*MCP_DECK, *call(tmp_path, CURIOUS, tool, "--timeout", "60")]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, text=True) as process:
        os.close(theirs)
        for prompt, answer in dialogue:
            screen = ""
            while prompt not in screen:
                screen += os.read(ours, 4096).decode()
            assert "unseen" not in screen
            if answer is None:
                process.terminate()
            else:
                os.write(ours, f"{answer}\n".encode())
        assert expected in process.communicate(timeout=60)[0]
    os.close(ours)
    assert process.returncode == (0 if expected else 143)
