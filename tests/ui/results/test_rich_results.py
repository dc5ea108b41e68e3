import base64
import json
import stat
from pathlib import Path

import pytest
from msgspec import Raw
from PySide6.QtCore import QBuffer, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QLabel, QPushButton

from manager.ui.results import saving
from manager.ui.viewers import images, search
from manager.workspace.call import Answered, Call
from manager.workspace.tools import Tool
from tests.support import until

ROWS = [{"id": 9007199254740993 + n, "b": f"row {n}", "a": [n]} for n in range(2000)]


def text(said):
    return {"type": "text", "text": said}


def png(width=40, height=20):
    image, file = QImage(width, height, QImage.Format.Format_RGB32), QBuffer()
    image.fill(Qt.GlobalColor.red)
    image.save(file, "png")
    return bytes(file.data().data())


def binary(kind, data, mime):
    return {"type": kind, "data": base64.b64encode(data).decode(), "mimeType": mime}


async def show(pane, *content, method="tools/call", schema=None, **members):
    tool = Tool(Raw(json.dumps({"name": "t", "outputSchema": schema})))
    pane.show_call(call := Call(method, {}, tool))
    result = {"content": content, **members} if method == "tools/call" else members
    call.finish(Answered(Raw(json.dumps(result)), False))
    await until(lambda: not pane.busy)
    return pane.blocks.views


def press(parent, title):
    next(one for one in parent.findChildren(QPushButton) if one.text() == title and one.isVisible()).click()


async def find(pane, act):
    act()
    await until(lambda: not pane.finder.busy)
    return pane.finder.state.text()


@pytest.fixture
def opened(monkeypatch):
    links = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda link: links.append(link) or True)
    return links


@pytest.mark.parametrize("rows", [2, 2000])
async def test_repeated_data_shows_once_and_is_checked(pane, rows):
    data = {"rows": ROWS[:rows]}
    tree, copy = await show(pane, text(json.dumps(data, indent=1)), structuredContent=data, schema={})
    assert tree.tree.row_text(3) == '"id": 9007199254740993,'
    assert pane.blocks.foot.text() == "✓ Matches the tool's output schema"
    assert not copy.viewer.isVisible()
    press(copy, "Show")
    assert copy.viewer.isVisible()


@pytest.mark.parametrize("wrapper", ["result", "content"])
async def test_json_that_a_tool_returns_as_a_string_shows_as_its_own_tree(pane, wrapper):
    said = '{"id": 7, "name": "x"}'
    tree, copy = await show(pane, text(said), structuredContent={wrapper: said})
    assert tree.tree.row_text(1) == '"id": 7,'
    assert copy.block.repeat and not copy.revealed


async def test_empty_content_shows_the_data_beside_its_fault(pane):
    (view,) = await show(
        pane, structuredContent={"n": "x"}, schema={"properties": {"n": {"type": "integer"}}}
    )
    assert view.tree.row_text(1) == '"n": "x"'
    assert pane.blocks.foot.text() == "⚠ Breaks the output schema at $.n: 'x' is not of type 'integer'"


async def test_a_list_of_like_objects_is_also_a_table(pane):
    (view,) = await show(pane, structuredContent={"total": 1, "rows": [*ROWS, {"late": 1}, 7]})
    press(view, "Table")
    await until(lambda: not pane.busy)
    rows = view.table.rows
    assert (rows.names, rows.rowCount(), rows.misfits) == (["id", "b", "a", "late"], 2002, 1)
    view.table.setCurrentIndex(rows.index(1998, 0))
    view.table.copy_value()
    assert QGuiApplication.clipboard().text() == str(ROWS[1998]["id"])
    view.table.copy_path()
    assert QGuiApplication.clipboard().text() == "$.rows[1998].id"


async def test_an_image_fits_opens_and_saves(pane, monkeypatch, tmp_path):
    async def choose(parent, title, start, kind):
        return tmp_path / start.name

    monkeypatch.setattr(saving, "choose_path", choose)
    (view,) = await show(pane, binary("image", data := png(2000, 500), "image/png"))
    assert 100 < view.picture.height() < 125
    view.picture.show_full_size()
    assert pane.findChild(QDialog, "fullImage").windowTitle() == "2,000 × 500"
    press(view, "Save")
    await until((tmp_path / "result.png").exists)
    assert (tmp_path / "result.png").read_bytes() == data


async def test_broken_blocks_show_with_their_faults(pane, monkeypatch):
    monkeypatch.setattr(images, "MOST_PIXELS", 1000)
    untyped = {"type": "image", "data": base64.b64encode(png()).decode()}
    views = await show(
        pane,
        untyped,
        {**untyped, "data": "!!!!", "mimeType": "image/png"},
        {"type": "video"},
        binary("image", png(100, 100), "image/png"),
        binary("image", png()[:60], "image/png"),
    )
    assert views[0].picture.image.width() == 40
    for view, fault in zip(views, ["mimeType", "base64", "video", "limit", "damaged"], strict=True):
        assert fault in view.fault.text()
        assert view.fault.isVisible()


async def test_an_svg_reads_no_file(pane, tmp_path):
    (tmp_path / "red.png").write_bytes(png())
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"
        width="40" height="20"><rect width="40" height="20" fill="blue"/>
        <image href="{tmp_path}/red.png" x:href="{tmp_path}/red.png" width="40" height="20"/></svg>"""
    (view,) = await show(pane, binary("image", svg.encode(), "image/svg+xml"))
    assert view.picture.image.pixelColor(10, 10).name() == "#0000ff"


async def test_audio_plays_from_a_private_file_of_a_known_kind(pane, opened):
    known, odd = await show(pane, binary("audio", b"RIFF", "audio/wav"), binary("audio", b"x", "audio/x.sh"))
    assert [one.text() for one in odd.findChildren(QPushButton) if one.isVisible()] == ["Save"]
    press(known, "Play")
    await until(lambda: opened)
    file = Path(opened[0].toLocalFile())
    assert (file.name, file.read_bytes()) == ("audio.wav", b"RIFF")
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700


async def test_markdown_loads_nothing_and_opens_only_web_links(pane, opened, tmp_path):
    source = f"## Hi\n\n<b>x</b> ![cat]({tmp_path}/a.png) [a](file://{tmp_path}) [b](http://127.0.0.1/b)"
    (view,) = await show(pane, text(source))
    assert view.viewer.toPlainText() == "Hi\n<b>x</b> [image: cat] a b"
    assert view.viewer.toHtml().count("href=") == 1
    for link in (f"file://{tmp_path}", "http://127.0.0.1/b"):
        view.viewer.anchorClicked.emit(QUrl(link))
    assert opened == [QUrl("http://127.0.0.1/b")]
    press(view, "Plain")
    assert view.viewer.text() == source


async def test_a_link_asks_to_be_read(pane):
    pane.resource_asked.connect((asked := []).append)
    await show(pane, {"type": "resource_link", "uri": "demo://1", "name": "One"})
    press(pane, "Read")
    assert asked == ["demo://1"]


async def test_resources_and_prompts_read_well(pane):
    blobs = [{"uri": "a://b", "blob": base64.b64encode(png()).decode()}]
    blobs.append({"uri": "a://c", "blob": "aGk=", "mimeType": "text/plain"})
    picture, words = await show(pane, method="resources/read", contents=blobs)
    assert (picture.picture.image.width(), words.text.text()) == (40, "hi")
    views = await show(
        pane, method="prompts/get", description="D", messages=[{"role": "user", "content": text("Q")}]
    )
    assert [(view.block.title, view.text.text()) for view in views] == [("Description", "D"), ("User", "Q")]
    assert pane.blocks.foot.text() == ""


async def test_search_goes_through_text_and_folded_trees_both_ways(pane):
    data = {"rows": [*ROWS, {"deep": {"name": "CAFÉ café"}}]}
    words, tree = await show(pane, text("x" * (search.WINDOW - 2) + "Café"), structuredContent=data)
    assert await find(pane, lambda: pane.finder.box.setText("café")) == ""
    assert words.text.selected_text() == "Café"
    await find(pane, pane.finder.next)
    tree.tree.copy_path()
    assert (QGuiApplication.clipboard().text(), words.text.selected_text()) == ("$.rows[2000].deep.name", "")
    assert await find(pane, pane.finder.next) == "From the top"
    assert await find(pane, pane.finder.previous) == "From the end"
    assert await find(pane, lambda: pane.finder.box.setText("tea")) == "No match"


async def test_search_turns_the_page(pane):
    await show(pane, *(text(f"block {n}.") for n in range(70)))
    await find(pane, lambda: pane.finder.box.setText("k 65."))
    assert pane.blocks.views[5].text.selected_text() == "k 65."


async def test_copy_all_takes_every_page(pane):
    await show(pane, *(text(str(n)) for n in range(30)))
    pane.copy_all()
    assert QGuiApplication.clipboard().text().split() == [str(n) for n in range(30)]


def test_a_further_page_is_there_with_no_call(pane):
    pane.add_page("History 4", page := QLabel()).click()
    assert page.isVisible()
    pane.show_result_page()
    assert not page.isVisible()
