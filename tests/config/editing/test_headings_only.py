from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.model import Source
from manager.config.reader import read_file


def test_an_agent_file_of_headings_gets_front_matter(tmp_path):
    path = tmp_path / "notes.agent.md"
    path.write_text("# Notes\n")
    source = Source("agent", "Agent", path=path, client="copilot-cloud")
    operations.add(source, Draft("n", command="notes")).apply()
    assert path.read_text().startswith("---\nmcp-servers:\n")
    assert path.read_text().endswith("\n---\n# Notes\n")
    assert [server.command for server in read_file(source).servers] == ["notes"]
