import pytest

from manager.traffic.store import TrafficStore


@pytest.fixture
def store():
    store = TrafficStore()
    yield store
    store.close()
