"""The two servers that the cloud agent always has, as they can run here with the same restrictions."""

from manager.config.editing.draft import Draft

# The agent's own token exists only inside GitHub's runs, so a local copy needs the person's.
GITHUB = Draft(
    "github-mcp-server",
    transport="http",
    url="https://api.githubcopilot.com/mcp/readonly",
    headers={
        "Authorization": "Bearer ${secrets.COPILOT_MCP_GITHUB_PERSONAL_ACCESS_TOKEN}",
        "X-MCP-Readonly": "true",
    },
)

# With --isolated it starts without cookies or history, as on a fresh runner.
PLAYWRIGHT = Draft(
    "playwright",
    command="npx",
    args=(
        *("-y", "@playwright/mcp", "--isolated"),
        *("--allowed-origins", "localhost;localhost:*;127.0.0.1;127.0.0.1:*"),
    ),
)
