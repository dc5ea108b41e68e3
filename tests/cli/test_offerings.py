import json

import pytest

from tests.offering import LIBRARY, Script
from tests.support import run_deck, write_config


@pytest.fixture
def deck(tmp_path):
    def run(*args, entry=LIBRARY):
        return run_deck(args[0], "it", *args[1:], "--config", write_config(tmp_path / "mcp.json", it=entry))

    return run


@pytest.mark.parametrize("era", ["handshake", "stateless"])
def test_resources_are_listed_and_read(deck, era):
    listed = json.loads(deck("resources", "--json", "--protocol", era).stdout)
    assert [each.get("uri") or each["uriTemplate"] for each in listed] == [
        "library://visits",
        "library://stamp",
        "library://shelf/{shelf}/{title}",
    ]
    done = deck("read", "library://visits", "--protocol", era)
    assert (done.returncode, done.stdout) == (0, "0 visits\n")


def test_output_holds_the_bytes_and_a_failed_read_leaves_it_alone(deck, tmp_path):
    file = tmp_path / "out"
    assert deck("read", "library://stamp", "--output", file).returncode == 0
    assert deck("read", "library://none", "--output", file).returncode == 1
    assert file.read_bytes() == bytes(range(256))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [([{"text": "a"}, {"text": "b"}], "2 contents"), ([{"blob": "n*t"}], "not base64"), ([{}], "neither")],
)
def test_what_is_not_one_file_is_refused(deck, tmp_path, contents, cause):
    script = Script(tmp_path, {"resources": {}}, {"resources/read": {"contents": contents}})
    done = deck("read", "x://y", "--output", tmp_path / "out", entry=script.entry)
    assert (done.returncode, cause in done.stderr, (tmp_path / "out").exists()) == (1, True, False)


def test_a_missing_templates_method_is_no_error_but_a_missing_list_is(deck, tmp_path):
    script = Script(
        tmp_path, {"resources": {}, "prompts": {}}, {"resources/list": {"resources": [{"uri": "x://a"}, 5]}}
    )
    done = deck("resources", entry=script.entry)
    assert (done.returncode, done.stdout) == (0, "x://a\n(no URI)\n")
    done = deck("prompts", entry=script.entry)
    assert (done.returncode, "refused prompts/list" in done.stderr) == (1, True)


def test_prompts_are_listed_and_take_strings(deck):
    assert deck("prompts").stdout == "review  shelf title [words]  Ask for a review.\n"
    result = json.loads(deck("prompt", "review", "shelf=null", "title=a=b", "words=007", "--json").stdout)
    assert result["messages"][0]["content"]["text"] == "Review a=b (null) in 007 words"
    assert "Review x (y) in 50 words" in deck("prompt", "review", "shelf=y", "title=x").stdout
    assert deck("prompt", "review").returncode == 1
