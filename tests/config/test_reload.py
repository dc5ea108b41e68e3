"""Loading again, with the catalog before."""

import json
import os

import pytest

from manager.config import catalog as catalog_module
from manager.config.catalog import load_catalog


def save(path, *names, **other):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"settings": {"mcp.servers": {name: {"command": "x"} for name in names}}, **other})
    )
    os.utime(path, (0, 0))  # old enough to be believed
    return path


def names(catalog):
    return [server.name for server in catalog.servers if server.source.path]


@pytest.fixture(params=[".vscode/mcp.json", "a.code-workspace"])
def file(request, tmp_path):
    return save(tmp_path / request.param, "a")


@pytest.fixture(params=["found", "named"])
def load(request, tmp_path, file):
    return lambda previous=None: load_catalog(tmp_path, [file] * (request.param == "named"), previous)


def test_only_a_change_to_servers_gives_a_new_catalog(file, load):
    first = load()
    assert load(first) is first
    save(file, "a", theme="dark")
    assert load(first) is first
    save(file.with_name("new"), "b", theme="dark").replace(file)
    assert names(load(first)) == ["b"]


def test_a_new_file_appears_and_the_others_are_not_parsed_again(tmp_path, file):
    first = load_catalog(tmp_path)
    assert tmp_path / ".cursor/mcp.json" in first.paths
    save(tmp_path / ".cursor/mcp.json", "b")
    second = load_catalog(tmp_path, previous=first)
    assert names(second) == ["a", "b"]
    assert second.servers[0] is first.servers[0]


def test_a_half_typed_file_keeps_its_servers_and_shows_the_fault(file, load):
    catalog = load()
    for text in ("{", "{\n'"):
        file.write_text(text)
        catalog = load(catalog)
        assert (names(catalog), [fault.line for fault in catalog.faults]) == (["a"], [text.count("\n") + 1])
    save(file)
    catalog = load(catalog)
    assert (names(catalog), catalog.faults) == ([], ())


@pytest.mark.parametrize("blank", [os.remove, lambda path: path.write_text("")], ids=["absent", "empty"])
def test_a_blank_file_keeps_its_servers_only_for_the_time_of_a_save(file, load, blank, monkeypatch):
    first = load()
    blank(file)
    monkeypatch.setattr(catalog_module, "SAVE_SECONDS", 600)
    assert load(load(first)) is first
    monkeypatch.setattr(catalog_module, "SAVE_SECONDS", 0)
    assert names(load(first)) == []


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_link_is_followed_when_it_moves(tmp_path):
    link = tmp_path / ".mcp.json"
    link.symlink_to(save(tmp_path / "one", "a"))
    first = load_catalog(tmp_path)
    assert {link, tmp_path / "one"} < set(first.paths)
    link.unlink()
    link.symlink_to(save(tmp_path / "two", "b"))
    assert names(load_catalog(tmp_path, previous=first)) == ["b"]


def test_another_folder_inherits_nothing(tmp_path, file):
    assert names(load_catalog(tmp_path / "other", previous=load_catalog(tmp_path))) == []
