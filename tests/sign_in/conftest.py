import pytest

from tests.servers.guarded import Guarded


@pytest.fixture
def guarded():
    server = Guarded()
    yield server
    server.close()
