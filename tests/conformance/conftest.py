from tests.peers.conftest import package_tools

__all__ = ["package_tools"]
