"""Times MCP Deck beside the MCP Inspector. docs/speed.md gives the method."""
