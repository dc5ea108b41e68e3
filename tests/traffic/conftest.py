import pytest

from manager.base.masking import Masker
from manager.traffic.store import TrafficStore


@pytest.fixture
def store():
    store = TrafficStore()
    yield store
    store.close()


@pytest.fixture
def recorder(store):
    return store.recorder("key", "demo", Masker())
