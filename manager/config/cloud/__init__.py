"""The rules of GitHub Copilot's cloud agent: what it reads, what it would refuse, and exports for it."""

from manager.config.cloud.agent_files import Agent, agents

__all__ = ["Agent", "agents"]
